package io.weft.mr.counters;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapreduce.FileSystemCounter;

/** What has passed through Hadoop's file systems in this process since a moment in time. */
public final class FileTraffic {
  private record Measure(String scheme, FileSystemCounter counter) {}

  private final Map<Measure, Long> before = totals();

  /** Over all file systems. */
  public long total(FileSystemCounter counter) {
    long total = 0;
    for (Map.Entry<Measure, Long> entry : sinceStart().entrySet()) {
      total += entry.getKey().counter() == counter ? entry.getValue() : 0;
    }
    return total;
  }

  public void addTo(CounterTotals counters) {
    sinceStart()
        .forEach(
            (measure, value) ->
                counters.add(
                    FileSystemCounter.class.getName(),
                    measure.scheme().toUpperCase(Locale.ROOT) + "_" + measure.counter(),
                    value));
  }

  private Map<Measure, Long> sinceStart() {
    Map<Measure, Long> totals = totals();
    before.forEach((measure, value) -> totals.merge(measure, -value, Long::sum));
    return totals;
  }

  // The replacement knows only the first file system class of each scheme.
  @SuppressWarnings("deprecation")
  private static Map<Measure, Long> totals() {
    Map<Measure, Long> totals = new HashMap<>();
    for (FileSystem.Statistics statistics : FileSystem.getAllStatistics()) {
      FileSystem.Statistics.StatisticsData data = statistics.getData();
      Map.of(
              FileSystemCounter.BYTES_READ, data.getBytesRead(),
              FileSystemCounter.BYTES_WRITTEN, data.getBytesWritten(),
              FileSystemCounter.READ_OPS, (long) data.getReadOps(),
              FileSystemCounter.LARGE_READ_OPS, (long) data.getLargeReadOps(),
              FileSystemCounter.WRITE_OPS, (long) data.getWriteOps())
          .forEach(
              (counter, value) ->
                  totals.merge(new Measure(statistics.getScheme(), counter), value, Long::sum));
    }
    return totals;
  }
}
