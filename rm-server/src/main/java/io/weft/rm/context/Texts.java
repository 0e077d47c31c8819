package io.weft.rm.context;

import io.weft.common.errors.WeftException;
import java.math.BigDecimal;
import java.time.Duration;

/** Keeps the text that the ResourceManager holds for others within bounds. */
public final class Texts {
  private static final String GAP = "\n[...]\n";

  private Texts() {}

  /** Keeps the start, which says what failed, and the end, where the root cause tends to be. */
  public static String shortened(String text, int maxChars) {
    if (text.length() <= maxChars) {
      return text;
    }
    int half = (maxChars - GAP.length()) / 2;
    return text.substring(0, half) + GAP + text.substring(text.length() - half);
  }

  public static String requireAtMost(int maxChars, String what, String text) {
    if (text.length() > maxChars) {
      throw WeftException.invalidRequest(
          "%s has %d characters, and the limit is %d.".formatted(what, text.length(), maxChars));
    }
    return text;
  }

  /** Such as "1.5 s". */
  public static String seconds(Duration duration) {
    return BigDecimal.valueOf(duration.toMillis(), 3).stripTrailingZeros().toPlainString() + " s";
  }
}
