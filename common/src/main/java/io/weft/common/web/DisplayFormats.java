package io.weft.common.web;

import io.weft.common.resources.Sizes;
import io.weft.proto.ResourcesProto;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Figures as pages show them. */
public final class DisplayFormats {
  private DisplayFormats() {}

  /** A moment in this machine's zone, as most of YARN prints it. */
  public static String yarnTime(long atMs) {
    return DateTimeFormatter.ofPattern("EEE MMM dd HH:mm:ss Z yyyy", Locale.US)
        .format(Instant.ofEpochMilli(atMs).atZone(ZoneId.systemDefault()));
  }

  /** Such as "840 ms", "12.5 s", "3 min 20 s" or "2 h 5 min". */
  public static String duration(long ms) {
    Duration time = Duration.ofMillis(Math.max(0, ms));
    if (time.toSeconds() == 0) {
      return time.toMillis() + " ms";
    } else if (time.toMinutes() == 0) {
      return decimal(ms / 1000.0) + " s";
    } else if (time.toHours() == 0) {
      return twoUnits(time.toMinutes(), "min", time.toSecondsPart(), "s");
    } else if (time.toDays() == 0) {
      return twoUnits(time.toHours(), "h", time.toMinutesPart(), "min");
    }
    return twoUnits(time.toDays(), "d", time.toHoursPart(), "h");
  }

  public static String seconds(double seconds) {
    return duration(Math.round(seconds * 1000));
  }

  /** For a {@code time} element, which the browser shows in the viewer's zone. */
  public static String instant(long atMs) {
    return Instant.ofEpochMilli(atMs).toString();
  }

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** Such as "1 node" or "2,048 nodes". */
  public static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** With one decimal, unless that is zero. */
  public static String decimal(double value) {
    String text = String.format(Locale.ROOT, "%,.1f", value);
    return text.endsWith(".0") ? text.substring(0, text.length() - ".0".length()) : text;
  }

  /** Three figures at most, as in "1.25 GiB" or "118 MiB". */
  public static String bytes(long bytes) {
    return Sizes.ofBytes(bytes).replaceFirst("(?<=\\d\\d)\\.\\d+", "");
  }

  public static String resources(ResourcesProto resources) {
    StringBuilder text =
        new StringBuilder(Sizes.ofMebibytes(resources.getMemoryMb()))
            .append(", ")
            .append(count(resources.getVcores(), "vcore"));
    resources.getOthersMap().forEach((name, amount) -> text.append(", " + amount + " " + name));
    return text.toString();
  }

  /** Zero of nothing is zero. */
  public static double fraction(long part, long whole) {
    return whole > 0 ? (double) part / whole : 0;
  }

  public static String percent(double fraction) {
    return Math.round(fraction * 100) + "%";
  }

  /** A position or a width in a drawing, as a share of the whole. */
  public static String extent(double fraction) {
    return Math.round(Math.max(0, Math.min(1, fraction)) * 100_000) / 1000.0 + "%";
  }

  private static String twoUnits(long large, String largeUnit, int small, String smallUnit) {
    return large + " " + largeUnit + (small == 0 ? "" : " " + small + " " + smallUnit);
  }
}
