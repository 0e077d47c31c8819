package io.weft.nm.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;

/**
 * The small text files in /proc and /sys. Any of them may be missing on some kernel, or vanish with
 * its process or cgroup, so a file that cannot be read is read as empty.
 */
public final class KernelFiles {
  private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();

  /** One run of the kernel. Process ids, and files that were never synced, do not outlast it. */
  public static final String BOOT_ID = read(Path.of("/proc/sys/kernel/random/boot_id")).strip();

  private KernelFiles() {}

  public static String read(Path file) {
    try (InputStream content = new FileInputStream(file.toFile())) {
      return new String(content.readAllBytes(), ISO_8859_1);
    } catch (IOException absent) {
      return "";
    }
  }

  public static List<String> words(String text) {
    return WORDS.splitToList(text);
  }

  /** Each line, as words. */
  public static List<List<String>> table(Path file) {
    return read(file).lines().map(KernelFiles::words).filter(line -> !line.isEmpty()).toList();
  }

  /** The number that the file starts with. */
  public static Optional<Long> number(Path file) {
    return words(read(file)).stream().findFirst().map(Longs::tryParse);
  }

  /** The number that follows this name at the start of a line; for several, their total. */
  public static Optional<Long> field(Path file, String... names) {
    List<String> wanted = List.of(names);
    return table(file).stream()
        .filter(line -> line.size() > 1 && wanted.contains(line.get(0)))
        .map(line -> Long.valueOf(line.get(1)))
        .reduce(Long::sum);
  }

  public static void write(Path file, Object value) throws IOException {
    try {
      Files.writeString(file, value.toString(), StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw new IOException(
          "cannot write '" + value + "' to " + file + " (" + FailureMessages.reason(e) + ")", e);
    }
  }

  /** For a setting that not every kernel has. */
  public static void writeIfPresent(Path file, Object value) throws IOException {
    if (Files.exists(file)) {
      write(file, value);
    }
  }
}
