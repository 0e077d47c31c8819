package io.weft.nm.gpus;

import io.weft.common.loop.Clock;
import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How busy the GPUs are. The driver is slow to say, so it is asked in the background, and only on
 * demand.
 */
final class GpuActivity {
  private static final Logger LOG = LoggerFactory.getLogger(GpuActivity.class);
  private static final long INTERVAL_MS = 5000;
  private static final long STALE_AFTER_MS = 30_000;

  private final NvidiaDriver driver;
  private Map<String, Double> busyByUuid = Map.of();
  private long readAtMs = Clock.SYSTEM.monotonicMs() - STALE_AFTER_MS;
  private boolean reading;
  private boolean warned;

  GpuActivity(NvidiaDriver driver) {
    this.driver = driver;
  }

  /** As {@link GpuAllocator#busy}. */
  synchronized OptionalDouble busy(List<Gpu> gpus) {
    List<String> uuids = gpus.stream().flatMap(gpu -> gpu.uuid().stream()).toList();
    if (uuids.isEmpty()) {
      return OptionalDouble.empty();
    }
    long ageMs = Clock.SYSTEM.monotonicMs() - readAtMs;
    if (ageMs >= INTERVAL_MS && !reading) {
      reading = true;
      DaemonThreads.named("GPU activity").newThread(() -> publish(read())).start();
    }
    return ageMs < STALE_AFTER_MS && busyByUuid.keySet().containsAll(uuids)
        ? OptionalDouble.of(
            uuids.stream().mapToDouble(uuid -> busyByUuid.getOrDefault(uuid, 0.0)).sum())
        : OptionalDouble.empty();
  }

  private Map<String, Double> read() {
    try {
      return driver.utilization();
    } catch (IOException e) {
      if (!warned) {
        warned = true;
        LOG.warn("The use of GPUs is not measured while nvidia-smi fails: {}", e.getMessage());
      }
      return Map.of();
    }
  }

  private synchronized void publish(Map<String, Double> latest) {
    busyByUuid = latest;
    readAtMs = Clock.SYSTEM.monotonicMs();
    reading = false;
  }
}
