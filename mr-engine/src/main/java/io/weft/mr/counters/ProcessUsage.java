package io.weft.mr.counters;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.mapreduce.TaskCounter;

/** The time and memory that this process has used since an attempt began. Not thread-safe. */
public final class ProcessUsage {
  private static final List<GarbageCollectorMXBean> COLLECTORS =
      ManagementFactory.getGarbageCollectorMXBeans();

  /** Fields 14 to 17 of proc_pid_stat(5): own time, and that of the children that have ended. */
  private static final Pattern CPU_TICKS =
      Pattern.compile("\\) (?:\\S+ ){11}(\\d+) (\\d+) (\\d+) (\\d+) ");

  private static final long MS_PER_TICK = 10;

  /** Field 11. */
  private static final Pattern CHILD_FAULTS = Pattern.compile("\\) (?:\\S+ ){8}(\\d+) ");

  private final long cpuMsBefore = cpuMs();
  private final long collectionMsBefore = collectionMs();
  private final boolean isMap;
  private long peakPhysicalBytes;
  private long peakVirtualBytes;

  public ProcessUsage(boolean isMap) {
    this.isMap = isMap;
  }

  public void addTo(CounterTotals counters) {
    String status = read("status");
    // It leaves out mapped files, as a node does when it measures a container.
    long physicalBytes = bytes(status, "RssAnon:") + bytes(status, "RssShmem:");
    long virtualBytes = bytes(status, "VmSize:");
    peakPhysicalBytes = Math.max(peakPhysicalBytes, physicalBytes);
    peakVirtualBytes = Math.max(peakVirtualBytes, virtualBytes);
    counters
        .add(TaskCounter.CPU_MILLISECONDS, cpuMs() - cpuMsBefore)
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

  /** The page faults of the children that have ended, so it grows with each. */
  public static long childFaults() {
    Matcher field = CHILD_FAULTS.matcher(read("stat"));
    return field.find() ? Long.parseLong(field.group(1)) : 0;
  }

  private static long collectionMs() {
    return COLLECTORS.stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum();
  }

  private static long cpuMs() {
    Matcher fields = CPU_TICKS.matcher(read("stat"));
    long ticks = 0;
    if (fields.find()) {
      for (int group = 1; group <= fields.groupCount(); group++) {
        ticks += Long.parseLong(fields.group(group));
      }
    }
    return ticks * MS_PER_TICK;
  }

  private static long bytes(String status, String label) {
    int start = status.indexOf(label) + label.length();
    return Long.parseLong(status.substring(start, status.indexOf("kB", start)).strip()) << 10;
  }

  /** Not through a channel, which an interrupt would close. */
  private static String read(String name) {
    try (InputStream in = new FileInputStream("/proc/self/" + name)) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
