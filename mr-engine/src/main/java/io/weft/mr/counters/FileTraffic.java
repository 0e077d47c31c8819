package io.weft.mr.counters;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapreduce.FileSystemCounter;

/** What has passed through Hadoop's file systems in this process since a moment in time. */
public final class FileTraffic {
  private final Map<String, Long> before = totals();

  /** Over all file systems, for a counter of bytes. */
  public long total(FileSystemCounter counter) {
    long total = 0;
    for (Map.Entry<String, Long> entry : sinceStart().entrySet()) {
      total += entry.getKey().endsWith(counter.name()) ? entry.getValue() : 0;
    }
    return total;
  }

  /** By the counters' names, such as FILE_BYTES_READ. */
  Map<String, Long> sinceStart() {
    Map<String, Long> totals = totals();
    before.forEach((name, value) -> totals.merge(name, -value, Long::sum));
    return totals;
  }

  // The replacement knows only the first file system class of each scheme.
  @SuppressWarnings("deprecation")
  private static Map<String, Long> totals() {
    Map<String, Long> totals = new HashMap<>();
    for (FileSystem.Statistics statistics : FileSystem.getAllStatistics()) {
      FileSystem.Statistics.StatisticsData data = statistics.getData();
      String prefix = statistics.getScheme().toUpperCase(Locale.ROOT) + "_";
      Map.of(
              FileSystemCounter.BYTES_READ, data.getBytesRead(),
              FileSystemCounter.BYTES_WRITTEN, data.getBytesWritten(),
              FileSystemCounter.READ_OPS, (long) data.getReadOps(),
              FileSystemCounter.LARGE_READ_OPS, (long) data.getLargeReadOps(),
              FileSystemCounter.WRITE_OPS, (long) data.getWriteOps())
          .forEach((counter, value) -> totals.merge(prefix + counter, value, Long::sum));
    }
    return totals;
  }
}
