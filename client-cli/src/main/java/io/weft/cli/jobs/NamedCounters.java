package io.weft.cli.jobs;

import io.weft.mr.counters.CounterName;
import io.weft.mr.counters.CounterTotals;
import io.weft.proto.mr.CountersProto;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.counters.Limits;

/** Finds a counter by the names in a job's code, or by those that are printed. */
final class NamedCounters {
  private NamedCounters() {}

  static OptionalLong value(CountersProto counters, String groupName, String counterName) {
    CounterName wanted = CounterName.current(groupName, counterName);
    for (CounterGroup group : CounterTotals.toHadoop(counters)) {
      for (Counter counter : group) {
        if (isNamed(wanted.group(), group.getName(), group.getDisplayName())
            && isNamed(wanted.name(), counter.getName(), counter.getDisplayName())) {
          return OptionalLong.of(counter.getValue());
        }
      }
    }
    return OptionalLong.empty();
  }

  /**
   * Hadoop's limits on counters are for running jobs, and the job in question may have raised them.
   */
  static void liftLimits() {
    Configuration unlimited = new Configuration(false);
    Stream.of(
            MRJobConfig.COUNTERS_MAX_KEY,
            MRJobConfig.COUNTER_GROUPS_MAX_KEY,
            MRJobConfig.COUNTER_NAME_MAX_KEY,
            MRJobConfig.COUNTER_GROUP_NAME_MAX_KEY)
        .forEach(key -> unlimited.setInt(key, Integer.MAX_VALUE));
    Limits.init(unlimited);
  }

  private static boolean isNamed(String wanted, String name, String displayName) {
    return wanted.equals(name) || wanted.equals(displayName);
  }
}
