package io.weft.common.metrics;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Tells whether an event loop still runs events. However many ask, it queues one at a time. */
public final class LoopHealthCheck {
  public static final Duration TIMEOUT = Duration.ofSeconds(5);

  private final Executor loop;
  private CompletableFuture<Boolean> latest = CompletableFuture.completedFuture(true);

  public LoopHealthCheck(Executor loop) {
    this.loop = loop;
  }

  /** Blocks for up to {@link #TIMEOUT}. */
  public boolean responds() {
    return probe()
        .copy()
        .completeOnTimeout(false, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private synchronized CompletableFuture<Boolean> probe() {
    if (latest.isDone()) {
      latest = CompletableFuture.supplyAsync(() -> true, loop);
    }
    return latest;
  }
}
