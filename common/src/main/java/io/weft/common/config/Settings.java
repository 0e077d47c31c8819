package io.weft.common.config;

import com.google.common.collect.Maps;
import io.weft.common.errors.WeftException;
import io.weft.common.text.InvisibleCharacters;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the operator has set, and where. Read it once, at start-up, into typed records. */
public final class Settings {
  public static final Settings NONE = new Settings(null, Map.of());

  private static final String COMMAND_LINE = "-D";

  /** A value as it was written, and the file or flag that gave it. */
  public record Entry(String verbatim, String origin) {
    public String value() {
      return InvisibleCharacters.strip(verbatim);
    }
  }

  private final @Nullable Path folder;
  private final SortedMap<String, Entry> entries;

  Settings(@Nullable Path folder, Map<String, Entry> entries) {
    this.folder = folder;
    this.entries = Collections.unmodifiableSortedMap(new TreeMap<>(entries));
  }

  /** Settings from no file. */
  public static Settings of(Map<String, String> values) {
    return NONE.with(values);
  }

  /** These settings, with values from the command line taking precedence. */
  public Settings with(Map<String, String> overrides) {
    Map<String, Entry> merged = new TreeMap<>(entries);
    overrides.forEach(
        (name, value) ->
            merged.put(InvisibleCharacters.strip(name), new Entry(value, COMMAND_LINE)));
    return new Settings(folder, merged);
  }

  /** These settings, with the queue files of another folder. */
  public Settings inFolder(Path other) {
    return new Settings(other, entries);
  }

  Map<String, String> overrides() {
    return Maps.transformValues(
        Maps.filterValues(entries, entry -> entry.origin().equals(COMMAND_LINE)), Entry::verbatim);
  }

  /** An empty value counts as unset, as it does in Hadoop's own default files. */
  public <T> T get(Key<T> key) {
    Entry entry = entries.get(key.name());
    if (entry == null || entry.value().isEmpty()) {
      return key.defaultValue();
    }
    try {
      return key.parser().apply(entry.value());
    } catch (IllegalArgumentException e) {
      throw WeftException.invalidConfiguration(
          "%s is '%s' (%s), but must be %s."
              .formatted(
                  key.name(),
                  InvisibleCharacters.shown(entry.value()),
                  entry.origin(),
                  e.getMessage()));
    }
  }

  /** With the spaces around it, for an ACL, where a leading one has a meaning. */
  public String verbatim(Key<String> key) {
    Entry entry = entries.get(key.name());
    return entry == null ? key.defaultValue() : entry.verbatim();
  }

  public boolean isSet(Key<?> key) {
    Entry entry = entries.get(key.name());
    return entry != null && !entry.value().isEmpty();
  }

  /** Everything that is set, for families of keys and for handing on to Hadoop's file systems. */
  public SortedMap<String, Entry> entries() {
    return entries;
  }

  /** The configuration folder, where other files such as the queue files are found. */
  public Optional<Path> folder() {
    return Optional.ofNullable(folder);
  }
}
