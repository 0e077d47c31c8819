package io.weft.system.cluster;

import io.weft.common.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The machine's JDK 25, for tests that need one. */
public final class NewerJava {
  private static final Path JDKS = Path.of("/usr/lib/jvm");

  private NewerJava() {}

  public static String home() throws IOException {
    Optional<Path> jdk = find();
    Prerequisites.require(jdk.isPresent(), "a JDK 25 in " + JDKS);
    return jdk.get().toString();
  }

  private static Optional<Path> find() throws IOException {
    if (!Files.isDirectory(JDKS)) {
      return Optional.empty();
    }
    try (Stream<Path> jdks = Files.list(JDKS)) {
      return jdks.filter(jdk -> jdk.getFileName().toString().contains("-25-"))
          .filter(jdk -> Files.isExecutable(jdk.resolve("bin/java")))
          .findFirst();
    }
  }
}
