package io.weft.rm.scheduler.capacity;

import io.weft.common.config.Key;
import io.weft.rm.scheduler.policy.Parsers;
import java.time.Duration;

/** The Capacity policy's settings in yarn-site.xml. See also docs/reference/queue-files.md. */
public final class CapacityKeys {
  public static final Key<Boolean> PREEMPTION =
      Key.flag(
          "yarn.resourcemanager.scheduler.monitor.enable",
          false,
          "Under the Capacity policy, whether a queue below its guarantee may preempt.");
  public static final Key<Duration> PREEMPTION_INTERVAL =
      Key.millis(
          "yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval",
          3_000,
          "Milliseconds between looks for starved queues.");
  public static final Key<Long> PREEMPTION_GRACE =
      Key.amount(
          "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill",
          15_000,
          0,
          "Milliseconds from a container's warning to its preemption.");

  private static final String WITHIN_QUEUE =
      "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.";

  public static final Key<Boolean> INTRA_QUEUE_PREEMPTION =
      Key.flag(
          WITHIN_QUEUE + "enabled",
          false,
          "Where preemption is on, whether it also upholds user limits and priorities within a queue.");

  public static final Key<Double> INTRA_QUEUE_LEAST_USE =
      Key.of(
          WITHIN_QUEUE + "minimum-threshold",
          "0.5",
          Parsers::nonNegative,
          "Nothing is preempted within a queue that holds less than this fraction of its guarantee.");

  public static final Key<Double> INTRA_QUEUE_MOST_AT_ONCE =
      Key.of(
          WITHIN_QUEUE + "max-allowable-limit",
          "0.2",
          Parsers::nonNegative,
          "The fraction of a queue's guarantee that is preempted within it at a time.");

  public static final Key<Boolean> INTRA_QUEUE_PRIORITY_FIRST =
      Key.of(
          WITHIN_QUEUE + "preemption-order-policy",
          "userlimit_first",
          CapacityKeys::isPriorityFirst,
          "With userlimit_first, preemption within a queue takes no user below their limit. With"
              + " priority_first, an application of a higher priority may.");

  private CapacityKeys() {}

  private static boolean isPriorityFirst(String order) {
    if (!order.matches("(?i)(userlimit|priority)_first")) {
      throw new IllegalArgumentException("userlimit_first or priority_first");
    }
    return order.equalsIgnoreCase("priority_first");
  }
}
