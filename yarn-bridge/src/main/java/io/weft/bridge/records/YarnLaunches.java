package io.weft.bridge.records;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.math.LongMath;
import com.google.protobuf.ByteString;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.delegation.YarnDelegationTokens;
import io.weft.common.errors.WeftException;
import io.weft.common.launch.YarnLaunch;
import io.weft.common.loop.Clock;
import io.weft.common.text.PlainText;
import io.weft.proto.DelegationToken;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LocalResource;
import io.weft.proto.LogPatterns;
import io.weft.proto.ResourcesProto;
import io.weft.proto.Submission;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryPolicy;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.jspecify.annotations.Nullable;

/** What a client submits, and what a container is to run, with which files and tokens. */
public final class YarnLaunches {
  private YarnLaunches() {}

  public static Submission fromYarn(ApplicationSubmissionContext context) {
    if (context.getReservationID() != null) {
      throw YarnExceptions.unsupported("Submitting to a reservation");
    }
    String label = nullToEmpty(context.getNodeLabelExpression()).strip();
    Submission.Builder submission =
        Submission.newBuilder()
            .setId(YarnIds.fromYarn(context.getApplicationId()))
            .setName(nullToEmpty(context.getApplicationName()))
            .setType(nullToEmpty(context.getApplicationType()))
            .addAllTags(context.getApplicationTags())
            .setQueue(nullToEmpty(context.getQueue()))
            .setPriority(context.getPriority() == null ? 0 : context.getPriority().getPriority())
            .setMaxAttempts(Math.max(0, context.getMaxAppAttempts()))
            .setAttemptFailuresValidityMs(Math.max(0, context.getAttemptFailuresValidityInterval()))
            .setKeepContainersAcrossAttempts(context.getKeepContainersAcrossApplicationAttempts())
            .setUnmanaged(context.getUnmanagedAM())
            .setWaitsForCapacity(true)
            .setWorkerLabel(label)
            .setLabel(label);
    if (context.getLogAggregationContext() != null) {
      submission.setLogPatterns(fromYarn(context.getLogAggregationContext()));
    }
    long lifeSeconds =
        context.getApplicationTimeouts().getOrDefault(ApplicationTimeoutType.LIFETIME, 0L);
    if (lifeSeconds > 0) {
      submission.setExpiresAtMs(
          LongMath.saturatedAdd(Clock.SYSTEM.wallMs(), TimeUnit.SECONDS.toMillis(lifeSeconds)));
    }
    if (context.getAMContainerSpec() != null) {
      Map<ApplicationAccessType, String> acls = context.getAMContainerSpec().getApplicationACLs();
      submission
          .setViewAcl(acls.getOrDefault(ApplicationAccessType.VIEW_APP, ""))
          .setModifyAcl(acls.getOrDefault(ApplicationAccessType.MODIFY_APP, ""));
      submission
          .addAllTokens(delegationTokens(context.getAMContainerSpec()))
          .addAllIssuedTokens(YarnDelegationTokens.idsIn(credentials(context.getAMContainerSpec())))
          .setKeepTokens(!context.getCancelTokensWhenComplete())
          .putAllTokenSettings(tokenSettings(context.getAMContainerSpec()));
    }
    if (!context.getUnmanagedAM()) {
      submission.setMaster(fromYarn(context.getAMContainerSpec()));
      sizeMaster(submission, context);
      submission.setSizing(
          YarnSizes.of(submission.getType(), context.getAMContainerSpec().getCommands()));
    }
    return submission.build();
  }

  public static LaunchSpec fromYarn(@Nullable ContainerLaunchContext given) {
    ContainerLaunchContext context = YarnIds.required(given, "a launch context");
    requireSupported(context);
    LaunchSpec.Builder launch = YarnLaunch.of(context.getCommands(), context.getEnvironment());
    new TreeMap<>(context.getLocalResources())
        .forEach((link, resource) -> launch.addResources(fromYarn(link, resource)));
    context
        .getServiceData()
        .forEach(
            (service, data) ->
                launch.putServiceData(
                    YarnLaunch.SERVICE_PREFIX + service, ByteString.copyFrom(data.duplicate())));
    return launch
        .putSecrets(YarnLaunch.CREDENTIALS, CredentialsFormat.write(credentials(context)))
        .build();
  }

  private static Credentials credentials(ContainerLaunchContext context) {
    ByteBuffer tokens = context.getTokens();
    return CredentialsFormat.read(
        tokens == null ? ByteString.EMPTY : ByteString.copyFrom(tokens.duplicate()));
  }

  /** A master that submits another application passes on its own token too. */
  private static List<DelegationToken> delegationTokens(ContainerLaunchContext context) {
    return DelegationTokens.allIn(credentials(context)).stream()
        .filter(token -> !token.getKind().equals(AMRMTokenIdentifier.KIND_NAME.toString()))
        .toList();
  }

  /** In the form that {@code Configuration.write} gives them, with every length checked. */
  private static Map<String, String> tokenSettings(ContainerLaunchContext context) {
    Map<String, String> settings = new TreeMap<>();
    ByteBuffer given = context.getTokensConf();
    if (given == null || !given.hasRemaining()) {
      return settings;
    }
    DataInputStream input = new DataInputStream(ByteString.copyFrom(given.duplicate()).newInput());
    try {
      for (int left = WritableUtils.readVInt(input); left > 0; left--) {
        settings.put(
            Text.readString(input, input.available()), Text.readString(input, input.available()));
        // The files that the setting came from, each compressed.
        for (int sources = input.readInt(); sources > 0; sources--) {
          input.skipNBytes(input.readInt());
        }
      }
    } catch (IOException | RuntimeException e) {
      throw WeftException.invalidRequest("The launch's tokensConf is not a Hadoop configuration.");
    }
    return settings;
  }

  private static LogPatterns fromYarn(LogAggregationContext logs) {
    return LogPatterns.newBuilder()
        .setInclude(nullToEmpty(logs.getIncludePattern()))
        .setExclude(nullToEmpty(logs.getExcludePattern()))
        .setRolledInclude(nullToEmpty(logs.getRolledLogsIncludePattern()))
        .setRolledExclude(nullToEmpty(logs.getRolledLogsExcludePattern()))
        .build();
  }

  /** A request for the container, where there is one, wins over the plain size and label. */
  private static void sizeMaster(
      Submission.Builder submission, ApplicationSubmissionContext context) {
    List<ResourceRequest> rows =
        Objects.requireNonNullElse(context.getAMContainerResourceRequests(), List.of());
    for (ResourceRequest row : rows) {
      if (ResourceRequest.isAnyLocation(row.getResourceName())) {
        if (!row.getRelaxLocality()) {
          throw YarnExceptions.unsupported("Confining an ApplicationMaster to hosts or racks");
        }
        submission.setMasterResources(masterSize(row.getCapability()));
        if (!nullToEmpty(row.getNodeLabelExpression()).isBlank()) {
          submission.setLabel(row.getNodeLabelExpression().strip());
        }
        return;
      }
    }
    submission.setMasterResources(masterSize(context.getResource()));
  }

  /** To weft no size means no container, where YARN rounds it up to the smallest. */
  private static ResourcesProto masterSize(@Nullable Resource given) {
    ResourcesProto size = YarnResources.fromYarn(given);
    return size.getMemoryMb() == 0 ? size.toBuilder().setMemoryMb(1).build() : size;
  }

  private static void requireSupported(ContainerLaunchContext context) {
    ContainerRetryContext retries = context.getContainerRetryContext();
    if (retries != null && retries.getRetryPolicy() != ContainerRetryPolicy.NEVER_RETRY) {
      throw YarnExceptions.unsupported("Restarting a container on its node");
    }
  }

  private static LocalResource fromYarn(
      String link, org.apache.hadoop.yarn.api.records.LocalResource resource) {
    String name = "the resource '" + PlainText.oneLine(link) + "'";
    String uri;
    try {
      uri =
          YarnIds.required(resource.getResource(), "the URL of " + name)
              .toPath()
              .toUri()
              .toString();
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw WeftException.invalidRequest("The URL of " + name + " is malformed.");
    }
    return LocalResource.newBuilder()
        .setUri(uri)
        .setLinkName(link.startsWith("./") ? link.substring(2) : link)
        .setType(
            switch (YarnIds.required(resource.getType(), "the type of " + name)) {
              case FILE -> LocalResource.Type.FILE;
              case ARCHIVE -> LocalResource.Type.ARCHIVE;
              case PATTERN -> LocalResource.Type.PATTERN;
            })
        .setVisibility(
            switch (YarnIds.required(resource.getVisibility(), "the visibility of " + name)) {
              case APPLICATION -> LocalResource.Visibility.APPLICATION;
              case PRIVATE -> LocalResource.Visibility.PRIVATE;
              case PUBLIC -> LocalResource.Visibility.PUBLIC;
            })
        .setPattern(nullToEmpty(resource.getPattern()))
        .setSizeBytes(Math.max(0, resource.getSize()))
        .setModifiedAtMs(resource.getTimestamp())
        .build();
  }
}
