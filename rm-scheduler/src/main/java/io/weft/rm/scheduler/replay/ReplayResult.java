package io.weft.rm.scheduler.replay;

import java.util.List;
import java.util.SortedMap;

/**
 * What became of a trace under one configuration.
 *
 * @param elapsedMs from the first submission until the last container ended
 * @param memoryMb of all nodes together
 * @param queues those that had applications, by full path. A parent counts its children's.
 * @param setbacks the worst kind first, and then the most applications
 */
public record ReplayResult(
    int nodes,
    long memoryMb,
    long elapsedMs,
    SortedMap<String, QueueResult> queues,
    List<Setback> setbacks) {

  /**
   * What became of one queue.
   *
   * @param waits of containers, from the ask to the grant
   * @param turnarounds of the applications that finished, from their submission
   * @param memoryOverTimeMb the mean of what it held in each step since the first submission
   */
  public record QueueResult(
      int applications,
      long containers,
      Times waits,
      Times turnarounds,
      double meanMemoryMb,
      long peakMemoryMb,
      long preemptions,
      long stepMs,
      List<Double> memoryOverTimeMb) {}

  /** The percentiles are right to within 1%. */
  public record Times(long meanMs, long medianMs, long p95Ms) {}

  /** The applications of one user in one queue that fared badly, with the first as an example. */
  public record Setback(
      Kind kind,
      String user,
      String queue,
      int applications,
      String firstId,
      String firstName,
      String firstReason) {

    Setback plusOne() {
      return new Setback(kind, user, queue, applications + 1, firstId, firstName, firstReason);
    }
  }

  public enum Kind {
    /** At submission, or when it asked for what it could never have. */
    REFUSED,
    /** At its queue's limit on lifetimes, or at the pending deadline. */
    KILLED,
    /** It was still waiting when nothing else could happen. */
    UNFINISHED,
    /** It waited too long with no task running. */
    STARVED
  }
}
