package io.weft.nm.localization;

import io.weft.common.config.Key;
import java.time.Duration;

/** The cache of fetched files. */
public final class LocalizationKeys {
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

  private LocalizationKeys() {}
}
