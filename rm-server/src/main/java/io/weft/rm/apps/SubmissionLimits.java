package io.weft.rm.apps;

import io.weft.common.errors.WeftException;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.common.text.PlainText;
import io.weft.common.text.TextLimits;
import io.weft.proto.ErrorCode;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LogPatterns;
import io.weft.proto.MemorySettings;
import io.weft.proto.ResourcesProto;
import io.weft.proto.SizedKind;
import io.weft.proto.Submission;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.LongStream;

/**
 * The limits on a submission. They keep its record, whatever is added later, within the store's.
 */
final class SubmissionLimits {
  static final int MAX_BYTES = 768 << 10;

  private static final int MAX_NAME_CHARS = 1024;
  private static final int MAX_WORD_CHARS = 256;
  private static final int MAX_ACL_CHARS = 8192;
  private static final int MAX_TAGS = 64;
  private static final int MAX_PREREQUISITES = 1000;
  private static final int MAX_TOKENS = 64;
  private static final int MAX_TOKEN_BYTES = 64 << 10;
  private static final int MAX_RESOURCE_KINDS = 64;
  private static final int MAX_SIZED_KINDS = 8;
  private static final int MAX_KIND_CHARS = 32;
  private static final Instant LATEST_EXPIRY = Instant.parse("2200-01-01T00:00:00Z");

  private SubmissionLimits() {}

  /** Returns it with its tags in lower case, as YARN keeps them. */
  static Submission requireValid(Submission submission) {
    if (submission.getSerializedSize() > MAX_BYTES) {
      throw WeftException.invalidRequest(
          "The submission takes %s, and the limit is %s. Ship large data as files, not in arguments, the environment or secrets."
              .formatted(Sizes.ofBytes(submission.getSerializedSize()), Sizes.ofBytes(MAX_BYTES)));
    }
    TextLimits.requireAtMost(MAX_NAME_CHARS, "The application's name", submission.getName());
    requireQueueName(submission.getQueue());
    TextLimits.requireAtMost(MAX_WORD_CHARS, "The application's type", submission.getType());
    TextLimits.requireAtMost(MAX_WORD_CHARS, "The node label", submission.getLabel());
    TextLimits.requireAtMost(MAX_WORD_CHARS, "The node label", submission.getWorkerLabel());
    MemorySettings memory = submission.getMasterMemory();
    TextLimits.requireAtMost(MAX_NAME_CHARS, "A setting's name", memory.getSizeSetting());
    TextLimits.requireAtMost(MAX_NAME_CHARS, "A setting's name", memory.getHeapSetting());
    TextLimits.requireAtMost(MAX_ACL_CHARS, "The view ACL", submission.getViewAcl());
    TextLimits.requireAtMost(MAX_ACL_CHARS, "The modify ACL", submission.getModifyAcl());
    submission.getTagsList().forEach(tag -> TextLimits.requireAtMost(MAX_WORD_CHARS, "A tag", tag));
    if (submission.getTagsCount() > MAX_TAGS) {
      throw WeftException.invalidRequest(
          "The submission has %d tags, and the limit is %d."
              .formatted(submission.getTagsCount(), MAX_TAGS));
    }
    if (submission.getAfterCount() > MAX_PREREQUISITES) {
      throw WeftException.invalidRequest(
          "The submission comes after %d applications, and the limit is %d."
              .formatted(submission.getAfterCount(), MAX_PREREQUISITES));
    }
    if (submission.getIssuedTokensCount() > MAX_TOKENS) {
      throw WeftException.invalidRequest(
          "The submission carries %d of the ResourceManager's delegation tokens, and the limit is %d."
              .formatted(submission.getIssuedTokensCount(), MAX_TOKENS));
    }
    if (submission.getMaxAttempts() < 0 || submission.getAttemptFailuresValidityMs() < 0) {
      throw WeftException.invalidRequest(
          "The number of attempts, and the time for which failures count, cannot be negative.");
    }
    requireExpiry(submission.getExpiresAtMs());
    requireFewTokens(submission);
    requirePatterns(submission.getLogPatterns());
    requireKinds(submission.getSizing().getKindsList());
    if (!submission.getUnmanaged()) {
      requireLaunchable(submission);
    }
    return submission.toBuilder()
        .clearTags()
        .addAllTags(
            submission.getTagsList().stream().map(SubmissionLimits::folded).distinct().toList())
        .build();
  }

  static void requireQueueName(String queue) {
    TextLimits.requireAtMost(MAX_NAME_CHARS, "The queue's name", queue);
  }

  static void requireExpiry(long atMs) {
    if (atMs < 0 || atMs > LATEST_EXPIRY.toEpochMilli()) {
      throw WeftException.invalidRequest("A lifetime must end before " + LATEST_EXPIRY + ".");
    }
  }

  /** The limits on any container's size as a user names it, which bound the scheduler's work. */
  static Resources requireSize(ResourcesProto wanted) {
    if (wanted.getOthersCount() > MAX_RESOURCE_KINDS) {
      throw WeftException.invalidRequest(
          "The request names %d further resources, and the limit is %d."
              .formatted(wanted.getOthersCount(), MAX_RESOURCE_KINDS));
    }
    for (String name : wanted.getOthersMap().keySet()) {
      TextLimits.requireAtMost(MAX_WORD_CHARS, "A resource's name", name);
      if (name.equals(Resources.MEMORY) || name.equals(Resources.VCORES)) {
        throw WeftException.invalidRequest(
            "The request lists " + name + " among further resources. It has a field of its own.");
      }
    }
    return Resources.from(wanted);
  }

  static String folded(String word) {
    return word.strip().toLowerCase(Locale.ROOT);
  }

  /** They outlast the launch in the record, and travel to every node of the application. */
  private static void requireFewTokens(Submission submission) {
    int bytes =
        Submission.newBuilder()
            .addAllTokens(submission.getTokensList())
            .putAllTokenSettings(submission.getTokenSettingsMap())
            .build()
            .getSerializedSize();
    if (submission.getTokensCount() > MAX_TOKENS || bytes > MAX_TOKEN_BYTES) {
      throw WeftException.invalidRequest(
          "The submission has %d delegation tokens, which take %s with their settings. The limits are %d and %s."
              .formatted(
                  submission.getTokensCount(),
                  Sizes.ofBytes(bytes),
                  MAX_TOKENS,
                  Sizes.ofBytes(MAX_TOKEN_BYTES)));
    }
  }

  private static void requireKinds(List<SizedKind> kinds) {
    if (kinds.size() > MAX_SIZED_KINDS
        || kinds.stream().anyMatch(kind -> kind.getPrioritiesCount() > MAX_SIZED_KINDS)) {
      throw WeftException.invalidRequest(
          "A submission may describe %d kinds of container, each with as many priorities."
              .formatted(MAX_SIZED_KINDS));
    }
    for (SizedKind kind : kinds) {
      TextLimits.requireAtMost(MAX_KIND_CHARS, "The name of a kind of container", kind.getName());
      TextLimits.requireAtMost(MAX_WORD_CHARS, "The option for a size", kind.getOption());
      if (LongStream.of(
              kind.getAskedMb(),
              kind.getLeastMb(),
              kind.getLeastGivenMb(),
              kind.getOverheadMb(),
              kind.getOverheadPercent())
          .anyMatch(amount -> amount < 0)) {
        throw WeftException.invalidRequest("The sizes of a kind of container cannot be negative.");
      }
    }
  }

  private static void requirePatterns(LogPatterns logs) {
    for (String pattern :
        List.of(
            logs.getInclude(),
            logs.getExclude(),
            logs.getRolledInclude(),
            logs.getRolledExclude())) {
      TextLimits.requireAtMost(MAX_NAME_CHARS, "A pattern for logs", pattern);
      try {
        Pattern.compile(pattern);
      } catch (PatternSyntaxException e) {
        throw WeftException.invalidRequest(
            "The pattern for logs '%s' is not a Java regular expression: %s."
                .formatted(PlainText.oneLine(pattern), PlainText.oneLine(e.getDescription())));
      }
    }
  }

  private static void requireLaunchable(Submission submission) {
    LaunchSpec master = submission.getMaster();
    if (master.getShell().isBlank() && master.getArgv().getValuesCount() == 0) {
      throw WeftException.invalidRequest("The submission gives its ApplicationMaster no command.");
    }
    Resources resources = requireSize(submission.getMasterResources());
    if (resources.isNone() || resources.hasNegative()) {
      throw new WeftException(
          ErrorCode.INVALID_RESOURCE_REQUEST,
          "An ApplicationMaster cannot run in " + resources + ". Ask for positive amounts.");
    }
  }
}
