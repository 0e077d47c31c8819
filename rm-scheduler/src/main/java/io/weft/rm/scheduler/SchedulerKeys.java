package io.weft.rm.scheduler;

import io.weft.common.config.Key;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Settings of the scheduling engine, under every policy. */
public final class SchedulerKeys {
  public static final Key<String> POLICY =
      Key.text(
          "yarn.resourcemanager.scheduler.class",
          "capacity",
          "The scheduling policy: capacity, fair, fifo, YARN's class name for one of them, or a"
              + " class in a plug-in jar.");
  public static final Key<Optional<Path>> PLUGIN_FOLDER =
      Key.optional(
          "weft.scheduler.plugin-dir",
          "plugins/ in the configuration folder",
          Path::of,
          "The folder whose jars are searched for a third party's scheduling policy.");
  public static final Key<Integer> MINIMUM_MEMORY =
      Key.count(
          "yarn.scheduler.minimum-allocation-mb",
          128,
          1,
          "The smallest container. Requests are rounded up to a multiple of it.");
  public static final Key<Integer> MINIMUM_VCORES =
      Key.count(
          "yarn.scheduler.minimum-allocation-vcores", 1, 0, "The fewest vcores of a container.");
  public static final Key<Optional<Long>> MAXIMUM_MEMORY =
      Key.optional(
          "yarn.scheduler.maximum-allocation-mb",
          "the largest node's",
          Key.between(1, Integer.MAX_VALUE),
          "The largest container. A request for more is refused.");
  public static final Key<Optional<Long>> MAXIMUM_VCORES =
      Key.optional(
          "yarn.scheduler.maximum-allocation-vcores",
          "the largest node's",
          Key.between(1, Integer.MAX_VALUE),
          "The most vcores of a container. A request for more is refused.");
  public static final Key<Optional<Long>> MEMORY_INCREMENT =
      Key.optional(
          "yarn.scheduler.increment-allocation-mb",
          "the smallest container",
          Key.between(1, Integer.MAX_VALUE),
          "Requests for memory are rounded up to a multiple of this.");
  public static final Key<Integer> VCORES_INCREMENT =
      Key.count(
          "yarn.scheduler.increment-allocation-vcores",
          1,
          1,
          "Requests for vcores are rounded up to a multiple of this.");
  public static final Key<List<String>> RESOURCE_TYPES =
      Key.list(
          "yarn.resource-types",
          "",
          "Countable resources, such as yarn.io/gpu. For each, yarn.resource-types.NAME"
              + ".minimum-allocation, .maximum-allocation and .increment-allocation size requests.");
  public static final Key<Integer> HIGHEST_PRIORITY =
      Key.count(
          "yarn.cluster.max-application-priority",
          Integer.MAX_VALUE,
          0,
          "An application's priority is lowered to this.");
  public static final Key<Long> LOCALITY_WAIT =
      Key.amount(
          "weft.scheduler.locality-wait-ms",
          500,
          0,
          "How long an ask holds out for a preferred host while there is room elsewhere, and then"
              + " as long again for its rack.");
  public static final Key<Duration> REFUSAL_DELAY =
      Key.millis(
          "weft.scheduler.refusal-delay-ms",
          60_000,
          "How long nodes have to come back, after a change or a restart, before waiting asks that"
              + " no remaining node could meet are refused.");

  public static final Key<Optional<Duration>> PENDING_DEADLINE =
      Key.optional(
          "weft.resourcemanager.pending-deadline-ms",
          "none",
          Key.between(1, Integer.MAX_VALUE).andThen(Duration::ofMillis),
          "Fails an application whose first ApplicationMaster has had no container so long after"
              + " submission, and says what it waited for.");

  public static final Key<Integer> MAX_LIVE_APPLICATIONS =
      Key.count(
          "weft.resourcemanager.max-live-applications",
          50_000,
          1,
          "How many applications may wait or run at once, whatever the queues allow.");

  public static final Key<Integer> MAX_LIVE_APPLICATIONS_PER_USER =
      Key.count(
          "weft.resourcemanager.max-live-applications-per-user",
          20_000,
          1,
          "How many of one user's applications may wait or run at once, in all queues together.");

  private SchedulerKeys() {}
}
