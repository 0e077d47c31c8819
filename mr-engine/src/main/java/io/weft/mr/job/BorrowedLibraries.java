package io.weft.mr.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The common libraries that a Hadoop installation puts on every job's class path, and that many
 * jobs therefore use without bringing them. They come after the job's own jars.
 */
public final class BorrowedLibraries {
  private BorrowedLibraries() {}

  /** The jars, and then their folder, which has a configuration for log4j. */
  public static List<Path> jars() throws IOException {
    String installation = System.getProperty("weft.install.dir");
    if (installation == null) {
      return List.of();
    }
    Path folder = Path.of(installation, "lib", "borrowed");
    return Stream.concat(JobClassPath.jarsIn(folder).stream(), Stream.of(folder)).toList();
  }
}
