package io.weft.common.launch;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads variables in the form of Hadoop's settings: {@code A=1,B=2}. */
public final class VariableList {
  /** A value runs to the comma before the next name, so it may hold commas itself. */
  private static final Pattern VARIABLE =
      Pattern.compile("(?:^|,)\\s*([A-Za-z_]\\w*)=(.*?)\\s*(?=,\\s*[A-Za-z_]\\w*=|,?$)");

  private VariableList() {}

  /** In the order of the text. */
  public static Map<String, String> parse(String text) {
    Map<String, String> variables = new LinkedHashMap<>();
    Matcher listed = VARIABLE.matcher(text);
    while (listed.find()) {
      variables.put(listed.group(1), listed.group(2));
    }
    return variables;
  }
}
