package io.weft.system.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The built distribution that the tests run. */
public final class Distribution {
  public static final Path CHECKOUT = Path.of(System.getProperty("weft.checkout"));
  public static final Path ROOT = CHECKOUT.resolve("client-cli/target/dist");
  public static final Path LAUNCHER = ROOT.resolve("bin/weft");

  /** One for all tests, so that no WEFT_HOME of theirs starts building its own. */
  static final String CLASS_ARCHIVE = buildClassArchive();

  private Distribution() {}

  private static String buildClassArchive() {
    if (!Files.exists(ROOT.resolve("lib/classes.list"))) {
      return "";
    }
    try {
      long builtAtMs = Files.getLastModifiedTime(ROOT.resolve("lib/weft.jar")).toMillis();
      Path archive = CHECKOUT.resolve("system-tests/target/class-archives/" + builtAtMs + ".jsa");
      new ProcessBuilder(ROOT.resolve("libexec/build-class-archive").toString(), archive.toString())
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start()
          .onExit()
          .join();
      return archive.toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
