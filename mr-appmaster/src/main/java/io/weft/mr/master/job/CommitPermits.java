package io.weft.mr.master.job;

import io.weft.common.ids.ContainerId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.master.job.WorkerPool.Worker;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which attempt of each task may commit. A permit cannot be taken back from a worker that no longer
 * answers, which may be in the middle of its commit, so it passes on only once that worker is dead.
 */
final class CommitPermits {
  private final Set<TaskAttempt> awaiting = new LinkedHashSet<>();
  private final Map<TaskId, TaskAttempt> holders = new HashMap<>();

  /** Holders whose workers were given up, until their nodes say that they have ended. */
  private final Map<ContainerId, TaskAttempt> inDoubt = new HashMap<>();

  private @Nullable TaskAttempt unreachableHolder;

  void seek(TaskAttempt attempt) {
    awaiting.add(attempt);
  }

  void stopSeeking(TaskAttempt attempt) {
    awaiting.remove(attempt);
  }

  void issue(Consumer<TaskAttempt> send) {
    for (TaskAttempt attempt : List.copyOf(awaiting)) {
      if (holders.putIfAbsent(attempt.task.id, attempt) == null) {
        send.accept(attempt);
      }
    }
  }

  void workerLost(TaskAttempt attempt) {
    Worker worker = attempt.worker;
    if (!attempt.equals(holders.get(attempt.task.id))) {
      return;
    }
    inDoubt.put(worker.container, attempt);
    if (worker.isInsideMaster) {
      unreachableHolder = attempt;
    } else {
      worker.exit().ifPresent(this::containerEnded);
    }
  }

  void containerEnded(ContainerExit exit) {
    ContainerId container = ContainerId.from(exit.getContainer());
    TaskAttempt holder = inDoubt.get(container);
    if (holder == null) {
      return;
    }
    if (exit.getReason() == ExitReason.NODE_LOST && !exit.hasExitCode()) {
      unreachableHolder = holder;
    } else {
      inDoubt.remove(container);
      if (holder.hasEnded()) {
        concluded(holder);
      }
    }
  }

  /** For holders that have fallen silent together with their nodes. */
  void giveUpOn(Predicate<TaskAttempt> isSilent) {
    holders.values().stream()
        .filter(isSilent)
        .min(Comparator.comparing(holder -> holder.id.toString()))
        .ifPresent(holder -> unreachableHolder = holder);
  }

  void concluded(TaskAttempt attempt) {
    if (!inDoubt.containsKey(attempt.worker.container)) {
      holders.remove(attempt.task.id, attempt);
    }
  }

  /**
   * A holder whose death nobody will confirm. Only a new master can shut it out, since committers
   * keep each master's tasks apart.
   */
  Optional<TaskAttempt> unreachableHolder() {
    return Optional.ofNullable(unreachableHolder);
  }
}
