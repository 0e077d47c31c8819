package io.weft.rm.scheduler;

import io.weft.rm.scheduler.policy.Quota;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** A random tree of queues, under the Capacity or the Fair policy. */
final class RandomLayout {
  static final String LABEL = "ssd";

  final List<String> leaves = new ArrayList<>();
  final boolean capacity;
  final boolean dominant;
  private final Random random;
  private final boolean limited;
  private final StringBuilder keys = new StringBuilder();

  /** Unless it is limited, only guarantees and maximums hold anyone back. */
  RandomLayout(Random random, boolean limited) {
    this.random = random;
    this.limited = limited;
    this.capacity = random.nextBoolean();
    this.dominant = random.nextBoolean();
    grow("root", 0);
  }

  private void grow(String path, int depth) {
    int children = depth == 0 || (depth < 3 && random.nextInt(3) == 0) ? 2 + random.nextInt(2) : 0;
    if (children == 0) {
      leaves.add(path);
    }
    for (int i = 0; i < children; i++) {
      grow(path + ".q" + i, depth + 1);
    }
  }

  /** Each call gives the same queues new shares and limits. */
  SchedulerConfiguration configuration(boolean preemption) {
    keys.setLength(0);
    if (capacity) {
      capacityKeys("root");
      return Configurations.capacity(
          keys
              + (dominant ? " resource-calculator=DominantResourceCalculator" : "")
              + " yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill=1000"
              + (preemption && random.nextInt(3) > 0 ? Configurations.WITHIN_QUEUES : "")
              + (random.nextBoolean() ? Configurations.PRIORITY_FIRST : "")
              + (preemption ? Configurations.CAPACITY_PREEMPTION : ""));
    }
    return Configurations.fair(
        fairQueue("root")
            + "<defaultMinSharePreemptionTimeout>1</defaultMinSharePreemptionTimeout>"
            + "<defaultFairSharePreemptionTimeout>2</defaultFairSharePreemptionTimeout>"
            + "<defaultFairSharePreemptionThreshold>1</defaultFairSharePreemptionThreshold>"
            + sometimes("<userMaxAppsDefault>2</userMaxAppsDefault>"),
        "yarn.scheduler.fair.waitTimeBeforeKill=1000"
            + " yarn.scheduler.fair.preemption.cluster-utilization-threshold=0"
            + (preemption ? Configurations.FAIR_PREEMPTION : ""));
  }

  private List<String> children(String path) {
    return leaves.stream()
        .filter(leaf -> leaf.startsWith(path + "."))
        .map(leaf -> leaf.substring(path.length() + 1, path.length() + 3))
        .distinct()
        .toList();
  }

  private void capacityKeys(String path) {
    List<String> children = children(path);
    if (children.isEmpty()) {
      set(path, "ordering-policy", random.nextBoolean() ? "fifo" : "fair");
      set(path, "user-limit-factor", limited && random.nextBoolean() ? "1.5" : "-1");
      keys.append(sometimes(" " + path + ".minimum-user-limit-percent=25"));
      keys.append(sometimes(" " + path + ".max-parallel-apps=2"));
      keys.append(sometimes(" " + path + ".maximum-application-resources=40%"));
      return;
    }
    set(path, "queues", String.join(",", children));
    int[] parts = random.ints(children.size(), 1, 5).toArray();
    for (int i = 0; i < parts.length; i++) {
      String child = path + "." + children.get(i);
      String percent = Quota.format(100.0 * parts[i] / Arrays.stream(parts).sum());
      set(child, "capacity", percent);
      set(child, "accessible-node-labels." + LABEL + ".capacity", percent);
      set(child, "maximum-capacity", random.nextInt(3) == 0 ? "80" : "100");
      capacityKeys(child);
    }
  }

  private void set(String path, String property, String value) {
    keys.append(" %s.%s=%s".formatted(path, property, value));
  }

  private String fairQueue(String path) {
    List<String> children = children(path);
    String policy =
        children.isEmpty() && random.nextInt(3) == 0 ? "fifo" : dominant ? "drf" : "fair";
    StringBuilder xml = new StringBuilder();
    xml.append("<queue name='%s'>".formatted(path.substring(path.lastIndexOf('.') + 1)));
    xml.append("<schedulingPolicy>%s</schedulingPolicy>".formatted(policy));
    if (path.contains(".")) {
      xml.append("<weight>%d</weight>".formatted(1 + random.nextInt(4)));
      xml.append(random.nextInt(3) == 0 ? "<maxResources>70%</maxResources>" : "");
      xml.append(path.length() == "root.q0".length() ? "<minResources>20%</minResources>" : "");
      xml.append(sometimes("<maxRunningApps>2</maxRunningApps>"));
    }
    children.forEach(child -> xml.append(fairQueue(path + "." + child)));
    return xml + "</queue>";
  }

  private String sometimes(String limit) {
    return limited && random.nextInt(4) == 0 ? limit : "";
  }
}
