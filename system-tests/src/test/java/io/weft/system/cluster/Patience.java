package io.weft.system.cluster;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** Waiting, with a limit that only a hang reaches, however busy the machine. */
public final class Patience {
  public static final Duration LIMIT = Duration.ofMinutes(2);

  private Patience() {}

  public static ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .atMost(LIMIT);
  }

  static void until(Callable<Boolean> condition, Supplier<String> evidence) {
    try {
      await().until(condition);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("Gave up waiting. So far:\n" + evidence.get(), e);
    }
  }
}
