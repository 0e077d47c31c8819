package io.weft.cli.logs;

import com.google.common.primitives.Ints;
import io.weft.cli.frame.CommonArguments;
import io.weft.cli.local.ShortIds;
import io.weft.common.containers.ContainerIndex;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.sdk.client.ApplicationLogs.Entry;
import io.weft.sdk.client.LogName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code weft logs} that say which logs. */
final class LogSelection {
  private static final String ALL = "ALL";
  private static final String LATEST = "-1";

  @Parameters(
      arity = "0..1",
      paramLabel = "ID",
      description = "An application, attempt or container.")
  private String subject = "";

  @Option(
      names = {"-applicationId", "--applicationId"},
      paramLabel = "APP",
      description = "As ID.")
  private String application = "";

  @Option(
      names = {"-applicationAttemptId", "--applicationAttemptId"},
      paramLabel = "ATTEMPT",
      description = "As ID.")
  private String attempt = "";

  @Option(
      names = {"-containerId", "--containerId"},
      paramLabel = "CONTAINER",
      description = "As ID.")
  private String container = "";

  @Option(
      names = {"-am", "--am"},
      split = CommonArguments.BETWEEN_NAMES,
      splitSynopsisLabel = ",",
      paramLabel = "N",
      description =
          "Only the ApplicationMasters of these attempts: numbers, ALL, or -1 for the latest.")
  private List<String> masters = new ArrayList<>();

  @Option(
      names = {"-nodeAddress", "--nodeAddress"},
      paramLabel = "NODE",
      description = "Only that node's.")
  private String node = "";

  @Option(
      names = {"-log_files", "--log_files", "-logFiles"},
      split = CommonArguments.BETWEEN_SPACED_NAMES,
      splitSynopsisLabel = ",",
      arity = "1..*",
      paramLabel = "NAME",
      description = "Only files with these names, such as stderr.")
  private List<String> files = List.of(ALL);

  @Option(
      names = {"-log_files_pattern", "--log_files_pattern"},
      split = ",(?![^{]*})",
      arity = "1..*",
      paramLabel = "REGEX",
      description = "Only files whose names contain a match.")
  private List<String> filePatterns = new ArrayList<>();

  @Option(
      names = {"-appOwner", "--appOwner"},
      paramLabel = "USER",
      description = "Whose it was, if the cluster has forgotten it and it was not yours.")
  private String formerOwner = "";

  /** Scripts pass these, but calls repeat by themselves, and the settings name the cluster. */
  @Option(
      names = {
        "-client_max_retries",
        "-client_retry_interval_ms",
        "-clusterId",
        "--client_max_retries",
        "--client_retry_interval_ms",
        "--clusterId"
      },
      hidden = true)
  @SuppressWarnings("UnusedVariable")
  private List<String> ignored = new ArrayList<>();

  String formerOwner() {
    return formerOwner.strip();
  }

  /** Replaces each id that was given, which may be only the end of one. */
  void completeIds(UnaryOperator<String> whole) {
    UnaryOperator<String> ifGiven = id -> id.isBlank() ? "" : whole.apply(id.strip());
    subject = ifGiven.apply(subject);
    application = ifGiven.apply(application);
    attempt = ifGiven.apply(attempt);
    container = ifGiven.apply(container);
  }

  /** All the ids that are given must be of one application. */
  ApplicationId application() {
    List<ApplicationId> named = ids().stream().map(LogSelection::applicationOf).distinct().toList();
    if (named.size() != 1) {
      throw WeftException.invalidRequest(
          named.isEmpty()
              ? "Name an application or a container, as in 'weft logs APP'."
              : "Those ids belong to different applications: " + named + ".");
    }
    return named.get(0);
  }

  boolean isOneContainer() {
    return ids().stream().anyMatch(ShortIds::isContainer);
  }

  /** Keeps the order, in which each attempt's first container is its ApplicationMaster. */
  List<Entry> of(List<Entry> entries) {
    Predicate<LogName> wanted = byId().and(byMaster(entries)).and(byNode()).and(byFile());
    return entries.stream().filter(entry -> wanted.test(entry.name())).toList();
  }

  private List<String> ids() {
    return Stream.of(subject, application, attempt, container)
        .map(String::strip)
        .filter(id -> !id.isEmpty())
        .toList();
  }

  private static ApplicationId applicationOf(String id) {
    if (ShortIds.isContainer(id)) {
      return ContainerId.parse(id).application();
    }
    return ShortIds.isAttempt(id) ? AttemptId.parse(id).application() : ApplicationId.parse(id);
  }

  private Predicate<LogName> byId() {
    Predicate<LogName> wanted = log -> true;
    for (String id : ids()) {
      if (ShortIds.isContainer(id)) {
        ContainerId only = ContainerId.parse(id);
        wanted = wanted.and(log -> log.container().equals(only));
      } else if (ShortIds.isAttempt(id)) {
        AttemptId only = AttemptId.parse(id);
        wanted = wanted.and(log -> log.container().attempt().equals(only));
      }
    }
    return wanted;
  }

  private Predicate<LogName> byMaster(List<Entry> entries) {
    if (masters.isEmpty()) {
      return log -> true;
    }
    TreeMap<Integer, ContainerId> byAttempt = new TreeMap<>();
    for (Entry entry : entries) {
      ContainerId id = entry.name().container();
      byAttempt.putIfAbsent(id.attempt().number(), id);
    }
    Set<ContainerId> chosen = new HashSet<>();
    masters.forEach(which -> chosen.addAll(pick(which.strip(), byAttempt).values()));
    return log -> chosen.contains(log.container());
  }

  private static Map<Integer, ContainerId> pick(
      String which, NavigableMap<Integer, ContainerId> byAttempt) {
    if (which.equalsIgnoreCase(ALL)) {
      return byAttempt;
    }
    if (which.equals(LATEST)) {
      return byAttempt.isEmpty() ? byAttempt : byAttempt.tailMap(byAttempt.lastKey());
    }
    Integer number = Ints.tryParse(which);
    if (number == null) {
      throw WeftException.invalidRequest(
          "-am takes attempt numbers, ALL or -1, not '" + which + "'.");
    }
    return byAttempt.subMap(number, true, number, true);
  }

  private Predicate<LogName> byNode() {
    if (node.isEmpty()) {
      return log -> true;
    }
    NodeId only = NodeId.parse(node);
    return log -> log.node().equals(only);
  }

  private Predicate<LogName> byFile() {
    boolean anyName = files.contains("*") || files.stream().anyMatch(ALL::equalsIgnoreCase);
    String filePattern = String.join("|", filePatterns);
    try {
      Predicate<String> matches = Pattern.compile(filePattern).asPredicate();
      // The index of containers is nobody's output, so it is printed only when named.
      Predicate<LogName> isOutput = log -> !ContainerIndex.isIn(log.container(), log.file());
      return log ->
          (files.contains(log.file())
                  || files.contains(log.plain().file())
                  || (anyName && isOutput.test(log)))
              && matches.test(log.plain().file());
    } catch (PatternSyntaxException e) {
      throw WeftException.invalidRequest(
          "-log_files_pattern: '"
              + filePattern
              + "' is not a regular expression: "
              + e.getDescription()
              + ".");
    }
  }
}
