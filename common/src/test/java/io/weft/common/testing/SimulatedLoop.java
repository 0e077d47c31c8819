package io.weft.common.testing;

import io.weft.common.loop.Clock;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;

/**
 * An event loop with no thread. Time moves only when the test runs it, straight to the next event.
 */
public final class SimulatedLoop implements EventLoop, Clock {
  private static final long WALL_CLOCK_AT_START_MS = 1_700_000_000_000L;

  private record Pending(long dueMs, long order, Runnable event) {}

  private final PriorityQueue<Pending> pending =
      new PriorityQueue<>(
          Comparator.comparingLong(Pending::dueMs).thenComparingLong(Pending::order));
  private Runnable invariant = () -> {};
  private long nowMs;
  private long queued;

  /** Runs the check after every event from now on. */
  public void checkAfterEveryEvent(Runnable check) {
    invariant = check;
  }

  @Override
  public void admit(Runnable event) {
    execute(event);
  }

  @Override
  public void execute(Runnable event) {
    after(Duration.ZERO, event);
  }

  @Override
  public Timer after(Duration delay, Runnable event) {
    Pending entry = new Pending(nowMs + Math.max(0, delay.toMillis()), queued++, event);
    pending.add(entry);
    return () -> pending.remove(entry);
  }

  @Override
  public Clock clock() {
    return this;
  }

  @Override
  public long wallMs() {
    return WALL_CLOCK_AT_START_MS + nowMs;
  }

  @Override
  public long monotonicMs() {
    return nowMs;
  }

  /** Runs what is due without moving time. */
  public void settle() {
    advance(Duration.ZERO);
  }

  public void advance(Duration duration) {
    long endMs = nowMs + duration.toMillis();
    while (isDueBy(endMs)) {
      runNext();
    }
    nowMs = endMs;
  }

  /** Fails unless the condition comes true within so much simulated time. */
  public void runUntil(BooleanSupplier condition, Duration limit) {
    long endMs = nowMs + limit.toMillis();
    while (!condition.getAsBoolean()) {
      if (!isDueBy(endMs)) {
        throw new AssertionError("The condition did not come true within a simulated " + limit);
      }
      runNext();
    }
  }

  private boolean isDueBy(long timeMs) {
    return !pending.isEmpty() && pending.peek().dueMs() <= timeMs;
  }

  private void runNext() {
    Pending next = pending.remove();
    nowMs = next.dueMs();
    next.event().run();
    invariant.run();
  }
}
