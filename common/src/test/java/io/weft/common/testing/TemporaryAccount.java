package io.weft.common.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/** A real account of this machine, with no home and no password, that lasts for one test. */
public record TemporaryAccount(String name) implements AutoCloseable {
  public static TemporaryAccount create() throws IOException {
    Prerequisites.requireRoot();
    String name = "weft-test-" + Integer.toHexString(ThreadLocalRandom.current().nextInt());
    run("useradd", "--no-create-home", "--no-log-init", "--user-group", name);
    return new TemporaryAccount(name);
  }

  @Override
  public void close() throws IOException {
    run("userdel", "--force", name);
  }

  private static void run(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command[0] + " failed: " + output);
    }
  }
}
