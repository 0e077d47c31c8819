package io.weft.mr.history;

import io.weft.common.config.Key;
import java.time.Duration;

/** How long finished jobs are remembered. */
public final class HistoryKeys {
  public static final Key<Integer> MAX_JOBS =
      Key.count(
          "weft.history.max-jobs",
          10_000,
          0,
          "How many finished MapReduce jobs' histories are kept for each user.");

  public static final Key<Duration> SWEEP_INTERVAL =
      Key.millis(
          "mapreduce.jobhistory.cleaner.interval-ms",
          Duration.ofDays(1).toMillis(),
          "How often at most a user's submissions remove the histories that are past their limits.");

  private HistoryKeys() {}
}
