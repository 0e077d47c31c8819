package io.weft.mr.worker;

import io.weft.common.resources.Sizes;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;

/**
 * Collects what finished tasks have left in a large heap. The JVM would let that pile up, and the
 * container would seem to need the sum of its tasks rather than the largest.
 */
final class TaskGarbage {
  private static final long LARGE_HEAP_BYTES = 1024 * Sizes.MEBIBYTE;

  /** A task that keeps so much takes far longer than the collection does. */
  private static final long MAX_GROWTH_BYTES = 128 * Sizes.MEBIBYTE;

  /** Only the old generation has a threshold, under every collector. */
  private final List<MemoryPoolMXBean> oldGeneration =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
          .toList();

  private long keptBytes;

  void collectIfMuch() {
    if (Runtime.getRuntime().maxMemory() > LARGE_HEAP_BYTES
        && usedBytes() - keptBytes > MAX_GROWTH_BYTES) {
      System.gc();
      keptBytes = usedBytes();
    }
  }

  private long usedBytes() {
    return oldGeneration.stream().mapToLong(pool -> pool.getUsage().getUsed()).sum();
  }
}
