package io.weft.cli.frame;

import io.weft.common.errors.WeftException;
import io.weft.common.text.InvisibleCharacters;
import java.util.List;

/** What all commands' arguments have in common. */
public final class CommonArguments {
  /** Where an option's list of names is split. */
  public static final String BETWEEN_NAMES = "[\\s,;]+";

  /** Likewise for names that may have spaces. */
  public static final String BETWEEN_SPACED_NAMES = "\\s*[,;]\\s*";

  private CommonArguments() {}

  /**
   * Names those that hold more than meets the eye, as they do when copied from a page or read from
   * a script that was saved on Windows. They are left as they are, since that may be meant.
   */
  public static List<String> warnings(List<String> arguments) {
    return arguments.stream()
        .takeWhile(argument -> !argument.equals("--"))
        .filter(argument -> InvisibleCharacters.isIn(argument) || argument.endsWith("\r"))
        .map(
            argument -> "the argument '" + withoutValue(argument) + "' has an invisible character.")
        .toList();
  }

  /** The value in KEY=VALUE may be a password, so only its invisible characters are shown. */
  private static String withoutValue(String argument) {
    int value = argument.indexOf('=') + 1;
    return InvisibleCharacters.shown(
        value == 0
            ? argument
            : argument.substring(0, value)
                + argument.substring(value).replaceAll("[^\\p{Cf}\\p{Z}\\r]+", "..."));
  }

  /** The JVM puts this character in place of bytes that it cannot decode. */
  public static void requireText(String word) {
    if (word.indexOf('\ufffd') >= 0) {
      throw WeftException.invalidRequest(
          "'"
              + word
              + "' is not text in this locale's encoding, so it would not arrive as typed. Pass it in a file.");
    }
  }
}
