package io.weft.rm.term;

import com.google.common.collect.Comparators;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.resources.Sizes;
import io.weft.common.security.TokenLifetimes;
import io.weft.rm.scheduler.AdmissionLimits;
import java.time.Duration;

/** The values of {@link ResourceManagerKeys}. */
public record ResourceManagerLimits(
    int maxAttempts,
    Duration masterExpiry,
    Duration masterGrace,
    Duration masterBackoff,
    Duration nodeExpiry,
    Duration nodeSuspicion,
    Duration nodeHeartbeat,
    Duration drain,
    Duration grantExpiry,
    AdmissionLimits admission,
    int maxFinishedApplications,
    long maxSummaryBytes,
    Duration delegationRenewal,
    Duration delegationLife,
    Duration keyInterval,
    Duration keyOverlap) {
  private static final long LONGEST_MASTER_HEARTBEAT_MS = 1000;
  private static final int HEARTBEATS_PER_EXPIRY = 4;
  private static final int HEARTBEATS_PER_SUSPICION = 3;

  public ResourceManagerLimits {
    if (nodeExpiry.compareTo(nodeHeartbeat) <= 0) {
      throw WeftException.invalidConfiguration(
          "%s is %d, but must be above %s, which is %d, or every node would be lost."
              .formatted(
                  ResourceManagerKeys.NODE_EXPIRY.name(),
                  nodeExpiry.toMillis(),
                  ResourceManagerKeys.NODE_HEARTBEAT.name(),
                  nodeHeartbeat.toMillis()));
    }
  }

  public static ResourceManagerLimits from(Settings settings) {
    // For so long a grant may lie unused, or an ApplicationMaster be out of touch.
    Duration longestWait =
        Comparators.max(
            settings.get(ResourceManagerKeys.MASTER_EXPIRY),
            settings.get(ResourceManagerKeys.GRANT_EXPIRY));
    return new ResourceManagerLimits(
        settings.get(ResourceManagerKeys.MAX_ATTEMPTS),
        settings.get(ResourceManagerKeys.MASTER_EXPIRY),
        settings.get(ResourceManagerKeys.MASTER_GRACE),
        Duration.ofMillis(settings.get(ResourceManagerKeys.MASTER_BACKOFF_MS)),
        settings.get(ResourceManagerKeys.NODE_EXPIRY),
        Comparators.max(
            settings.get(ResourceManagerKeys.NODE_SUSPICION),
            settings
                .get(ResourceManagerKeys.NODE_HEARTBEAT)
                .multipliedBy(HEARTBEATS_PER_SUSPICION)),
        settings.get(ResourceManagerKeys.NODE_HEARTBEAT),
        Duration.ofSeconds(settings.get(ResourceManagerKeys.DRAIN_SECONDS)),
        settings.get(ResourceManagerKeys.GRANT_EXPIRY),
        AdmissionLimits.from(settings),
        settings.get(ResourceManagerKeys.MAX_FINISHED_APPLICATIONS),
        settings.get(ResourceManagerKeys.MAX_SUMMARIES_MB) * Sizes.MEBIBYTE,
        settings.get(ResourceManagerKeys.DELEGATION_RENEWAL),
        Comparators.min(
            settings.get(ResourceManagerKeys.DELEGATION_LIFE), TokenLifetimes.LONGEST_LIFE),
        Duration.ofSeconds(settings.get(ResourceManagerKeys.KEY_INTERVAL_SECONDS)),
        settings
            .get(ResourceManagerKeys.KEY_OVERLAP)
            .orElse(longestWait.plus(longestWait.dividedBy(2))));
  }

  public long masterHeartbeatMs() {
    long share = Math.max(1, masterExpiry.toMillis() / HEARTBEATS_PER_EXPIRY);
    return Math.min(LONGEST_MASTER_HEARTBEAT_MS, share);
  }
}
