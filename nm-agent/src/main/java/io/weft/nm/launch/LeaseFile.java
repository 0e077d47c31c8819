package io.weft.nm.launch;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.weft.common.loop.Clock;
import io.weft.nm.system.KernelFiles;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Tells the parents of leased containers when the node's lease ends. The file holds the boot's id,
 * and a time in hundredths of a second on the clock of /proc/uptime, which a shell can read.
 */
final class LeaseFile {
  private static final Path UPTIME = Path.of("/proc/uptime");
  private static final long MS_PER_TICK = 10;
  private static final long NONE = Long.MIN_VALUE;

  private final Path file;
  private final AtomicLong untilMs = new AtomicLong(NONE);
  private long writtenUntilMs = NONE;

  LeaseFile(Path file) {
    this.file = file;
  }

  /** Does not block, and has no effect before {@link #flush}. */
  void renew(long monotonicMs) {
    untilMs.set(monotonicMs);
  }

  /** In place and at one length, so that a full disk does not end the lease. */
  synchronized void flush() throws IOException {
    long latestMs = untilMs.get();
    if (latestMs != writtenUntilMs) {
      String uptime = Files.readString(UPTIME);
      long nowTicks =
          new BigDecimal(uptime.substring(0, uptime.indexOf(' '))).movePointRight(2).longValue();
      long endTicks = nowTicks + (latestMs - Clock.SYSTEM.monotonicMs()) / MS_PER_TICK;
      Files.writeString(
          file,
          String.format(Locale.ROOT, "%s %20d\n", KernelFiles.BOOT_ID, endTicks),
          CREATE,
          WRITE);
      writtenUntilMs = latestMs;
    }
  }

  /** Up to date. Empty if no ResourceManager has ever given the node a lease. */
  Optional<Path> current() throws IOException {
    flush();
    return Optional.of(file).filter(Files::exists);
  }
}
