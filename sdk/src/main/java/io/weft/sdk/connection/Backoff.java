package io.weft.sdk.connection;

import io.weft.common.loop.Clock;
import java.time.Duration;

/** Paces the retries of one run of failures, and says when it has gone on too long. */
public final class Backoff {
  /**
   * How long a ResourceManager may be away before an ApplicationMaster gives up. It is YARN's
   * default.
   */
  public static final Duration RESOURCE_MANAGER_PATIENCE = Duration.ofMinutes(15);

  /** Enough for a NodeManager to be upgraded on a busy machine. */
  public static final Duration NODE_PATIENCE = Duration.ofMinutes(1);

  private static final long FIRST_PAUSE_MS = 25;
  private static final long LONGEST_PAUSE_MS = 500;

  private final Clock clock;
  private long firstFailureAtMs;
  private long pauseMs;

  public Backoff(Clock clock) {
    this.clock = clock;
  }

  /** Notes a failure, and returns how long to wait before the next try. */
  public Duration failed() {
    if (!isFailing()) {
      firstFailureAtMs = clock.monotonicMs();
    }
    pauseMs = Math.min(LONGEST_PAUSE_MS, Math.max(FIRST_PAUSE_MS, pauseMs * 2));
    return Duration.ofMillis(pauseMs);
  }

  /** The peer lives, and is only not ready, so the time until giving up starts again. */
  public void renewPatience() {
    firstFailureAtMs = clock.monotonicMs();
  }

  public void succeeded() {
    pauseMs = 0;
  }

  public boolean isFailing() {
    return pauseMs != 0;
  }

  public boolean hasFailedFor(Duration patience) {
    return isFailing() && clock.monotonicMs() - firstFailureAtMs >= patience.toMillis();
  }
}
