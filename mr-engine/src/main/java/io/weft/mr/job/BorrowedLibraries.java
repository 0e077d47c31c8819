package io.weft.mr.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The common libraries that a Hadoop installation puts on every job's class path, and that many
 * jobs therefore use without bringing them. They come after the job's own jars.
 */
public final class BorrowedLibraries {
  private BorrowedLibraries() {}

  public static List<Path> jars() throws IOException {
    String installation = System.getProperty("weft.install.dir");
    return installation == null
        ? List.of()
        : JobClassPath.jarsIn(Path.of(installation, "lib", "borrowed"));
  }
}
