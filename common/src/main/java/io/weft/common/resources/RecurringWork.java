package io.weft.common.resources;

import java.util.Locale;
import java.util.regex.Pattern;

/**
 * What the runs of one job have in common: the user, the type, and the name but for its numbers and
 * dates.
 */
public record RecurringWork(String user, String type, String namePattern) {
  private static final Pattern HEXADECIMAL_ID =
      Pattern.compile(
          "(?<![a-z\\d])(?:[a-f\\d]{8}(?:-[a-f\\d]{4}){3}-[a-f\\d]{12}|(?=[a-f]*+\\d)[a-f\\d]{7,}+)"
              + "(?![a-z\\d])");
  private static final Pattern NUMBER_OR_DATE =
      Pattern.compile(
          "\\d++(?:(?:st|nd|rd|th|[ ]?[ap]m)(?![a-z]))?|(?<![a-z])(?:"
              + "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
              + "|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?"
              + "|(?:mon|fri|sun)(?:day)?|tue(?:sday)?|wed(?:nesday)?|thu(?:rsday)?|sat(?:urday)?"
              + ")(?![a-z])");
  private static final Pattern SEVERAL = Pattern.compile("#(?:[-_./:, ]*+#)++");

  /** "Load 2027-01-31" and "load 1 Feb 2027" both have the pattern "load #". */
  public static RecurringWork of(String user, String type, String name) {
    String pattern = name.toLowerCase(Locale.ROOT);
    for (Pattern varying : new Pattern[] {HEXADECIMAL_ID, NUMBER_OR_DATE, SEVERAL}) {
      pattern = varying.matcher(pattern).replaceAll("#");
    }
    return new RecurringWork(user, type, pattern);
  }
}
