package io.weft.rm.scheduler.engine;

import io.weft.common.loop.Clock;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeSet;

/** What the engine has to do at set times. They ring at the start of a scheduling pass. */
final class Alarms {
  interface Alarm {
    void cancel();
  }

  static final Alarm NEVER = () -> {};

  private record Entry(long dueMs, long sequence, Runnable action) {}

  private final Clock clock;
  private final NavigableSet<Entry> entries =
      new TreeSet<>(Comparator.comparingLong(Entry::dueMs).thenComparingLong(Entry::sequence));
  private long sequence;

  Alarms(Clock clock) {
    this.clock = clock;
  }

  Alarm after(long delayMs, Runnable action) {
    Entry entry = new Entry(clock.monotonicMs() + delayMs, sequence++, action);
    entries.add(entry);
    return () -> entries.remove(entry);
  }

  void ring() {
    long nowMs = clock.monotonicMs();
    while (!entries.isEmpty() && entries.first().dueMs() <= nowMs) {
      Entry due = entries.first();
      entries.remove(due);
      due.action().run();
    }
  }

  OptionalLong nextInMs() {
    return entries.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(Math.max(0, entries.first().dueMs() - clock.monotonicMs()));
  }

  /** Returns a trigger: however often it is pulled, the action runs once, after the delay. */
  Runnable coalescing(long delayMs, Runnable action) {
    return new Runnable() {
      private boolean armed;

      @Override
      public void run() {
        if (!armed) {
          armed = true;
          after(delayMs, this::fire);
        }
      }

      private void fire() {
        armed = false;
        action.run();
      }
    };
  }
}
