package io.weft.common.ids;

import io.weft.common.errors.WeftException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The printed form that all ids share. */
final class IdText {
  private IdText() {}

  static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }

  static Matcher match(Pattern pattern, String text, String kind, String example) {
    Matcher matcher = pattern.matcher(text.strip());
    if (!matcher.matches()) {
      throw WeftException.invalidRequest(
          "'" + text + "' is not " + kind + ". One looks like " + example + ".");
    }
    return matcher;
  }
}
