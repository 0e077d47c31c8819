package io.weft.rm.scheduler.replay;

import io.weft.common.containers.TaskDurations;
import io.weft.proto.TraceHeader;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedNodes;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;

/** A cluster's nodes, and the work that was submitted to it, in the order that it came. */
public record WorkloadTrace(TraceHeader header, List<TracedApplication> applications) {
  public WorkloadTrace {
    applications =
        applications.stream()
            .sorted(Comparator.comparingLong(TracedApplication::getSubmittedAtMs))
            .toList();
  }

  public int nodes() {
    return header.getNodesList().stream().mapToInt(TracedNodes::getCount).sum();
  }

  public long firstSubmittedAtMs() {
    return applications.isEmpty() ? 0 : applications.get(0).getSubmittedAtMs();
  }

  public long lastSubmittedAtMs() {
    return applications.isEmpty()
        ? 0
        : applications.get(applications.size() - 1).getSubmittedAtMs();
  }

  public long tasks() {
    return applications.stream()
        .flatMap(application -> application.getStagesList().stream())
        .mapToLong(stage -> TaskDurations.countOf(stage.getTasksList()))
        .sum();
  }

  /** The same work on so many nodes, with each kind in about the same proportion. */
  public WorkloadTrace onNodes(int wanted) {
    List<TracedNodes> kinds = header.getNodesList();
    int[] counts = new int[kinds.size()];
    // Every kind gets one before any gets two, so that a rare label or GPU is not lost.
    Queue<Integer> next =
        new PriorityQueue<>(
            Comparator.<Integer>comparingDouble(
                    kind -> (double) counts[kind] / kinds.get(kind).getCount())
                .thenComparing(kind -> -kinds.get(kind).getCount())
                .thenComparing(Comparator.naturalOrder()));
    IntStream.range(0, counts.length).forEach(next::add);
    for (int placed = 0; placed < wanted; placed++) {
      int kind = next.remove();
      counts[kind]++;
      next.add(kind);
    }
    TraceHeader.Builder resized = header.toBuilder().clearNodes();
    for (int kind = 0; kind < counts.length; kind++) {
      if (counts[kind] > 0) {
        resized.addNodes(kinds.get(kind).toBuilder().setCount(counts[kind]));
      }
    }
    return new WorkloadTrace(resized.build(), applications);
  }

  /** With only what was submitted within so long of its last submission. */
  public WorkloadTrace last(Duration period) {
    long atMs = lastSubmittedAtMs() - period.toMillis();
    return new WorkloadTrace(
        header, applications.stream().filter(each -> each.getSubmittedAtMs() >= atMs).toList());
  }
}
