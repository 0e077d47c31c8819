package io.weft.nm.services;

import java.io.IOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Finds ports for containers that have yet to start. They are handed out in turn, from below the
 * range that Linux takes its own from, so that one is still free when its container gets to it.
 */
final class FreePorts {
  private static final int FIRST = 20_000;
  private static final int COUNT = 10_000;

  /** Nodes that share a machine begin far apart. */
  private int next = ThreadLocalRandom.current().nextInt(COUNT);

  /** Blocks. */
  synchronized int next() throws IOException {
    for (int tried = 0; tried < COUNT; tried++) {
      next = (next + 1) % COUNT;
      try (ServerSocket probe = new ServerSocket(FIRST + next)) {
        return probe.getLocalPort();
      } catch (BindException taken) {
        // The next may be free.
      }
    }
    throw new IOException("Every port from %d to %d is taken.".formatted(FIRST, FIRST + COUNT - 1));
  }
}
