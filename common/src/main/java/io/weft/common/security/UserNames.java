package io.weft.common.security;

import io.weft.common.errors.WeftException;
import java.util.regex.Pattern;

/** User names become folder names and command arguments, so only plain ones are accepted. */
public final class UserNames {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.@$-]{0,127}");

  private UserNames() {}

  public static String requirePlain(String name) {
    if (!PLAIN.matcher(name).matches()) {
      throw WeftException.invalidRequest(
          "'"
              + name
              + "' is not a usable user name. Use up to 128 letters, digits and _ . @ $ -,"
              + " starting with a letter, a digit or _.");
    }
    return name;
  }
}
