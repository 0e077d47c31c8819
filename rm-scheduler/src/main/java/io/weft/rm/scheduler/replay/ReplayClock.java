package io.weft.rm.scheduler.replay;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.loop.Clock;
import io.weft.common.loop.Timer;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Simulated time, which jumps from one event to the next. */
final class ReplayClock implements Clock {
  static final long NEVER = Long.MAX_VALUE;

  private static final class Event implements Timer, Comparable<Event> {
    private final long atMs;
    private final long sequence;
    private @Nullable Runnable action;

    /** Due at the same time, and added straight after it. */
    private @Nullable Event next;

    Event(long atMs, long sequence, Runnable action) {
      this.atMs = atMs;
      this.sequence = sequence;
      this.action = action;
    }

    @Override
    public void cancel() {
      action = null;
    }

    @Override
    public int compareTo(Event other) {
      return atMs != other.atMs
          ? Long.compare(atMs, other.atMs)
          : Long.compare(sequence, other.sequence);
    }
  }

  private final Queue<Event> events = new PriorityQueue<>();
  private @Nullable Event latest;
  private long nowMs;
  private long sequence;

  ReplayClock(long startMs) {
    this.nowMs = startMs;
  }

  @Override
  public long wallMs() {
    return nowMs;
  }

  @Override
  public long monotonicMs() {
    return nowMs;
  }

  @CanIgnoreReturnValue
  Timer after(long delayMs, Runnable action) {
    Event event = new Event(nowMs + delayMs, sequence++, action);
    // Tasks that start and end together take one place in the queue.
    if (latest != null && latest.atMs == event.atMs) {
      latest.next = event;
    } else {
      events.add(event);
    }
    latest = event;
    return event;
  }

  /** It may have been cancelled. */
  long nextEventAtMs() {
    return events.isEmpty() ? NEVER : events.element().atMs;
  }

  /** Moves to a time that is no later than the next event, and runs those that are then due. */
  void advanceTo(long atMs) {
    nowMs = atMs;
    while (nextEventAtMs() <= atMs) {
      latest = null;
      for (Event event = events.remove(); event != null; event = event.next) {
        if (event.action != null) {
          event.action.run();
        }
      }
    }
  }
}
