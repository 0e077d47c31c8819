package io.weft.nm;

import io.weft.common.config.Key;
import io.weft.common.ids.Endpoint;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** Where a node listens, and what it offers. */
public final class NodeKeys {
  /** Followed by a resource's name, this key says how much of it the node offers. */
  public static final String RESOURCE_PREFIX = "yarn.nodemanager.resource-type.";

  public static final Key<Optional<String>> HOST =
      Key.optional(
          "yarn.nodemanager.hostname",
          "the host that its credentials name, else " + Endpoint.LOOPBACK,
          Function.identity(),
          "The name by which peers reach the NodeManager, when its address is not set.");

  public static final Key<Optional<Endpoint>> ADDRESS =
      Key.optional(
          "yarn.nodemanager.address",
          "the host, on a free port",
          Key.endpoint(0),
          "Where the NodeManager listens, which is also its id. With port 0 it picks a free one,"
              + " and keeps that across restarts.");

  public static final Key<Long> MEMORY_MB =
      Key.amount(
          "yarn.nodemanager.resource.memory-mb",
          -1,
          -1,
          "The memory that the node offers to containers, in MiB. With -1, four fifths of the"
              + " machine's, or of the NodeManager's cgroup limit if that is lower.");

  public static final Key<Integer> VCORES =
      Key.count(
          "yarn.nodemanager.resource.cpu-vcores",
          -1,
          -1,
          "The vcores that the node offers. With -1, one for each processor that it may use.");

  public static final Key<Long> GRACE_MS =
      Key.amount(
          "yarn.nodemanager.sleep-delay-before-sigkill.ms",
          2_000,
          0,
          "How long a container that is being stopped has between SIGTERM and SIGKILL.");

  public static final Key<Duration> LONGEST_GRACE =
      Key.millis(
          "weft.nodemanager.max-grace-ms",
          120_000,
          "The longest time between SIGTERM and SIGKILL that a container may ask for, as weft run"
              + " does with --grace. Preemption may have to wait that long for its room.");

  public static final Key<Boolean> RECOVERY =
      Key.flag(
          "yarn.nodemanager.recovery.enabled",
          true,
          "Whether containers run on when their NodeManager gets SIGTERM or fails, and its next"
              + " start adopts them.");

  public static final Key<Duration> INSPECTION_INTERVAL =
      Key.millis(
          "yarn.nodemanager.container-monitor.interval-ms",
          1_000,
          "How often each container's usage is measured, and its logs and disk space checked.");

  public static final Key<Duration> MEMORY_OF_ENDED =
      Key.millis(
          "yarn.nodemanager.duration-to-track-stopped-containers",
          Duration.ofMinutes(15).toMillis(),
          "For how many milliseconds an ApplicationMaster can still ask how a container ended. The"
              + " node also remembers it until its grant has expired.");

  private NodeKeys() {}
}
