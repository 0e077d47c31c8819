package io.weft.nm.system;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Ends processes that are not our children. The kernel gives no notice of their end, so this is the
 * one place that looks again after a pause.
 */
public final class Processes {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(1);
  private static final int MAX_DOUBLINGS = 10;

  /** Lists some set of processes afresh. */
  public interface Lister {
    Set<Long> list() throws IOException;
  }

  private Processes() {}

  /** Oldest first, or a shell could see its child end and carry on before its own signal came. */
  public static void terminate(Set<Long> pids) {
    pids.stream()
        .flatMap(pid -> ProcessStatus.of(pid).stream())
        .sorted(
            Comparator.comparingLong(ProcessStatus::startTicks)
                .thenComparingLong(ProcessStatus::pid))
        .forEach(process -> ProcessHandle.of(process.pid()).ifPresent(ProcessHandle::destroy));
  }

  /** Sends SIGQUIT to the JVMs among them, which then write their stacks to stdout. */
  public static void dumpThreads(Set<Long> pids) throws IOException {
    for (long pid : pids) {
      Optional<String> program = ProcessHandle.of(pid).flatMap(process -> process.info().command());
      if (program.filter(path -> path.endsWith("/java")).isPresent()) {
        new ProcessBuilder("sh", "-c", "kill -QUIT " + pid)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
      }
    }
  }

  /** Returns once none is left, however long the kernel takes over one that is stuck in I/O. */
  public static void killAll(Lister lister) throws IOException {
    Set<Long> pids = lister.list();
    for (int round = 0; !pids.isEmpty(); round++) {
      pids.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
      pause(round);
      pids = lister.list();
    }
  }

  /** For something that another process is about to do. */
  public static void await(BooleanSupplier done) throws InterruptedIOException {
    for (int round = 0; !done.getAsBoolean(); round++) {
      pause(round);
    }
  }

  /** For a step that fails while a killed process is still on its way out. */
  public static void retryWhileBusy(BlockingThreads.Task step) throws IOException {
    for (int round = 0; round <= MAX_DOUBLINGS; round++) {
      try {
        step.run();
        return;
      } catch (IOException busy) {
        pause(round);
      }
    }
    step.run();
  }

  /** Twice as long in each round, from a millisecond up to a second. */
  public static void pause(int round) throws InterruptedIOException {
    LockSupport.parkNanos(FIRST_PAUSE.toNanos() << Math.min(round, MAX_DOUBLINGS));
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the node is shutting down");
    }
  }
}
