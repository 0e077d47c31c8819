package io.weft.cli.output;

import io.weft.common.errors.WeftException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads an option whose values come from a fixed list, in any letter case. */
public final class Choices {
  private Choices() {}

  public static <T> Set<T> parse(String option, List<String> words, Map<String, T> choices) {
    Set<T> chosen = new LinkedHashSet<>();
    for (String word : words) {
      String name = word.strip().toUpperCase(Locale.ROOT);
      T choice = choices.get(name);
      if (name.equals("ALL")) {
        chosen.addAll(choices.values());
      } else if (choice != null) {
        chosen.add(choice);
      } else {
        throw WeftException.invalidRequest(
            "%s takes ALL or any of %s, not '%s'."
                .formatted(option, String.join(", ", choices.keySet()), word));
      }
    }
    return chosen;
  }
}
