package io.weft.mr.master.job;

import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.mr.master.job.WorkerPool.Worker;
import io.weft.proto.ClusterOutlook;
import io.weft.proto.mr.TaskKind;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** Decides for each idle worker whether it runs a task, waits for one, or is given back. */
final class TaskDispatcher {
  private final Clock clock;
  private final KnownNodes nodes;
  private final TaskTable tasks;
  private final WorkerPool workers;
  private final RunningAttempts attempts;
  private final WorkerScaler scaler;
  private final SuspectNodes suspects;
  private Resources surplus = Resources.NONE;

  TaskDispatcher(
      Clock clock,
      KnownNodes nodes,
      TaskTable tasks,
      WorkerPool workers,
      RunningAttempts attempts,
      WorkerScaler scaler,
      SuspectNodes suspects) {
    this.clock = clock;
    this.nodes = nodes;
    this.tasks = tasks;
    this.workers = workers;
    this.attempts = attempts;
    this.scaler = scaler;
    this.suspects = suspects;
  }

  void outlookChanged(ClusterOutlook outlook) {
    nodes.setOutlook(outlook);
    surplus = Resources.from(outlook.getSurplus());
  }

  void dispatch() {
    for (Worker worker : workers.idle()) {
      if (mustGo(worker)) {
        giveBack(worker);
        continue;
      }
      Optional<Task> next = nextTaskFor(worker);
      if (next.isPresent()) {
        attempts.start(next.get(), worker);
      } else if (!isWorthKeeping(worker)) {
        giveBack(worker);
      }
    }
    Set<Worker> needless = new LinkedHashSet<>(workers.starting());
    for (JobPhase phase : tasks.phases()) {
      for (long memoryMb : phase.pending.sizes().elementSet()) {
        workers.starting(phase.kind, memoryMb).forEach(needless::remove);
      }
    }
    needless.stream().filter(worker -> !worker.isInsideMaster).forEach(this::giveBack);
  }

  /**
   * A worker that cannot start fails the task that it would have run. So a job whose workers never
   * start ends like any other that keeps failing, and says why.
   */
  void workerLost(Worker worker, AttemptFailure cause) {
    if (!worker.hasStarted() && cause.isFailure()) {
      nextTaskFor(worker).ifPresent(task -> attempts.start(task, worker));
    }
    attempts.workerLost(worker, cause);
  }

  private boolean mustGo(Worker worker) {
    if (!workers.sharesJvms() && !worker.isUnused()) {
      return true;
    }
    if (worker.isInsideMaster) {
      return tasks.hadUnsuccessfulAttempt();
    }
    // A new worker runs one task whatever the surplus, or the job might never run any.
    return worker.isWantedBack()
        || suspects.isOutOfReach(worker)
        || nodes.blacklist().contains(worker.node)
        || (worker.hasWorked() && !surplus.isNone());
  }

  private Optional<Task> nextTaskFor(Worker worker) {
    for (JobPhase phase : tasks.phases()) {
      // The master cannot make room for a map again, so it takes no reducer that would wait.
      boolean wouldWait = phase.kind == TaskKind.REDUCE && !tasks.maps.isDone();
      if (worker.kinds.contains(phase.kind)
          && scaler.mayStart(phase)
          && !(worker.isInsideMaster && wouldWait)) {
        Optional<Task> task = phase.pending.bestFor(worker, clock.monotonicMs());
        if (task.isPresent()) {
          return task;
        }
      }
    }
    return Optional.empty();
  }

  /** Waiting briefly for the last maps to finish is cheaper than starting a reducer's JVM. */
  private boolean isWorthKeeping(Worker worker) {
    return worker.isInsideMaster
        || (worker.kinds.contains(TaskKind.REDUCE)
            && worker.suits(tasks.reducers.memory.startMb())
            && tasks.reducers.pending.needed() > 0
            && tasks.maps.pending.needed() == 0
            && !tasks.maps.isDone()
            && surplus.isNone()
            && clock.monotonicMs() - worker.idleSinceMs() < TaskStatistics.WORKER_START_MS);
  }

  private void giveBack(Worker worker) {
    workers.dismiss(worker);
    if (!worker.isInsideMaster) {
      surplus = surplus.minus(Resources.from(worker.grant.getResources())).max(Resources.NONE);
    }
  }
}
