package io.weft.common.reports;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.weft.common.errors.WeftException;
import io.weft.proto.ApplicationState;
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
          "KILLED", FinalStatus.FINAL_KILLED);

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

  /** YARN tells only a container that has yet to start from one that has. */
  public static String of(ContainerReport.State state) {
    return state == ContainerReport.State.GRANTED ? "NEW" : "RUNNING";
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
