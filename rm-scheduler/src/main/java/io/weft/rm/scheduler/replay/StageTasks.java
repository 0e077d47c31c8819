package io.weft.rm.scheduler.replay;

import io.weft.common.containers.TaskDurations;
import io.weft.proto.TaskGroup;
import java.util.ArrayDeque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/** The tasks of one stage that wait to run, and how many run or are done. */
final class StageTasks {
  /** Tasks of one length. Each group's are spread evenly among the others'. */
  private record Remainder(int place, int count, int taken, long ms)
      implements Comparable<Remainder> {
    @Override
    public int compareTo(Remainder other) {
      int byTurn = Long.compare((2L * taken + 1) * other.count, (2L * other.taken + 1) * count);
      return byTurn != 0 ? byTurn : Integer.compare(place, other.place);
    }
  }

  private final Queue<Remainder> fresh = new PriorityQueue<>();
  private final Queue<Long> interrupted = new ArrayDeque<>();
  private final int total;
  private int running;
  private int done;

  StageTasks(List<TaskGroup> groups) {
    for (TaskGroup group : groups) {
      fresh.add(new Remainder(fresh.size(), TaskDurations.countOf(group), 0, group.getMs()));
    }
    total = (int) TaskDurations.countOf(groups);
  }

  int waiting() {
    return total - running - done;
  }

  int running() {
    return running;
  }

  int done() {
    return done;
  }

  boolean areDone() {
    return done == total;
  }

  /** Returns how long the next task takes. */
  long start() {
    running++;
    if (!interrupted.isEmpty()) {
      return interrupted.remove();
    }
    Remainder next = fresh.remove();
    if (next.taken() + 1 < next.count()) {
      fresh.add(new Remainder(next.place(), next.count(), next.taken() + 1, next.ms()));
    }
    return next.ms();
  }

  void finish() {
    running--;
    done++;
  }

  /** It will run again from its beginning. */
  void interrupt(long ms) {
    running--;
    interrupted.add(ms);
  }
}
