package io.weft.mr.counters;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.counters.LimitExceededException;

/** The live counters of one attempt. Any thread may use them, and finding one takes no lock. */
public final class AttemptCounters {
  private static final String FILE_SYSTEMS = FileSystemCounter.class.getName();

  private final Map<String, Map<String, ConcurrentCounter>> groups = new ConcurrentHashMap<>();
  private final Map<Enum<?>, ConcurrentCounter> byKey = new ConcurrentHashMap<>();
  private final AtomicInteger limited = new AtomicInteger();
  private final FileTraffic traffic = new FileTraffic();
  private final int limit;

  public AttemptCounters(Configuration job) {
    limit = job.getInt(MRJobConfig.COUNTERS_MAX_KEY, MRJobConfig.COUNTERS_MAX_DEFAULT);
  }

  public ConcurrentCounter find(Enum<?> key) {
    ConcurrentCounter known = byKey.get(key);
    return known != null
        ? known
        : byKey.computeIfAbsent(key, unused -> find(CounterTotals.groupOf(key), key.name()));
  }

  public ConcurrentCounter find(String groupName, String name) {
    Map<String, ConcurrentCounter> group = groups.get(groupName);
    ConcurrentCounter known = group == null ? null : group.get(name);
    return known != null ? known : findOrCreate(CounterName.current(groupName, name));
  }

  public CounterTotals snapshot() {
    CounterTotals totals = new CounterTotals();
    groups.forEach(
        (group, counters) ->
            counters.forEach((name, counter) -> totals.add(group, name, counter.getValue())));
    traffic.sinceStart().forEach((name, value) -> totals.add(FILE_SYSTEMS, name, value));
    return totals;
  }

  /** Changes whenever anything is counted. */
  public long sum() {
    long sum = 0;
    for (Map<String, ConcurrentCounter> group : groups.values()) {
      for (ConcurrentCounter counter : group.values()) {
        sum += counter.getValue();
      }
    }
    return sum;
  }

  private ConcurrentCounter findOrCreate(CounterName counter) {
    String group = counter.group();
    if (group.equals(FILE_SYSTEMS)) {
      // The file systems keep these, so the task gets a copy of the present value.
      ConcurrentCounter copy = new ConcurrentCounter(counter.name());
      copy.increment(traffic.sinceStart().getOrDefault(counter.name(), 0L));
      return copy;
    }
    return groups
        .computeIfAbsent(group, unused -> new ConcurrentHashMap<>())
        .computeIfAbsent(counter.name(), name -> create(group, name));
  }

  private ConcurrentCounter create(String group, String name) {
    if (!group.equals(TaskCounter.class.getName()) && limited.incrementAndGet() > limit) {
      throw new LimitExceededException(
          "Counter '%s' of group '%s' is one more than the %d that %s allows."
              .formatted(name, group, limit, MRJobConfig.COUNTERS_MAX_KEY));
    }
    return new ConcurrentCounter(name);
  }
}
