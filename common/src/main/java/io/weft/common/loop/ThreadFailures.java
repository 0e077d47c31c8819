package io.weft.common.loop;

import io.weft.common.resources.MemoryShortage;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/**
 * What happens when a throwable ends one of weft's threads. It is always logged. A process of
 * weft's own also ends, because whoever waits for that thread's work would otherwise wait for ever.
 */
public final class ThreadFailures {
  private static final int EXIT_CODE = 1;

  /** Causes can form a ring. */
  private static final int MAX_CAUSES = 32;

  private record Policy(Predicate<Throwable> isFatal, Consumer<Throwable> endProcess) {}

  /** Inside another program, weft has no right to end the process. */
  private static volatile Policy policy = new Policy(failure -> false, failure -> {});

  private ThreadFailures() {}

  /** For a process that is started again if it fails, such as an ApplicationMaster. */
  public static void haltOnAny() {
    policy =
        new Policy(failure -> true, failure -> Runtime.getRuntime().halt(exitCodeFor(failure)));
  }

  public static int exitCodeFor(Throwable failure) {
    return isOutOfMemory(failure) ? MemoryShortage.JVM_EXIT_CODE : EXIT_CODE;
  }

  /** Looks at its causes too. Allocates nothing, since the heap may be full. */
  public static boolean isOutOfMemory(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError) {
        return true;
      }
    }
    return false;
  }

  /**
   * For a command or a daemon, which must clean up as it ends. An exception or a stack overflow
   * ends only the work at hand, or one user's odd request could stop a daemon.
   */
  public static void exitOnError() {
    policy =
        new Policy(
            failure -> failure instanceof Error && !(failure instanceof StackOverflowError),
            // On a new thread, since the clean-up may wait for the one that failed.
            failure -> new Thread(() -> System.exit(EXIT_CODE), "weft failure").start());
  }

  public static void handle(Thread thread, Throwable failure) {
    Policy current = policy;
    boolean isFatal = current.isFatal().test(failure);
    try {
      LoggerFactory.getLogger(ThreadFailures.class)
          .error(
              "The thread '{}' has failed{}",
              thread.getName(),
              isFatal ? ", so the process ends" : "",
              failure);
    } finally {
      if (isFatal) {
        current.endProcess().accept(failure);
      }
    }
  }

  /** For a scheduled executor, which would keep a failure in a future and drop later runs. */
  public static Runnable reported(Runnable work) {
    return () -> {
      try {
        work.run();
      } catch (RuntimeException | Error failure) {
        handle(Thread.currentThread(), failure);
      }
    };
  }
}
