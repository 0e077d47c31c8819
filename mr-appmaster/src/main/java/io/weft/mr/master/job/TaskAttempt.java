package io.weft.mr.master.job;

import io.weft.common.lifecycle.StateMachine;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.master.job.TaskAttemptLifecycle.Effect;
import io.weft.mr.master.job.TaskAttemptLifecycle.Event;
import io.weft.mr.master.job.TaskAttemptLifecycle.State;
import io.weft.mr.master.job.WorkerPool.Worker;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.TaskPhase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.jspecify.annotations.Nullable;

/** An attempt that has not ended yet. Ended ones are only in the job's history. */
final class TaskAttempt {
  private static final long FIRST_JOURNALED_AGE_MS = 60_000;

  final TaskAttemptId id;
  final Task task;
  final Worker worker;
  final boolean hasOwnJvm;

  /** What it needed as it began. Its container may be larger. */
  final long memoryMb;

  final long startedAtMs;

  private final boolean followsAnotherTask;
  private final StateMachine<State, Event, Effect> lifecycle =
      new StateMachine<>(TaskAttemptLifecycle.TABLE);

  /** For a reducer: in how many places it has failed to reach each map. */
  private final Map<TaskId, Integer> unreachableMaps = new HashMap<>();

  private AttemptProgress progress = AttemptProgress.getDefaultInstance();
  private long reportedAtMs;
  private long advancedAtMs;
  private long grewAtMs;
  private @Nullable AttemptFailure cause;
  private long nextJournaledAgeMs = FIRST_JOURNALED_AGE_MS;

  TaskAttempt(
      TaskAttemptId id, Task task, Worker worker, boolean hasOwnJvm, long memoryMb, long nowMs) {
    this.id = id;
    this.task = task;
    this.worker = worker;
    this.hasOwnJvm = hasOwnJvm;
    this.memoryMb = memoryMb;
    this.followsAnotherTask = worker.hasWorked();
    this.startedAtMs = nowMs;
    this.reportedAtMs = nowMs;
    this.advancedAtMs = nowMs;
    this.grewAtMs = nowMs;
  }

  State state() {
    return lifecycle.state();
  }

  boolean hasEnded() {
    return lifecycle.isTerminal();
  }

  List<Effect> fire(Event event, long nowMs) {
    List<Effect> effects = lifecycle.fire(event);
    if (effects.contains(Effect.SEND_PERMIT)) {
      advancedAtMs = nowMs;
    }
    return effects;
  }

  AttemptProgress progress() {
    return progress;
  }

  long counter(TaskCounter key) {
    return CounterTotals.valueOf(progress.getCounters(), key);
  }

  long reportedAtMs() {
    return reportedAtMs;
  }

  long advancedAtMs() {
    return advancedAtMs;
  }

  long grewAtMs() {
    return grewAtMs;
  }

  int countUnreachable(TaskId map) {
    return unreachableMaps.merge(map, 1, Integer::sum);
  }

  void report(AttemptProgress latest, long nowMs) {
    if (latest.getAdvanced()) {
      advancedAtMs = nowMs;
    }
    // Among billions of records, the fraction is too coarse to show each report's.
    if (latest.getFraction() > progress.getFraction() || reduced(latest) > reduced(progress)) {
      grewAtMs = nowMs;
    }
    progress = latest;
    reportedAtMs = nowMs;
  }

  /** True once each time that its age has doubled, so that the journal grows little. */
  boolean isDueForJournal(long nowMs) {
    long ageMs = nowMs - startedAtMs;
    if (ageMs < nextJournaledAgeMs) {
      return false;
    }
    nextJournaledAgeMs = 2 * ageMs;
    return true;
  }

  /** Whether it is a reducer that may still need map output. */
  boolean isShuffling() {
    TaskPhase phase = progress.getPhase();
    return !task.id.isMap()
        && state() == State.RUNNING
        && (phase == TaskPhase.PHASE_STARTING || phase == TaskPhase.PHASE_SHUFFLE);
  }

  /** The first cause stands. */
  void noteFailure(AttemptFailure latest) {
    if (cause == null) {
      cause = latest;
    }
  }

  Optional<AttemptFailure> cause() {
    return Optional.ofNullable(cause);
  }

  /** For when more becomes known of the same failure. */
  void replaceCause(AttemptFailure better) {
    cause = better;
  }

  /**
   * Why it was unsuccessful. A task that failed in a shared JVM gets one of its own. That failure
   * does not count if an earlier task may have caused it, or if it would be the last.
   */
  AttemptFailure concludeFailure(int maxAttempts) {
    if (cause == null) {
      return AttemptFailure.failed("It ended without permission to commit.");
    }
    if (cause.kind() != AttemptFailure.Kind.CRASHED) {
      return cause;
    }
    task.crashed(cause.diagnostics(), hasOwnJvm);
    return !hasOwnJvm && (followsAnotherTask || task.failures() + 1 >= maxAttempts)
        ? AttemptFailure.killed(
            "It failed in a shared JVM, so this attempt does not count. " + cause.diagnostics())
        : cause;
  }

  private static long reduced(AttemptProgress progress) {
    return CounterTotals.valueOf(progress.getCounters(), TaskCounter.REDUCE_INPUT_RECORDS);
  }
}
