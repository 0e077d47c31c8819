package io.weft.mr.master.simulation;

import io.weft.common.loop.Clock;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.testing.SimulatedLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One process's share of a simulation. While it is paused its events pile up. */
final class ProcessLoop implements EventLoop {
  private final SimulatedLoop world;
  private final List<Runnable> overdue = new ArrayList<>();
  private boolean isPaused;
  private boolean isDead;

  ProcessLoop(SimulatedLoop world) {
    this.world = world;
  }

  void pause() {
    isPaused = true;
  }

  void resume() {
    isPaused = false;
    overdue.forEach(this::execute);
    overdue.clear();
  }

  void kill() {
    isDead = true;
  }

  boolean isDead() {
    return isDead;
  }

  void afterMs(long delayMs, Runnable event) {
    after(Duration.ofMillis(delayMs), event);
  }

  @Override
  public void admit(Runnable event) {
    execute(event);
  }

  @Override
  public void execute(Runnable event) {
    afterMs(0, event);
  }

  @Override
  public Timer after(Duration delay, Runnable event) {
    return world.after(
        delay,
        () -> {
          if (isPaused) {
            overdue.add(event);
          } else if (!isDead) {
            event.run();
          }
        });
  }

  @Override
  public Clock clock() {
    return world;
  }
}
