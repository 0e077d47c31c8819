package io.weft.mr.master.job;

import io.weft.common.containers.TaskDurations;

/** What the job has learned of how long its maps, or its reducers, take and how hard they work. */
final class TaskStatistics {
  /** What it costs to start a worker's JVM and warm it up. */
  static final long WORKER_START_MS = 2_000;

  private static final long BRIEF_PAUSE_MS = 250;
  private static final long GUESSED_OVERHEAD_MS = 50;
  private static final long GUESSED_BYTES_PER_MS = 20_000;

  /** The average fades over so many tasks, because the first ones run on cold JVMs. */
  private static final int TASKS_REMEMBERED = 8;

  /** Tasks that use less of a processor than this are taken to be waiting for something. */
  private static final double WAITING_BELOW = 0.2;

  private static final int MAX_TASKS_PER_PROCESSOR = 16;
  private static final double CPU_MEMORY_MS = 3_000;

  private final TaskDurations durations = new TaskDurations();
  private int samples;
  private double taskMs;
  private double cpuShare = 1;

  /**
   * @param bytesPerTask zero if unknown, as it is for jobs that make up their own input
   */
  TaskStatistics(long bytesPerTask) {
    this.taskMs =
        bytesPerTask == 0
            ? WORKER_START_MS
            : (double) (GUESSED_OVERHEAD_MS + bytesPerTask / GUESSED_BYTES_PER_MS);
  }

  TaskDurations durations() {
    return durations;
  }

  void taskTook(long startedAtMs, long elapsedMs) {
    durations.add(startedAtMs, elapsedMs);
    samples = Math.min(TASKS_REMEMBERED, samples + 1);
    taskMs += (elapsedMs - taskMs) / samples;
  }

  void used(long cpuMs, long elapsedMs) {
    if (elapsedMs > 0) {
      double weight = Math.min(1, elapsedMs / CPU_MEMORY_MS);
      cpuShare += weight * (Math.max(0, (double) cpuMs / elapsedMs) - cpuShare);
    }
  }

  /** A running task that has outlasted the average counts too, unless a brief pause explains it. */
  long taskMs(long oldestRunningMs) {
    return Math.max(Math.round(taskMs), oldestRunningMs - BRIEF_PAUSE_MS);
  }

  /** How many tasks it takes to keep one processor busy. */
  int tasksPerProcessor() {
    return cpuShare >= WAITING_BELOW ? 1 : (int) Math.min(MAX_TASKS_PER_PROCESSOR, 1 / cpuShare);
  }
}
