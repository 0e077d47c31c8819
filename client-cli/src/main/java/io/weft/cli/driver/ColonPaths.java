package io.weft.cli.driver;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Writes {@code log_16:00.txt} as {@code ./log_16:00.txt} in the options that are known to take
 * paths. Hadoop would take all before the colon for a scheme, and then refuse the path.
 */
final class ColonPaths {
  private static final Set<String> GENERIC = Set.of("-files", "-archives", "-libjars", "-conf");
  private static final Set<String> OF_STREAMING = Set.of("-input", "-output", "-file");
  private static final Pattern MISTAKEN_FOR_URI = Pattern.compile("[^/:#]*:(?!/).*");

  private ColonPaths() {}

  static List<String> in(List<String> arguments, Class<?> driver) {
    boolean streaming = driver.getPackageName().equals("org.apache.hadoop.streaming");
    List<String> result = new ArrayList<>();
    String previous = "";
    for (String argument : arguments) {
      String option = previous.replaceFirst("^--", "-");
      boolean paths = GENERIC.contains(option) || (streaming && OF_STREAMING.contains(option));
      result.add(paths ? relative(argument) : argument);
      previous = argument;
    }
    return result;
  }

  private static String relative(String paths) {
    // A comma in braces belongs to a pattern.
    return Splitter.onPattern(",(?![^{]*})")
        .splitToStream(paths)
        .map(path -> MISTAKEN_FOR_URI.matcher(path).matches() ? "./" + path : path)
        .collect(Collectors.joining(","));
  }
}
