package io.weft.system.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Java itself sends only SIGTERM and SIGKILL. */
public final class Signals {
  private Signals() {}

  public static void send(String name, long pid) {
    try {
      new ProcessBuilder("sh", "-c", "kill -s $0 $1", name, Long.toString(pid))
          .start()
          .onExit()
          .join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
