package io.weft.common.reports;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.weft.common.errors.WeftException;
import io.weft.proto.ApplicationState;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerReport;
import io.weft.proto.FinalStatus;
import io.weft.proto.NodeState;
import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** States by YARN's names, in YARN's order. One that weft does not have matches nothing. */
public final class YarnNames {
  public static final ImmutableMap<String, ApplicationState> APPLICATION_STATES =
      ImmutableMap.of(
          "NEW", ApplicationState.APPLICATION_STATE_UNSPECIFIED,
          "NEW_SAVING", ApplicationState.APPLICATION_STATE_UNSPECIFIED,
          "SUBMITTED", ApplicationState.SUBMITTED,
          "ACCEPTED", ApplicationState.ACCEPTED,
          "RUNNING", ApplicationState.RUNNING,
          "FINISHED", ApplicationState.FINISHED,
          "FAILED", ApplicationState.FAILED,
          "KILLED", ApplicationState.KILLED);

  public static final ImmutableMap<String, FinalStatus> FINAL_STATUSES =
      ImmutableMap.of(
          "UNDEFINED", FinalStatus.FINAL_UNDEFINED,
          "SUCCEEDED", FinalStatus.FINAL_SUCCEEDED,
          "FAILED", FinalStatus.FINAL_FAILED,
          "KILLED", FinalStatus.FINAL_KILLED,
          "ENDED", FinalStatus.FINAL_ENDED);

  public static final ImmutableMap<String, NodeState> NODE_STATES =
      ImmutableMap.of(
          "NEW", NodeState.NODE_STATE_UNSPECIFIED,
          "RUNNING", NodeState.NODE_RUNNING,
          "UNHEALTHY", NodeState.NODE_UNHEALTHY,
          "DECOMMISSIONED", NodeState.NODE_DECOMMISSIONED,
          "LOST", NodeState.NODE_LOST_CONTACT,
          "REBOOTED", NodeState.NODE_STATE_UNSPECIFIED,
          "DECOMMISSIONING", NodeState.NODE_DECOMMISSIONING,
          "SHUTDOWN", NodeState.NODE_SHUTDOWN);

  public static final int NO_EXIT_STATUS = -1000;

  private YarnNames() {}

  /** What YARN's reports say where they have nothing to say. */
  public static String orNotAvailable(String value) {
    return value.isEmpty() ? "N/A" : value;
  }

  public static String label(String label) {
    return label.isEmpty() ? "<DEFAULT_PARTITION>" : label;
  }

  public static String of(FinalStatus status) {
    return nameIn(FINAL_STATUSES, status);
  }

  public static String of(NodeState state) {
    return nameIn(NODE_STATES, state);
  }

  /** YARN does not tell a container that is being stopped from one that runs. */
  public static String of(ContainerReport.State state) {
    return switch (state) {
      case GRANTED -> "NEW";
      case COMPLETE -> "COMPLETE";
      case RUNNING, STOPPING, UNRECOGNIZED -> "RUNNING";
    };
  }

  /** The command's exit code, or the number that YARN's ContainerExitStatus has for the reason. */
  public static int exitStatus(ContainerExit exit) {
    return switch (exit.getReason()) {
      case EXITED -> exit.hasExitCode() ? exit.getExitCode() : NO_EXIT_STATUS;
      case LOCALIZATION_FAILED, LAUNCH_FAILED, UNRECOGNIZED -> NO_EXIT_STATUS;
      case RELEASED, GRANT_EXPIRED, NODE_LOST -> -100;
      case DISKS_FAILED -> -101;
      case PREEMPTED -> -102;
      case VIRTUAL_MEMORY_LIMIT -> -103;
      case MEMORY_LIMIT -> -104;
      case STOPPED_BY_MASTER -> -105;
      case STOPPED_BY_RESOURCE_MANAGER -> -106;
      case APPLICATION_FINISHED -> -107;
      case DISK_LIMIT -> -109;
    };
  }

  /**
   * The names among {@code words}, in any letter case and in the table's order. ALL is them all.
   */
  public static <T> ImmutableMap<String, T> choose(
      String option, Collection<String> words, Map<String, T> table) {
    Set<String> names = new HashSet<>();
    for (String word : words) {
      String name = word.strip().toUpperCase(Locale.ROOT);
      if (!name.equals("ALL") && !table.containsKey(name)) {
        throw WeftException.invalidRequest(
            "%s takes ALL or any of %s, not '%s'."
                .formatted(option, String.join(", ", table.keySet()), word));
      }
      names.add(name);
    }
    return ImmutableMap.copyOf(
        Maps.filterKeys(table, name -> names.contains("ALL") || names.contains(name)));
  }

  private static <T> String nameIn(Map<String, T> table, T value) {
    return table.entrySet().stream()
        .filter(entry -> entry.getValue().equals(value))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElseGet(value::toString);
  }
}
