package io.weft.common.loop;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that carry their purpose in their name, and never keep a process alive. */
public final class DaemonThreads {
  private static final Thread.UncaughtExceptionHandler HANDLER = ThreadFailures::handle;
  private static final int MAX_WAITING = 10_000;
  private static final long IDLE_SECONDS = 60;

  private DaemonThreads() {}

  public static ThreadFactory named(String purpose) {
    AtomicInteger count = new AtomicInteger();
    return work -> {
      Thread thread = new Thread(work, "weft " + purpose + " " + count.incrementAndGet());
      thread.setDaemon(true);
      thread.setUncaughtExceptionHandler(HANDLER);
      // Otherwise a thread first needed during a task would keep that task's classes alive.
      thread.setContextClassLoader(DaemonThreads.class.getClassLoader());
      return thread;
    };
  }

  /**
   * For slow work that must stay off the event loop. Its threads exist only while there is work.
   */
  public static ExecutorService boundedPool(String purpose, int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(MAX_WAITING),
            named(purpose),
            (work, full) -> {
              throw new WeftException(
                  ErrorCode.OVERLOADED, "Too many " + purpose + " are waiting. Try again shortly.");
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
