package io.weft.mr.master.simulation;

import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskAttemptId;

/**
 * What a simulated attempt does. A reducer's time starts once it has every map's output.
 *
 * @param needsMb if not zero, it succeeds in a container of that size whatever its fate
 */
public record Script(long durationMs, Fate fate, double cpuShare, long records, long needsMb) {
  enum Fate {
    SUCCEED,
    THROW,
    /** Makes no progress, and does not obey an order to stop. */
    HANG,
    EXCEED_MEMORY,
    EXCEED_HEAP,
    /** Throws, and only its container's exit says why. */
    LOSE_CHILD_TO_MEMORY_LIMIT,
    DIE_ONCE_PERMITTED_TO_COMMIT,
    THROW_IF_SHARED,
    /** Comes upon a class that could tell. */
    DECLINE_IF_SHARED;

    Fate in(boolean ownJvm) {
      return ownJvm && (this == THROW_IF_SHARED || this == DECLINE_IF_SHARED) ? SUCCEED : this;
    }
  }

  interface Author {
    Script write(TaskAttemptId attempt, NodeId node);
  }

  public static Script taking(long durationMs) {
    return new Script(durationMs, Fate.SUCCEED, 1, 1_000_000, 0);
  }

  public Script thenThrowing() {
    return then(Fate.THROW);
  }

  public Script thenRunningOutOfHeap() {
    return then(Fate.EXCEED_HEAP);
  }

  Script then(Fate end) {
    return new Script(durationMs, end, cpuShare, records, needsMb);
  }

  Script mostlyWaiting() {
    return new Script(durationMs, fate, 0.02, records, needsMb);
  }

  Script withRecords(long count) {
    return new Script(durationMs, fate, cpuShare, count, needsMb);
  }

  Script needing(long memoryMb, Fate otherwise) {
    return new Script(durationMs, otherwise, cpuShare, records, memoryMb);
  }
}
