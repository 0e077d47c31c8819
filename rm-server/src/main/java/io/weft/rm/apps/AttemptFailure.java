package io.weft.rm.apps;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.MemoryShortage;
import io.weft.common.text.TextLimits;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.rm.term.ResourceManagerKeys;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/** Why an attempt failed, and whether that uses up one of the application's attempts. */
record AttemptFailure(Blame blame, String diagnostics, Optional<MemoryShortage> shortage) {
  enum Blame {
    APPLICATION,
    /** The ApplicationMaster had asked that its loss not count. */
    FORGIVABLE,
    /** It ran out of memory, and the next one gets more. */
    SIZE,
    CLUSTER
  }

  AttemptFailure(Blame blame, String diagnostics) {
    this(blame, diagnostics, Optional.empty());
  }

  static AttemptFailure ofExit(ContainerExit exit, NodeId node, Blame ownFault) {
    String how =
        exit.getReason() == ExitReason.EXITED
            ? "exited with code " + exit.getExitCode() + " before it had given a result"
            : "ended: " + exit.getReason().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    Blame blame =
        switch (exit.getReason()) {
          case NODE_LOST, PREEMPTED, DISKS_FAILED, STOPPED_BY_RESOURCE_MANAGER -> Blame.CLUSTER;
          default -> ownFault;
        };
    return new AttemptFailure(
        blame,
        "The ApplicationMaster (%s on %s) %s.\n%s"
            .formatted(ContainerId.from(exit.getContainer()), node, how, exit.getDiagnostics())
            .strip(),
        MemoryShortage.ofJvm(exit));
  }

  static AttemptFailure ofSilentNode(NodeId node) {
    return new AttemptFailure(
        Blame.CLUSTER, "The ApplicationMaster's node, " + node + ", fell silent.");
  }

  static AttemptFailure ofSilence(Duration limit, Blame ownFault) {
    return new AttemptFailure(
        ownFault,
        "The ApplicationMaster was silent for %s (%s)."
            .formatted(TextLimits.seconds(limit), ResourceManagerKeys.MASTER_EXPIRY.name()));
  }
}
