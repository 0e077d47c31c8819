package io.weft.rm.scheduler.capacity;

import io.weft.common.config.Settings;
import io.weft.rm.scheduler.policy.Limits;
import io.weft.rm.scheduler.policy.Measure;
import io.weft.rm.scheduler.policy.Parsers;
import io.weft.rm.scheduler.policy.PolicyInput;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.policy.QueueLayout;
import io.weft.rm.scheduler.policy.QueueLayout.PreemptionTiming;
import io.weft.rm.scheduler.policy.QueuePaths;
import io.weft.rm.scheduler.policy.SchedulingPolicy;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Hierarchical queues with guarantees and maximums, as capacity-scheduler.xml describes them. */
public final class CapacityPolicy implements SchedulingPolicy {
  @Override
  public QueueLayout read(PolicyInput input) {
    CapacityFile file = CapacityFile.read(input);
    Measure measure =
        file.get("resource-calculator", CapacityPolicy::parseCalculator).orElse(Measure.MEMORY);
    CapacityQueues queues = new CapacityQueues(file, measure, input);
    QueueDefinition root = queues.root();
    QueueMappings mappings = QueueMappings.read(file, root);

    int runningOfAnyone =
        file.get("user.max-parallel-apps", Parsers::limit).orElse(Limits.UNLIMITED);
    Map<String, Integer> runningByUser = new HashMap<>();
    for (String user : file.namesBetween("user.", ".max-parallel-apps")) {
      file.get("user." + user + ".max-parallel-apps", Parsers::limit)
          .ifPresent(limit -> runningByUser.put(user, limit));
    }
    file.reportUnread();
    if (input.settings().get(CapacityKeys.INTRA_QUEUE_PREEMPTION)
        && !input.settings().get(CapacityKeys.PREEMPTION)) {
      input.warn(
          "%s has no effect unless %s is true."
              .formatted(
                  CapacityKeys.INTRA_QUEUE_PREEMPTION.name(), CapacityKeys.PREEMPTION.name()));
    }
    return new QueueLayout(
        root,
        mappings,
        measure == Measure.DOMINANT,
        queues.usesGroups() || mappings.usesGroups(),
        preemption(input.settings()),
        user -> runningByUser.getOrDefault(user, runningOfAnyone));
  }

  private static Optional<PreemptionTiming> preemption(Settings settings) {
    Duration grace = Duration.ofMillis(settings.get(CapacityKeys.PREEMPTION_GRACE));
    return Optional.of(
            new PreemptionTiming(settings.get(CapacityKeys.PREEMPTION_INTERVAL), grace, 0))
        .filter(timing -> settings.get(CapacityKeys.PREEMPTION));
  }

  private static Measure parseCalculator(String className) {
    return switch (QueuePaths.name(className)) {
      case "DefaultResourceCalculator" -> Measure.MEMORY;
      case "DominantResourceCalculator" -> Measure.DOMINANT;
      default ->
          throw new IllegalArgumentException(
              "YARN's DefaultResourceCalculator or DominantResourceCalculator");
    };
  }
}
