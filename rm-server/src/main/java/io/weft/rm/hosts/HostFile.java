package io.weft.rm.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.resources.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A text file of words about hosts, where # starts a comment. */
record HostFile(Key<Optional<Path>> key, Path path) {
  private static final long MAX_BYTES = 64 << 20;
  private static final Splitter WORDS =
      Splitter.on(CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'))).omitEmptyStrings();

  /** A relative path starts at the configuration folder. */
  static Optional<HostFile> named(Key<Optional<Path>> key, Settings settings) {
    return settings
        .get(key)
        .map(path -> settings.folder().orElse(Path.of("")).resolve(path).toAbsolutePath())
        .map(path -> new HostFile(key, path));
  }

  /** The words of each line, blank lines too. */
  List<List<String>> lines() {
    try {
      if (Files.size(path) > MAX_BYTES) {
        throw fault("is larger than " + Sizes.ofBytes(MAX_BYTES));
      }
      String text = new String(Files.readAllBytes(path), UTF_8);
      if (text.indexOf('\0') >= 0) {
        throw fault("is not UTF-8 text");
      }
      return text.lines().map(line -> WORDS.splitToList(line.replaceFirst("#.*", ""))).toList();
    } catch (IOException e) {
      throw fault("cannot be read (" + e + ")");
    }
  }

  WeftException fault(String problem) {
    return WeftException.invalidConfiguration(
        "%s, named by %s, %s.".formatted(path, key.name(), problem));
  }
}
