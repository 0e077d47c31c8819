package io.weft.system.yarn;

import java.io.IOException;
import java.nio.file.Path;

/** A released Spark, fetched by Maven on first use, and the tests' job built against it. */
final class Spark {
  static final Path JARS = Installations.HOMES.resolve("spark/jars/*");
  static final Path JOB = Installations.HOMES.resolve("spark/job.jar");

  private static boolean installed;

  private Spark() {}

  static synchronized void install() throws IOException {
    if (!installed) {
      Path source = Installations.SOURCES.resolve("spark/Remainders.java");
      Installations.buildJob(source, Installations.fetchJars("spark"), JOB);
      installed = true;
    }
  }
}
