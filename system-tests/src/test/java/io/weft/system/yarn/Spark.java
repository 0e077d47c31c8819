package io.weft.system.yarn;

import java.io.IOException;
import java.nio.file.Path;

/** A released Spark, fetched by Maven on first use, and the tests' job built against it. */
public final class Spark {
  private static final Path HOME = Installations.HOMES.resolve("spark");

  static final Path JARS = HOME.resolve("jars/*");
  static final Path JOB = HOME.resolve("job.jar");

  private static boolean installed;

  private Spark() {}

  /** The folder that has its "jars" and the "job.jar". */
  public static Path home() throws IOException {
    install();
    return HOME;
  }

  static synchronized void install() throws IOException {
    if (!installed) {
      Path source = Installations.SOURCES.resolve("spark/Remainders.java");
      Installations.buildJob(source, Installations.fetchJars("spark"), JOB);
      installed = true;
    }
  }
}
