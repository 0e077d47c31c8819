package io.weft.rm.scheduler;

import io.weft.common.config.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Configurations from a few words of text. */
final class Configurations {
  static final String CAPACITY_PREEMPTION = " yarn.resourcemanager.scheduler.monitor.enable=true ";
  static final String MONITOR = " yarn.resourcemanager.monitor.capacity.preemption.";
  static final String WITHIN_QUEUES = MONITOR + "intra-queue-preemption.enabled=true ";
  static final String PRIORITY_FIRST =
      MONITOR + "intra-queue-preemption.preemption-order-policy=priority_first ";
  static final String FAIR_PREEMPTION = " yarn.scheduler.fair.preemption=true ";

  private Configurations() {}

  /**
   * Reads key=value words. A key that starts with neither yarn nor weft is the Capacity policy's,
   * and a tilde in a value stands for a space.
   */
  static Settings settings(String words) {
    Map<String, String> values = new HashMap<>();
    for (String word : words.strip().split("\\s+", -1)) {
      if (!word.isEmpty()) {
        String[] pair = word.split("=", 2);
        String prefix = word.matches("(yarn|weft)\\..*") ? "" : "yarn.scheduler.capacity.";
        values.put(prefix + pair[0], pair[1].replace('~', ' '));
      }
    }
    return Settings.of(values);
  }

  static SchedulerConfiguration capacity(String words) {
    return SchedulerConfiguration.load(settings(words), List.of());
  }

  static SchedulerConfiguration fifo() {
    return capacity("yarn.resourcemanager.scheduler.class=fifo");
  }

  static SchedulerConfiguration fair(String allocations) {
    return fair(allocations, "");
  }

  static SchedulerConfiguration fair(String allocations, String words) {
    try {
      Path file = Files.createTempFile("fair-scheduler", ".xml");
      try {
        Files.writeString(file, "<allocations>" + allocations + "</allocations>");
        Map<String, String> fair =
            Map.of(
                SchedulerKeys.POLICY.name(),
                "fair",
                "yarn.scheduler.fair.allocation.file",
                file.toString());
        return SchedulerConfiguration.load(settings(words).with(fair), List.of());
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
