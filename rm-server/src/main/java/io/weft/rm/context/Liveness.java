package io.weft.rm.context;

import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import java.time.Duration;

/** Notices when a peer has been silent for too long. Hearing from it costs no work on timers. */
public final class Liveness {
  private final EventLoop loop;
  private final Duration limit;
  private final Runnable onExpiry;
  private Timer timer = Timer.NONE;
  private long heardAtMs;

  public Liveness(EventLoop loop, Duration limit, Runnable onExpiry) {
    this.loop = loop;
    this.limit = limit;
    this.onExpiry = onExpiry;
  }

  public void start() {
    stop();
    heard();
    timer = loop.after(limit, this::check);
  }

  public void heard() {
    heardAtMs = loop.clock().monotonicMs();
  }

  public void stop() {
    timer.cancel();
  }

  private void check() {
    long leftMs = limit.toMillis() - (loop.clock().monotonicMs() - heardAtMs);
    if (leftMs > 0) {
      timer = loop.after(Duration.ofMillis(leftMs), this::check);
    } else {
      onExpiry.run();
    }
  }
}
