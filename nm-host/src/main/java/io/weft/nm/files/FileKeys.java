package io.weft.nm.files;

import io.weft.common.config.Key;
import java.time.Duration;

/** Limits on what a node fetches and caches, and on its use of the cluster's folder. */
public final class FileKeys {
  public static final Key<Long> MAX_UNPACKED_MB =
      Key.amount(
          "weft.nodemanager.localizer.max-unpacked-mb",
          50 << 10,
          1,
          "The most that one archive, folder or image may unpack to, in MiB.");

  public static final Key<Integer> MAX_UNPACKED_FILES =
      Key.count(
          "weft.nodemanager.localizer.max-unpacked-files",
          1_000_000,
          1,
          "The most files and folders that one archive, folder or image may unpack to.");

  public static final Key<Long> CACHE_MB =
      Key.amount(
          "yarn.nodemanager.localizer.cache.target-size-mb",
          10_240,
          0,
          "Above this size in MiB, public and private files that no container uses are evicted,"
              + " least recently used first. Each counts as 1 MiB at least.");

  public static final Key<Duration> STALL_TIMEOUT =
      Key.millis(
          "weft.nodemanager.localizer.stall-timeout-ms",
          300_000,
          "A container fails if the fetch of one of its files makes no progress for this long.");

  public static final Key<Long> MAX_USER_LOGS_MB =
      Key.amount(
          "weft.log-aggregation.max-user-mb",
          100 << 10,
          1,
          "The most that one user's logs may hold in the cluster's folder, in MiB. The oldest go"
              + " first.");

  public static final Key<Long> MAX_TOTAL_LOGS_MB =
      Key.amount(
          "weft.log-aggregation.max-total-mb",
          -1,
          -1,
          "The most that all logs may hold in the cluster's folder, in MiB. Each user has an equal"
              + " part. -1 is a quarter of its file system.");

  public static final Key<Duration> READ_TIMEOUT =
      Key.millis(
          "weft.nodemanager.cluster-dir.read-timeout-ms",
          20_000,
          "How long a node waits for a piece of a log or a history from the cluster's folder.");

  private FileKeys() {}
}
