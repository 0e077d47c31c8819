package io.weft.nm.logs;

import io.weft.common.config.Key;
import java.time.Duration;

/** How much of containers' logs is kept, where, and for how long. */
public final class LogKeys {
  public static final Key<Long> MAX_MB =
      Key.amount(
          "weft.nodemanager.container.max-log-mb",
          1024,
          1,
          "The most that one container's logs may hold together, in MiB. The largest are cut, and"
              + " marked.");

  public static final Key<Boolean> AGGREGATE =
      Key.flag(
          "yarn.log-aggregation-enable",
          true,
          "Whether a finished application's logs move to the cluster's folder.");

  public static final Key<Long> AGGREGATED_RETENTION_SECONDS =
      Key.amount(
          "yarn.log-aggregation.retain-seconds",
          Duration.ofDays(7).toSeconds(),
          -1,
          "How long logs stay in the cluster's folder. -1 is for ever.");

  public static final Key<Long> EXPIRY_INTERVAL_SECONDS =
      Key.amount(
          "yarn.log-aggregation.retain-check-interval-seconds",
          600,
          -1,
          "How often a node removes one user's expired logs and history. Below 1 is the default.");

  public static final Key<Long> ROLL_INTERVAL_SECONDS =
      Key.amount(
          "yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds",
          -1,
          -1,
          "How often a node aggregates the logs of a running application that has a pattern for"
              + " rolled logs. Below 1 is never.");
  public static final Key<Long> MIN_ROLL_INTERVAL_SECONDS =
      Key.amount(
          "yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds.min",
          3600,
          0,
          "A shorter interval between rolls is raised to this.");
  public static final Key<Integer> MAX_ROLLED_ARCHIVES =
      Key.count(
          "yarn.nodemanager.log-aggregation.num-log-files-per-app",
          30,
          1,
          "How many files each node keeps in the cluster's folder for an application whose logs"
              + " roll. The oldest go first.");
  public static final Key<Long> LOCAL_RETENTION_SECONDS =
      Key.amount(
          "yarn.nodemanager.log.retain-seconds",
          Duration.ofHours(3).toSeconds(),
          0,
          "Without aggregation, how long a finished application's logs stay on the node.");

  public static final Key<Long> MAX_KEPT_MB =
      Key.amount(
          "weft.nodemanager.log.max-kept-mb",
          -1,
          -1,
          "The most that finished applications' logs may hold on a node, in MiB, while they cannot be"
              + " aggregated. -1 is a quarter of its log disks.");

  public static final Key<Duration> SWEEP_INTERVAL =
      Key.millis(
          "weft.nodemanager.log.sweep-interval-ms",
          5_000,
          "How often the node moves or removes finished applications' logs.");

  private LogKeys() {}
}
