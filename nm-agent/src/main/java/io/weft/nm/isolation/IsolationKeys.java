package io.weft.nm.isolation;

import com.google.common.primitives.Doubles;
import io.weft.common.config.Key;
import java.util.Optional;
import java.util.function.Function;

/** How a node holds containers to their resources. */
public final class IsolationKeys {
  public static final Key<Boolean> USE_CGROUPS =
      Key.flag(
          "weft.nodemanager.cgroups.enabled",
          true,
          "Whether to use cgroups where they are available. Without them, memory is checked at"
              + " intervals and CPU, process and disk I/O limits are not enforced.");

  public static final Key<Optional<String>> CGROUP_ROOT =
      Key.optional(
          "weft.nodemanager.cgroup-root",
          "the NodeManager's own cgroup",
          Function.identity(),
          "The cgroup below which containers are kept, as /proc/self/cgroup would name it.");

  public static final Key<Boolean> CAP_CPU =
      Key.flag(
          "yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage",
          false,
          "Whether a container is held to its vcores' share of the processors even while they idle.");

  public static final Key<Long> CPU_PERCENTAGE =
      Key.of(
          "yarn.nodemanager.resource.percentage-physical-cpu-limit",
          "100",
          Key.between(1, 100),
          "How much of the machine's processor time all containers together may use.");

  public static final Key<Integer> MAX_PROCESSES =
      Key.count(
          "weft.nodemanager.container.max-processes",
          8192,
          1,
          "The most processes and threads that one container may have.");

  public static final Key<Boolean> CHECK_VIRTUAL_MEMORY =
      Key.flag(
          "yarn.nodemanager.vmem-check-enabled",
          false,
          "Whether to kill containers for the size of their address space. Healthy JVMs map far"
              + " more than they use.");

  public static final Key<Double> VIRTUAL_MEMORY_RATIO =
      Key.of(
          "yarn.nodemanager.vmem-pmem-ratio",
          "2.1",
          IsolationKeys::parseRatio,
          "With that check on, how many times its memory a container may map.");

  public static final Key<Optional<String>> NETWORK_INTERFACE =
      Key.optional(
          "yarn.nodemanager.resource.network.interface",
          "none",
          IsolationKeys::parseInterface,
          "The interface on which containers' outgoing traffic is measured and limited.");

  private IsolationKeys() {}

  private static double parseRatio(String text) {
    Double ratio = Doubles.tryParse(text);
    if (ratio == null || !(ratio >= 1)) {
      throw new IllegalArgumentException("a number of at least 1");
    }
    return ratio;
  }

  private static String parseInterface(String text) {
    if (!text.matches("\\w[\\w.-]{0,14}")) {
      throw new IllegalArgumentException("the name of a network interface");
    }
    return text;
  }
}
