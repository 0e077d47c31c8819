package io.weft.mr.counters;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.apache.hadoop.mapreduce.TaskCounter;

/** The time and memory that this process has used since an attempt began. Not thread-safe. */
public final class ProcessUsage {
  private static final List<GarbageCollectorMXBean> COLLECTORS =
      ManagementFactory.getGarbageCollectorMXBeans();

  private final long cpuMsBefore = OwnProcess.cpuMs();
  private final long collectionMsBefore = collectionMs();
  private final boolean isMap;
  private long peakPhysicalBytes;
  private long peakVirtualBytes;

  public ProcessUsage(boolean isMap) {
    this.isMap = isMap;
  }

  public void addTo(CounterTotals counters) {
    OwnProcess.Memory memory = OwnProcess.memory();
    long physicalBytes = memory.residentBytes();
    long virtualBytes = memory.virtualBytes();
    peakPhysicalBytes = Math.max(peakPhysicalBytes, physicalBytes);
    peakVirtualBytes = Math.max(peakVirtualBytes, virtualBytes);
    counters
        .add(TaskCounter.CPU_MILLISECONDS, OwnProcess.cpuMs() - cpuMsBefore)
        .add(TaskCounter.GC_TIME_MILLIS, collectionMs() - collectionMsBefore)
        .add(TaskCounter.PHYSICAL_MEMORY_BYTES, physicalBytes)
        .add(TaskCounter.VIRTUAL_MEMORY_BYTES, virtualBytes)
        .add(TaskCounter.COMMITTED_HEAP_BYTES, Runtime.getRuntime().totalMemory())
        .add(
            isMap
                ? TaskCounter.MAP_PHYSICAL_MEMORY_BYTES_MAX
                : TaskCounter.REDUCE_PHYSICAL_MEMORY_BYTES_MAX,
            peakPhysicalBytes)
        .add(
            isMap
                ? TaskCounter.MAP_VIRTUAL_MEMORY_BYTES_MAX
                : TaskCounter.REDUCE_VIRTUAL_MEMORY_BYTES_MAX,
            peakVirtualBytes);
  }

  private static long collectionMs() {
    long total = 0;
    for (GarbageCollectorMXBean collector : COLLECTORS) {
      total += collector.getCollectionTime();
    }
    return total;
  }
}
