package io.weft.system.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.system.cluster.Distribution;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The steps in which a released framework is fetched, and a job is built against it. */
final class Installations {
  static final Path SOURCES = Distribution.CHECKOUT.resolve("system-tests/src/test");
  static final Path HOMES = Distribution.CHECKOUT.resolve("system-tests/target");

  private Installations() {}

  /** The folder with the jars that the framework's pom.xml names, fetched if that has changed. */
  @CanIgnoreReturnValue
  static synchronized Path fetchJars(String framework) throws IOException {
    Path pom = SOURCES.resolve(framework).resolve("pom.xml");
    Path home = HOMES.resolve(framework);
    Path fetchedFor = home.resolve("pom.xml");
    if (!Files.exists(fetchedFor) || Files.mismatch(fetchedFor, pom) >= 0) {
      if (Files.exists(home)) {
        MoreFiles.deleteRecursively(home);
      }
      runProgram(
          "mvn",
          "--batch-mode",
          "--quiet",
          "--file=" + pom,
          "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies",
          "-DincludeScope=runtime",
          "-DoutputDirectory=" + home.resolve("jars"));
      Files.copy(pom, fetchedFor);
    }
    return home.resolve("jars");
  }

  /** The folder with those jars of a package on conda-forge whose names match. */
  static synchronized Path fetchFromConda(String release, String jarFolder, String names)
      throws IOException {
    Path home = HOMES.resolve(release.replace('=', '-'));
    Path jars = home.resolve(jarFolder);
    Path fetchedFor = home.resolve("kept");
    if (!Files.exists(fetchedFor) || !Files.readString(fetchedFor).equals(names)) {
      if (Files.exists(home)) {
        MoreFiles.deleteRecursively(home);
      }
      runProgram(
          "micromamba",
          "create",
          "--yes",
          "--quiet",
          "--no-deps",
          "--channel=conda-forge",
          "--prefix=" + home,
          release);
      try (Stream<Path> all = Files.list(jars)) {
        for (Path jar : all.toList()) {
          if (!jar.getFileName().toString().matches(names)) {
            Files.delete(jar);
          }
        }
      }
      Files.writeString(fetchedFor, names);
    }
    return jars;
  }

  /** Compiles the source against all of the jars in a folder. The classes go beside the job. */
  static void buildJob(Path source, Path jarFolder, Path job) throws IOException {
    Path classes = job.resolveSibling("classes");
    try (Stream<Path> jars = Files.list(jarFolder)) {
      String classPath = jars.map(Path::toString).collect(Collectors.joining(":"));
      runTool("javac", "-proc:none", "-cp", classPath, "-d", classes, source);
    }
    runTool("jar", "--create", "--file", job, "-C", classes, ".");
  }

  static void runTool(String tool, Object... arguments) {
    String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, words))
        .as("the exit code of " + tool)
        .isZero();
  }

  private static void runProgram(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
  }
}
