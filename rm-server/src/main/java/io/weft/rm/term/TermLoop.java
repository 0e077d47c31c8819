package io.weft.rm.term;

import io.weft.common.loop.Clock;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The daemon's event loop, as one term's core sees it: once the term is over, nothing runs. It asks
 * before every event, so a leader that wakes from a long pause does not act even once.
 */
public final class TermLoop implements EventLoop {
  private final EventLoop loop;
  private final BooleanSupplier mayLead;

  /** Both belong to the loop. */
  private final Set<TermTimer> timers = new HashSet<>();

  private final Set<Runnable> endings = new LinkedHashSet<>();

  private volatile boolean over;

  /** The term ends the first time that {@code mayLead}, which any thread may ask, says no. */
  public TermLoop(EventLoop loop, BooleanSupplier mayLead) {
    this.loop = loop;
    this.mayLead = mayLead;
  }

  public boolean isOver() {
    if (!over && !mayLead.getAsBoolean()) {
      end();
    }
    return over;
  }

  /** From any thread. */
  public void end() {
    over = true;
    loop.execute(this::wrapUp);
  }

  /** On the loop. Runs the action there when the term ends, and returns what calls that off. */
  public Runnable onEnd(Runnable action) {
    endings.add(action);
    if (over) {
      loop.execute(this::wrapUp);
    }
    return () -> endings.remove(action);
  }

  @Override
  public void admit(Runnable event) {
    loop.admit(() -> run(event));
  }

  @Override
  public void execute(Runnable event) {
    loop.execute(() -> run(event));
  }

  @Override
  public Timer after(Duration delay, Runnable event) {
    return over ? Timer.NONE : new TermTimer(delay, event);
  }

  @Override
  public Clock clock() {
    return loop.clock();
  }

  private void run(Runnable event) {
    if (!isOver()) {
      event.run();
    }
  }

  private void wrapUp() {
    List.copyOf(timers).forEach(TermTimer::cancel);
    List<Runnable> due = List.copyOf(endings);
    endings.clear();
    due.forEach(Runnable::run);
  }

  /** Is cancelled with the term, since it would keep the whole core in memory until it is due. */
  private final class TermTimer implements Timer {
    private final Timer timer;

    TermTimer(Duration delay, Runnable event) {
      timers.add(this);
      timer =
          loop.after(
              delay,
              () -> {
                timers.remove(this);
                run(event);
              });
    }

    @Override
    public void cancel() {
      timers.remove(this);
      timer.cancel();
    }
  }
}
