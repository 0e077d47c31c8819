package io.weft.cli.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.weft.cli.output.JsonOption;
import io.weft.common.errors.WeftException;
import io.weft.common.security.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where new credentials go. Only their maker can read the files. */
final class DestinationOptions {
  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "The folder for the files (default: the current one).")
  private @Nullable Path folder;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "For one name: the file, or - for stdout.")
  private @Nullable Path output;

  boolean isGiven() {
    return folder != null || output != null;
  }

  /**
   * Writes none if any exists.
   *
   * @param texts by the names that their files get by default
   * @param nextStep what to do with them
   */
  void deliver(Map<String, String> texts, String nextStep, JsonOption format) {
    if (output != null && (texts.size() > 1 || folder != null)) {
      throw WeftException.invalidRequest("--output is for one name. For several, use --dir alone.");
    }
    if (output != null && output.toString().equals("-")) {
      String text = texts.values().iterator().next();
      format.print(text::stripTrailing, () -> Map.of("credentials", text));
      return;
    }
    List<Path> files = texts.keySet().stream().map(this::file).toList();
    files.forEach(DestinationOptions::requireAbsent);
    texts.forEach((name, text) -> create(file(name), text));
    format.print(
        () ->
            files.stream().map(file -> "Wrote " + file + "\n").collect(Collectors.joining())
                + nextStep,
        () -> Map.of("files", Lists.transform(files, Path::toString)));
  }

  static void create(Path file, String text) {
    requireAbsent(file);
    try {
      PrivateFiles.createFolders(file.toAbsolutePath().resolveSibling(""));
      if (!PrivateFiles.createOnce(file, text.getBytes(UTF_8))) {
        requireAbsent(file);
      }
    } catch (IOException e) {
      throw WeftException.invalidRequest("Cannot write " + file + " (" + e + ").");
    }
  }

  private Path file(String name) {
    if (output != null) {
      return output;
    }
    return folder == null ? Path.of(name) : folder.resolve(name);
  }

  private static void requireAbsent(Path file) {
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      throw WeftException.invalidRequest(file + " exists. Remove it, or name another file.");
    }
  }
}
