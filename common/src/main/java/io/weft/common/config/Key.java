package io.weft.common.config;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.text.InvisibleCharacters;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * The one declaration of a configuration key. Keys are {@code public static final} fields of
 * classes named {@code *Keys}, from which the reference page is generated.
 *
 * @param defaultText the default as the reference shows it
 * @param parser throws {@link IllegalArgumentException} with what it expected, such as "a number"
 */
public record Key<T>(
    String name,
    T defaultValue,
    String defaultText,
    Function<String, T> parser,
    String description) {

  public static <T> Key<T> of(
      String name, String defaultText, Function<String, T> parser, String description) {
    return new Key<>(name, parser.apply(defaultText), defaultText, parser, description);
  }

  /**
   * A key with no fixed default.
   *
   * @param whenUnset what applies then, in words
   */
  public static <T> Key<Optional<T>> optional(
      String name, String whenUnset, Function<String, T> parser, String description) {
    return new Key<>(name, Optional.empty(), whenUnset, parser.andThen(Optional::of), description);
  }

  public static Key<String> text(String name, String defaultValue, String description) {
    return of(name, defaultValue, Function.identity(), description);
  }

  public static Key<Boolean> flag(String name, boolean defaultValue, String description) {
    return of(name, Boolean.toString(defaultValue), Key::parseFlag, description);
  }

  public static Key<Integer> count(String name, int defaultValue, int least, String description) {
    Function<String, Long> parser = between(least, Integer.MAX_VALUE);
    return of(name, Integer.toString(defaultValue), parser.andThen(Long::intValue), description);
  }

  public static Key<Long> amount(String name, long defaultValue, long least, String description) {
    return of(name, Long.toString(defaultValue), between(least, Long.MAX_VALUE), description);
  }

  /** A positive number of milliseconds. */
  public static Key<Duration> millis(String name, long defaultMs, String description) {
    Function<String, Long> parser = between(1, Long.MAX_VALUE);
    return of(name, Long.toString(defaultMs), parser.andThen(Duration::ofMillis), description);
  }

  /** Names with commas between them. */
  public static Key<List<String>> list(String name, String defaultText, String description) {
    return of(name, defaultText, Key::parseList, description);
  }

  /** A parser of whole numbers within bounds. */
  public static Function<String, Long> between(long least, long most) {
    return text -> {
      Long number = Longs.tryParse(text);
      if (number == null || number < least) {
        throw new IllegalArgumentException("a whole number of at least " + least);
      }
      if (number > most) {
        throw new IllegalArgumentException("a whole number of at most " + most);
      }
      return number;
    };
  }

  /** A parser of {@code host} or {@code host:port}. */
  public static Function<String, Endpoint> endpoint(int defaultPort) {
    return text -> {
      try {
        return Endpoint.parse(text, defaultPort);
      } catch (WeftException e) {
        throw new IllegalArgumentException("an address as host:port", e);
      }
    };
  }

  /** A parser of names with commas between them. */
  public static List<String> parseList(String text) {
    return parseList(text, "[\\s;]");
  }

  /** Likewise for names that may have spaces, as those of groups do. */
  public static List<String> parseSpacedNames(String text) {
    return parseList(text, "[\\v;]");
  }

  /** Likewise for folders, whose names may have nearly anything but the start of another path. */
  public static List<String> parseFolders(String text) {
    return parseList(text, "\\v|[\\s;](/|file:)|/.*:/");
  }

  /** The items that are not empty, without blanks around them. It refuses nothing. */
  public static List<String> splitAtCommas(String text) {
    return Arrays.stream(text.split(","))
        .map(InvisibleCharacters::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /** The first of the known names that are closest to a mistyped one, if within two edits. */
  public static Optional<String> nearestName(String typed, Collection<String> known) {
    var distance = new LevenshteinDistance(Math.min(2, typed.length() / 3));
    ToIntFunction<String> edits =
        name -> distance.apply(Ascii.toLowerCase(typed), Ascii.toLowerCase(name));
    return known.stream()
        .filter(name -> edits.applyAsInt(name) >= 0)
        .min(Comparator.comparingInt(edits));
  }

  private static List<String> parseList(String text, String wrongSeparator) {
    List<String> items = splitAtCommas(text);
    for (String item : items) {
      if (Pattern.compile(wrongSeparator).matcher(InvisibleCharacters.asSeen(item)).find()) {
        throw new IllegalArgumentException("a list with commas between its items");
      }
      InvisibleCharacters.requireNone(item);
    }
    return items;
  }

  public static boolean parseFlag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw new IllegalArgumentException("true or false");
    };
  }
}
