package io.weft.rm.apps;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.text.PlainText;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.RefusedLaunches;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Counts one application's refused launches and failed containers. None of it is stored. */
final class NodeProblems {
  /** After so long without another, a problem is over, and its count starts again. */
  private static final Duration MEMORY = Duration.ofMinutes(10);

  static final int MAX_REASON_CHARS = 1024;

  private record Tally(long count, long latestAtMs, String latest) {
    static final Tally NONE = new Tally(0, 0, "");

    long countAt(long atMs) {
      return atMs - latestAtMs < MEMORY.toMillis() ? count : 0;
    }

    Tally plus(long more, long atMs, String reason) {
      return new Tally(countAt(atMs) + more, atMs, reason.strip());
    }
  }

  private Tally refusals = Tally.NONE;
  private Tally failures = Tally.NONE;

  void refused(long atMs, NodeId node, RefusedLaunches refused) {
    String reason = PlainText.shortened(refused.getLatestReason(), MAX_REASON_CHARS);
    refusals = refusals.plus(refused.getCount(), atMs, node + ": " + reason);
  }

  void exited(long atMs, NodeId node, ContainerExit exit) {
    if (!isFailure(exit)) {
      return;
    }
    String how =
        exit.getReason() == ExitReason.EXITED
            ? "exit code " + exit.getExitCode()
            : exit.getReason().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    String latest =
        "%s on %s (%s).\n%s"
            .formatted(
                ContainerId.from(exit.getContainer()),
                node,
                how,
                PlainText.shortened(exit.getDiagnostics(), MAX_REASON_CHARS));
    failures = failures.plus(1, atMs, latest);
  }

  /** A paragraph for each problem that lasted at that time. One failure alone is not a problem. */
  List<String> describe(long atMs) {
    List<String> problems = new ArrayList<>();
    long refused = refusals.countAt(atMs);
    if (refused == 1) {
      problems.add("1 launch of a container was refused, by node " + refusals.latest());
    } else if (refused > 1) {
      problems.add(
          refused
              + " launches of containers were refused, the latest by node "
              + refusals.latest());
    }
    if (failures.countAt(atMs) > 1) {
      problems.add(
          failures.count() + " containers have failed. The latest was " + failures.latest());
    }
    return problems;
  }

  /** As opposed to one that succeeded, was stopped, or went with its node. */
  private static boolean isFailure(ContainerExit exit) {
    return switch (exit.getReason()) {
      case EXITED -> exit.getExitCode() != 0;
      case LOCALIZATION_FAILED,
          LAUNCH_FAILED,
          MEMORY_LIMIT,
          VIRTUAL_MEMORY_LIMIT,
          DISK_LIMIT,
          DISKS_FAILED ->
          true;
      default -> false;
    };
  }
}
