package io.weft.mr.master.job;

import io.weft.mr.history.JobHistory;
import io.weft.mr.master.job.TaskAttemptLifecycle.State;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.mapreduce.TaskCounter;

/**
 * Tells a slow node from a large task, by comparing each attempt with those that have succeeded.
 * The first gets a backup on another node. A backup of the second would be just as slow, so a
 * reducer with far more than its share is reported instead.
 */
final class Speculator {
  /** An attempt is late once it has taken twice the usual time, and this much more. */
  private static final long LATE_AFTER_MS = 5_000;

  /** A task with this many times the usual data is expected to be late. */
  private static final double LARGE = 2;

  private static final double SKEWED = 4;
  private static final long SKEW_MATTERS_FROM_RECORDS = 100_000;
  private static final int BACKUPS_ALWAYS_ALLOWED = 10;
  private static final int RUNNING_ATTEMPTS_PER_BACKUP = 10;

  /** How much data a task has been seen to have. */
  private record Load(long bytes, long records) {
    static Load of(TaskAttempt attempt) {
      return attempt.task.id.isMap()
          ? new Load(attempt.task.split.bytes(), attempt.counter(TaskCounter.MAP_OUTPUT_RECORDS))
          : new Load(
              attempt.counter(TaskCounter.REDUCE_SHUFFLE_BYTES),
              Math.max(
                  attempt.progress().getInputRecords(),
                  attempt.counter(TaskCounter.REDUCE_INPUT_RECORDS)));
    }
  }

  /** Sums over attempts that succeeded. */
  private record SuccessTotals(int count, long elapsedMs, long bytes, long records) {
    static final SuccessTotals UNKNOWN = new SuccessTotals(0, 0, 0, 0);

    SuccessTotals with(Load load, long tookMs) {
      return new SuccessTotals(
          count + 1, elapsedMs + tookMs, bytes + load.bytes, records + load.records);
    }

    double timesUsual(Load load) {
      return count
          * Math.max(
              (double) load.bytes / Math.max(count, bytes),
              (double) load.records / Math.max(count, records));
    }
  }

  private final TaskTable tasks;
  private final JobEventLog log;
  private SuccessTotals usualMap = SuccessTotals.UNKNOWN;
  private SuccessTotals usualReducer = SuccessTotals.UNKNOWN;
  private long reportedSkewRecords;

  Speculator(TaskTable tasks, JobEventLog log) {
    this.tasks = tasks;
    this.log = log;
  }

  void succeeded(TaskAttempt attempt) {
    Load load = Load.of(attempt);
    if (attempt.task.id.isMap()) {
      usualMap = usualMap.with(load, tasks.workedMs(attempt));
    } else {
      usualReducer = usualReducer.with(load, tasks.workedMs(attempt));
    }
  }

  /**
   * A reducer knows its records once its shuffle is over, and the maps' counters give the rest. So
   * this needs no other reducer to have started. After one notice, only a far worse case gets one.
   */
  void reportIfSkewed(TaskAttempt attempt) {
    long records = attempt.progress().getInputRecords();
    int others = tasks.reducers.tasks.size() - 1;
    if (others < 1 || records < Math.max(SKEW_MATTERS_FROM_RECORDS, 2 * reportedSkewRecords)) {
      return;
    }
    long usual = Math.max(0, log.history().shuffledRecords() - records) / others;
    if (records >= SKEWED * usual) {
      reportedSkewRecords = records;
      log.notice(
          (JobHistory.SKEW_NOTICE
                  + ": %s has %,d records to read, where the other reducers have %,d on average. A"
                  + " backup would be no faster. Spread the commonest keys, or add a combiner.")
              .formatted(attempt.task.id, records, usual));
    }
  }

  void review(long nowMs) {
    review(tasks.maps, usualMap, nowMs);
    review(tasks.reducers, usualReducer, nowMs);
  }

  private void review(JobPhase phase, SuccessTotals usual, long nowMs) {
    phase.pending.dropStaleBackups(nowMs);
    if (usual.count == 0 || phase.pending.needed() > 0) {
      return;
    }
    long usualMs = usual.elapsedMs / usual.count;
    List<TaskAttempt> late =
        phase.liveAttempts().stream()
            .filter(attempt -> tasks.workedMs(attempt) > 2 * usualMs + LATE_AFTER_MS)
            .filter(attempt -> attempt.state() == State.RUNNING)
            .filter(attempt -> phase.attemptsOf(attempt.task).size() == 1)
            .sorted(Comparator.comparingDouble(attempt -> attempt.progress().getFraction()))
            .toList();
    for (TaskAttempt attempt : late) {
      if (usual.timesUsual(Load.of(attempt)) < LARGE
          && mayBackUp(phase)
          && remainingMs(attempt, nowMs) > usualMs + TaskStatistics.WORKER_START_MS) {
        tasks.backUp(attempt);
      }
    }
  }

  private static boolean mayBackUp(JobPhase phase) {
    int unfinished = phase.tasks.size() - phase.done();
    int backups = phase.liveAttempts().size() - unfinished + phase.pending.backups();
    return phase.rules.speculative()
        && backups < Math.max(BACKUPS_ALWAYS_ALLOWED, unfinished / RUNNING_ATTEMPTS_PER_BACKUP);
  }

  private double remainingMs(TaskAttempt attempt, long nowMs) {
    double fraction = attempt.progress().getFraction();
    boolean isStuck = fraction <= 0 || nowMs - attempt.grewAtMs() > LATE_AFTER_MS;
    return isStuck ? Double.MAX_VALUE : tasks.workedMs(attempt) * (1 - fraction) / fraction;
  }
}
