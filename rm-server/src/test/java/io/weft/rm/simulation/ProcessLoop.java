package io.weft.rm.simulation;

import io.weft.common.loop.Clock;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.testing.SimulatedLoop;
import java.time.Duration;

/**
 * One process's share of the simulated loop. Once the process has crashed, its events are dropped.
 */
final class ProcessLoop implements EventLoop {
  private final SimulatedLoop time;
  private boolean crashed;

  ProcessLoop(SimulatedLoop time) {
    this.time = time;
  }

  void crash() {
    crashed = true;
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
    return time.after(
        delay,
        () -> {
          if (!crashed) {
            event.run();
          }
        });
  }

  @Override
  public Clock clock() {
    return time;
  }
}
