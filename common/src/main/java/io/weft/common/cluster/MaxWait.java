package io.weft.common.cluster;

import io.weft.common.config.Settings;
import java.time.Duration;
import java.util.Optional;

/**
 * How long a client waits for a ResourceManager that does not answer.
 *
 * @param atFirst for one that has never answered this client, and so may not be there at all
 * @param later for one that has, and so is probably restarting
 */
public record MaxWait(Duration atFirst, Duration later) {
  /**
   * For someone who is watching, and would rather be told at once. The second is YARN's default.
   */
  public static final MaxWait INTERACTIVE =
      new MaxWait(Duration.ofSeconds(2), Duration.ofMinutes(15));

  private static final Duration UNATTENDED = Duration.ofMinutes(1);

  public static MaxWait from(Settings settings, boolean onTerminal) {
    Optional<Duration> chosen =
        settings
            .get(ClusterKeys.MAX_WAIT)
            .map(ms -> Duration.ofMillis(ms < 0 ? Long.MAX_VALUE : ms));
    return new MaxWait(
        onTerminal ? INTERACTIVE.atFirst : chosen.orElse(UNATTENDED),
        chosen.orElse(INTERACTIVE.later));
  }
}
