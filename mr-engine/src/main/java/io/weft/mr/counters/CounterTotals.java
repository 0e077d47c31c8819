package io.weft.mr.counters;

import io.weft.proto.mr.CountersProto;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Adds up counters, and converts them to and from Hadoop's. Not thread-safe. */
public final class CounterTotals {
  private final Map<String, Map<String, Long>> groups = new LinkedHashMap<>();

  /** Zero for a counter that is absent. */
  public static long valueOf(CountersProto counters, Enum<?> key) {
    long sum = 0;
    for (CountersProto.Group group : counters.getGroupsList()) {
      if (group.getName().equals(groupOf(key))) {
        for (CountersProto.Counter counter : group.getCountersList()) {
          sum += counter.getName().equals(key.name()) ? counter.getValue() : 0;
        }
      }
    }
    return sum;
  }

  /** Hadoop's limits on the number of counters apply, and it looks up their display names. */
  public static Counters toHadoop(CountersProto proto) {
    Counters counters = new Counters();
    for (CountersProto.Group group : proto.getGroupsList()) {
      for (CountersProto.Counter counter : group.getCountersList()) {
        counters.findCounter(group.getName(), counter.getName()).increment(counter.getValue());
      }
    }
    return counters;
  }

  static String groupOf(Enum<?> key) {
    return key.getDeclaringClass().getName();
  }

  public CounterTotals add(CountersProto counters) {
    for (CountersProto.Group group : counters.getGroupsList()) {
      for (CountersProto.Counter counter : group.getCountersList()) {
        add(group.getName(), counter.getName(), counter.getValue());
      }
    }
    return this;
  }

  public CounterTotals add(Enum<?> key, long amount) {
    return add(groupOf(key), key.name(), amount);
  }

  public CounterTotals add(String group, String name, long amount) {
    boolean isPeak = name.endsWith("_MAX") && group.equals(TaskCounter.class.getName());
    groups
        .computeIfAbsent(group, unused -> new LinkedHashMap<>())
        .merge(name, amount, isPeak ? Math::max : Long::sum);
    return this;
  }

  public CountersProto toProto() {
    CountersProto.Builder proto = CountersProto.newBuilder();
    groups.forEach(
        (groupName, counters) -> {
          CountersProto.Group.Builder group = CountersProto.Group.newBuilder().setName(groupName);
          counters.forEach(
              (name, value) ->
                  group.addCounters(
                      CountersProto.Counter.newBuilder().setName(name).setValue(value)));
          proto.addGroups(group);
        });
    return proto.build();
  }
}
