package io.weft.common.resources;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** Amounts of memory or disk as people read them. */
public final class Sizes {
  public static final long MEBIBYTE = 1 << 20;

  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");

  private Sizes() {}

  /** Such as "512 MiB" or "1.25 GiB". */
  public static String ofBytes(long bytes) {
    return scaled((double) bytes, UNITS.indexOf("B"));
  }

  public static String ofMebibytes(long mebibytes) {
    return scaled((double) mebibytes, UNITS.indexOf("MiB"));
  }

  private static String scaled(double amount, int unit) {
    if (Math.abs(amount) >= 1024 && unit + 1 < UNITS.size()) {
      return scaled(amount / 1024, unit + 1);
    }
    BigDecimal rounded = BigDecimal.valueOf(amount).setScale(2, RoundingMode.HALF_UP);
    return rounded.stripTrailingZeros().toPlainString() + " " + UNITS.get(unit);
  }
}
