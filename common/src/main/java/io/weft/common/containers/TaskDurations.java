package io.weft.common.containers;

import io.weft.proto.TaskGroup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * How long any number of tasks took, in little space. A few are kept exactly. Beyond that, the most
 * alike are merged, which keeps their number, their total time and the stragglers.
 */
public final class TaskDurations {
  public static final int MAX_GROUPS = 32;

  private record Group(long firstStartedAtMs, int count, double meanMs) {
    Group plus(Group other) {
      int both = count + other.count;
      return new Group(
          Math.min(firstStartedAtMs, other.firstStartedAtMs),
          both,
          (meanMs * count + other.meanMs * other.count) / both);
    }

    /** The squared error that merging the two would add. */
    double distanceTo(Group other) {
      double apartMs = meanMs - other.meanMs;
      return apartMs * apartMs * count * other.count / (count + other.count);
    }
  }

  /** Shortest first. */
  private final List<Group> groups = new ArrayList<>();

  public TaskDurations() {}

  /** Carries on from these. */
  public TaskDurations(List<TaskGroup> earlier) {
    for (TaskGroup group : earlier) {
      add(new Group(Long.MIN_VALUE + groups.size(), countOf(group), (double) group.getMs()));
    }
  }

  public static int countOf(TaskGroup group) {
    return group.hasCount() ? group.getCount() : 1;
  }

  public static long countOf(List<TaskGroup> groups) {
    return groups.stream().mapToLong(TaskDurations::countOf).sum();
  }

  public void add(long startedAtMs, long tookMs) {
    add(new Group(startedAtMs, 1, (double) Math.max(0, tookMs)));
  }

  private void add(Group added) {
    int place = 0;
    while (place < groups.size() && groups.get(place).meanMs() <= added.meanMs()) {
      place++;
    }
    groups.add(place, added);
    if (groups.size() > MAX_GROUPS) {
      int closest = 0;
      double least = Double.POSITIVE_INFINITY;
      for (int i = 0; i < groups.size() - 1; i++) {
        double distance = groups.get(i).distanceTo(groups.get(i + 1));
        if (distance < least) {
          closest = i;
          least = distance;
        }
      }
      groups.set(closest, groups.get(closest).plus(groups.remove(closest + 1)));
    }
  }

  public long count() {
    return groups.stream().mapToLong(Group::count).sum();
  }

  /** In the order in which they began. */
  public List<TaskGroup> toProto() {
    return groups.stream()
        .sorted(Comparator.comparingLong(Group::firstStartedAtMs))
        .map(
            group -> {
              TaskGroup.Builder proto = TaskGroup.newBuilder().setMs(Math.round(group.meanMs()));
              return (group.count() == 1 ? proto : proto.setCount(group.count())).build();
            })
        .toList();
  }
}
