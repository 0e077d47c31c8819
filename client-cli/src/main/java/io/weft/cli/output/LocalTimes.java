package io.weft.cli.output;

import io.weft.common.web.DisplayFormats;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Moments in this machine's zone. Zero stands for one that has not come. */
public final class LocalTimes {
  private LocalTimes() {}

  /** Empty for zero. */
  public static String readable(long atMs) {
    return atMs == 0 ? "" : as("yyyy-MM-dd HH:mm:ss", atMs);
  }

  /** As most of YARN's commands print it. */
  public static String yarn(long atMs) {
    return atMs == 0 ? "N/A" : DisplayFormats.yarnTime(atMs);
  }

  public static String as(String pattern, long atMs) {
    return DateTimeFormatter.ofPattern(pattern, Locale.US)
        .format(Instant.ofEpochMilli(atMs).atZone(ZoneId.systemDefault()));
  }

  /** How long something took, or has taken so far. Empty if it has not begun. */
  public static String elapsed(long fromMs, long untilMs) {
    return fromMs == 0
        ? ""
        : DisplayFormats.duration((untilMs == 0 ? System.currentTimeMillis() : untilMs) - fromMs);
  }
}
