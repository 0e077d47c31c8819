package io.weft.rm.scheduler;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.text.TextLimits;
import java.time.Duration;
import java.util.Optional;

/** The cluster's limits on applications that wait or run, whatever the queues allow. */
public record AdmissionLimits(int maxLive, int maxLivePerUser, Optional<Duration> pendingDeadline) {
  public static AdmissionLimits from(Settings settings) {
    return new AdmissionLimits(
        settings.get(SchedulerKeys.MAX_LIVE_APPLICATIONS),
        settings.get(SchedulerKeys.MAX_LIVE_APPLICATIONS_PER_USER),
        settings.get(SchedulerKeys.PENDING_DEADLINE));
  }

  /** Refuses one more application, if the cluster or the user has as many as is allowed. */
  public void requireRoom(int live, String user, int liveOfUser) {
    if (live >= maxLive) {
      throw full("The cluster", live, SchedulerKeys.MAX_LIVE_APPLICATIONS);
    }
    if (liveOfUser >= maxLivePerUser) {
      throw full(user, liveOfUser, SchedulerKeys.MAX_LIVE_APPLICATIONS_PER_USER);
    }
  }

  /** Why an application fails at its pending deadline. */
  public String missedDeadline(String waitingReason) {
    return "It did not start within %s (%s). %s"
        .formatted(
            TextLimits.seconds(pendingDeadline.orElseThrow()),
            SchedulerKeys.PENDING_DEADLINE.name(),
            waitingReason);
  }

  private static WeftException full(String holder, int count, Key<Integer> limit) {
    return WeftException.invalidRequest(
        "%s has %d live applications, which is the limit (%s). Submit once some have ended."
            .formatted(holder, count, limit.name()));
  }
}
