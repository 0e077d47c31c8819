package io.weft.common.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;

/** Guesses which known name a mistyped one was meant to be. */
public final class Spelling {
  private static final int MOST_SLIPS = 2;

  private Spelling() {}

  /** The first of the closest names, if any is within two slips. Letter case is no slip. */
  public static Optional<String> nearest(String typed, Collection<String> known) {
    String lower = typed.toLowerCase(Locale.ROOT);
    Optional<String> nearest = Optional.empty();
    int fewest = Math.min(MOST_SLIPS, typed.length() / 3) + 1;
    for (String name : known) {
      if (Math.abs(name.length() - typed.length()) < fewest) {
        int slips = distance(lower, name.toLowerCase(Locale.ROOT));
        if (slips < fewest) {
          fewest = slips;
          nearest = Optional.of(name);
        }
      }
    }
    return nearest;
  }

  /** How many characters must be added, dropped or replaced. */
  private static int distance(String from, String to) {
    int[] row = new int[to.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
