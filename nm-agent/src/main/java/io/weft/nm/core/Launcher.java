package io.weft.nm.core;

import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.Usage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Starts containers' processes. Called on the loop, so nothing may block. */
public interface Launcher {
  /** Completes once the process is where a signal will reach it. A failure leaves nothing. */
  CompletableFuture<LaunchedContainer> launch(ContainerPlan plan, ContainerFolders workspace);

  /**
   * A container whose command began under an earlier run of the node, whether or not it has ended
   * since. Empty if the command did not begin; then it never will, unless it is launched again.
   */
  Optional<LaunchedContainer> adopt(ContainerId container);

  /** The container's exit is recorded, so what was kept for adopting it may go. */
  void forget(ContainerId container);

  /**
   * Leased containers are killed at this time of the monotonic clock, unless it is renewed again.
   * That holds even if this process has stalled or died by then.
   */
  void renewLease(long untilMs);

  /** All the processes of one container. */
  interface LaunchedContainer {
    /** Completes only when none of them is left. */
    CompletableFuture<ContainerExit> exit();

    CompletableFuture<Inspection> inspect();

    /** Asks them to end. */
    void terminate();

    void kill();

    /** Holds them to other amounts of memory and vcores. Calls take effect in their order. */
    default CompletableFuture<Void> resize(Resources size) {
      return CompletableFuture.completedFuture(null);
    }

    /** Has those that can write their stacks to stdout. */
    default void dumpThreads() {}
  }

  /** What a container uses, and the limit that it has broken, if any. */
  record Inspection(Usage usage, Optional<ExitCause> breach) {}

  /** Why a container is ended by something other than its own command. */
  record ExitCause(ExitReason reason, String diagnostics) {
    ContainerExit asExitOf(ContainerId container) {
      return ContainerExit.newBuilder()
          .setContainer(container.toProto())
          .setReason(reason)
          .setDiagnostics(diagnostics)
          .build();
    }
  }
}
