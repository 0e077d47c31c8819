package io.weft.common.loop;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that carry their purpose in their name, and never keep a process alive. */
public final class DaemonThreads {
  private static final Thread.UncaughtExceptionHandler HANDLER = ThreadFailures::handle;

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
}
