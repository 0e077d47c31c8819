package io.weft.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads a job's text output, which must have been committed. */
public final class JobOutput {
  private JobOutput() {}

  public static List<Path> parts(Path folder) {
    assertThat(folder.resolve("_SUCCESS")).exists();
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("part-"))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The lines of all parts, in order. */
  public static List<String> lines(Path folder) {
    List<String> lines = new ArrayList<>();
    try {
      for (Path part : parts(folder)) {
        lines.addAll(Files.readAllLines(part));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return lines;
  }
}
