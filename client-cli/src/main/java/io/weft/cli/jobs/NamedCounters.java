package io.weft.cli.jobs;

import io.weft.common.errors.WeftException;
import io.weft.mr.counters.CounterTotals;
import io.weft.proto.mr.CountersProto;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;

/** Finds a counter by the names in a job's code, or by those that are printed. */
final class NamedCounters {
  private NamedCounters() {}

  static long value(CountersProto counters, String groupName, String counterName) {
    List<String> groups = new ArrayList<>();
    for (CounterGroup group : CounterTotals.toHadoop(counters)) {
      if (isNamed(groupName, group.getName(), group.getDisplayName())) {
        return value(group, counterName);
      }
      groups.add(group.getName());
    }
    throw WeftException.invalidRequest(
        "The job has no counter group '" + groupName + "'. It has " + groups + ".");
  }

  private static long value(CounterGroup group, String counterName) {
    List<String> names = new ArrayList<>();
    for (Counter counter : group) {
      if (isNamed(counterName, counter.getName(), counter.getDisplayName())) {
        return counter.getValue();
      }
      names.add(counter.getName());
    }
    throw WeftException.invalidRequest(
        group.getName() + " has no counter '" + counterName + "'. It has " + names + ".");
  }

  private static boolean isNamed(String wanted, String name, String displayName) {
    return wanted.equals(name) || wanted.equals(displayName);
  }
}
