package io.weft.common.loop;

import io.weft.common.errors.WeftException;
import io.weft.common.metrics.LatencyHistogram;
import io.weft.proto.ErrorCode;
import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The event loop of a running process: one daemon thread and the system's clock. */
public final class ThreadEventLoop implements EventLoop, AutoCloseable {
  private final String name;
  private final int capacity;
  private final Consumer<Throwable> onFault;
  private final AtomicInteger admitted = new AtomicInteger();
  private final LatencyHistogram lag = new LatencyHistogram();
  private final ScheduledThreadPoolExecutor thread;

  /**
   * @param capacity how many admitted events may wait
   * @param onFault told of an exception that escapes an event. The state may be half changed by
   *     then, so the owner should stop.
   */
  public ThreadEventLoop(String name, int capacity, Consumer<Throwable> onFault) {
    this.name = name;
    this.capacity = capacity;
    this.onFault = onFault;
    this.thread =
        new ScheduledThreadPoolExecutor(
            1, DaemonThreads.named(name), new ThreadPoolExecutor.DiscardPolicy());
    thread.setRemoveOnCancelPolicy(true);
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  @Override
  public void admit(Runnable event) {
    if (thread.isShutdown()) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "The " + name + " is shutting down.");
    }
    if (admitted.incrementAndGet() > capacity) {
      admitted.decrementAndGet();
      throw new WeftException(
          ErrorCode.OVERLOADED,
          "The " + name + " has " + capacity + " requests waiting. Try again shortly.");
    }
    execute(
        () -> {
          admitted.decrementAndGet();
          event.run();
        });
  }

  @Override
  public void execute(Runnable event) {
    long queuedAt = System.nanoTime();
    thread.execute(
        () -> {
          lag.recordNanos(System.nanoTime() - queuedAt);
          runGuarded(event);
        });
  }

  @Override
  public Timer after(Duration delay, Runnable event) {
    ScheduledFuture<?> due =
        thread.schedule(() -> runGuarded(event), delay.toMillis(), TimeUnit.MILLISECONDS);
    return () -> due.cancel(false);
  }

  @Override
  public Clock clock() {
    return Clock.SYSTEM;
  }

  @Override
  public LatencyHistogram lag() {
    return lag;
  }

  /** Events that are already due still run. Timers and later events are dropped. */
  @Override
  public void close() {
    thread.shutdown();
  }

  private void runGuarded(Runnable event) {
    try {
      event.run();
    } catch (RuntimeException | Error fault) {
      onFault.accept(fault);
    }
  }
}
