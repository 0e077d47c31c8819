package io.weft.rm.scheduler.replay;

import io.weft.common.loop.Clock;
import io.weft.rm.scheduler.Allocation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts what happens in one queue, and in those above it. */
final class QueueTally {
  private static final int STEPS = 256;

  private final String path;
  private final Clock clock;
  private final long startMs;
  private final List<QueueTally> lineage = new ArrayList<>();
  private final Histogram waits = new Histogram();
  private final Histogram turnarounds = new Histogram();

  /** In each step. Steps double in length whenever the replay outgrows them. */
  private final double[] heldMbMs = new double[STEPS];

  private long stepMs = 1000;
  private long chargedUntilMs;
  private long heldMb;
  private long peakMb;
  private long granted;
  private long preemptions;
  private int applications;

  QueueTally(String path, @Nullable QueueTally parent, Clock clock, long startMs) {
    this.path = path;
    this.clock = clock;
    this.startMs = startMs;
    lineage.add(this);
    if (parent != null) {
      lineage.addAll(parent.lineage);
    }
  }

  String path() {
    return path;
  }

  void admitted() {
    lineage.forEach(queue -> queue.applications++);
  }

  void granted(Allocation allocation) {
    for (QueueTally queue : lineage) {
      queue.granted++;
      queue.waits.add(allocation.waitedMs());
    }
    hold(allocation.resources().memoryMb());
  }

  void released(Allocation allocation) {
    hold(-allocation.resources().memoryMb());
  }

  void preempted() {
    lineage.forEach(queue -> queue.preemptions++);
  }

  void finished(long tookMs) {
    lineage.forEach(queue -> queue.turnarounds.add(tookMs));
  }

  /** Takes in the waits of the same queue in another replay. */
  void poolWaitsOf(QueueTally other) {
    waits.addAll(other.waits);
  }

  ReplayResult.QueueResult result(long elapsedMs) {
    chargeUntil(elapsedMs);
    List<Double> overTime = new ArrayList<>();
    for (int step = 0; step * stepMs < elapsedMs; step++) {
      overTime.add(heldMbMs[step] / Math.min(stepMs, elapsedMs - step * stepMs));
    }
    double meanMb = Arrays.stream(heldMbMs).sum() / Math.max(1, elapsedMs);
    return new ReplayResult.QueueResult(
        applications,
        granted,
        waits.times(),
        turnarounds.times(),
        meanMb,
        peakMb,
        preemptions,
        stepMs,
        overTime);
  }

  private void hold(long moreMb) {
    for (QueueTally queue : lineage) {
      queue.chargeUntil(clock.monotonicMs() - startMs);
      queue.heldMb += moreMb;
      queue.peakMb = Math.max(queue.peakMb, queue.heldMb);
    }
  }

  private void chargeUntil(long untilMs) {
    while (untilMs > STEPS * stepMs) {
      stepMs *= 2;
      for (int step = 0; step < STEPS; step++) {
        heldMbMs[step] = step < STEPS / 2 ? heldMbMs[2 * step] + heldMbMs[2 * step + 1] : 0;
      }
    }
    while (chargedUntilMs < untilMs) {
      int step = (int) (chargedUntilMs / stepMs);
      long endMs = Math.min(untilMs, (step + 1) * stepMs);
      heldMbMs[step] += (double) heldMb * (endMs - chargedUntilMs);
      chargedUntilMs = endMs;
    }
  }

  /** Times in buckets that are less than 1% wide, so that a million cost no more than a few. */
  private static final class Histogram {
    private static final int BITS = 7;

    private long[] counts = new long[0];
    private double[] sums = new double[0];

    void add(long ms) {
      int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(ms) - BITS - 1);
      int bucket = (shift << BITS) + (int) (ms >> shift);
      add(bucket, 1, (double) ms);
    }

    void addAll(Histogram other) {
      for (int bucket = 0; bucket < other.counts.length; bucket++) {
        if (other.counts[bucket] > 0) {
          add(bucket, other.counts[bucket], other.sums[bucket]);
        }
      }
    }

    private void add(int bucket, long count, double sum) {
      if (bucket >= counts.length) {
        counts = Arrays.copyOf(counts, bucket + (1 << BITS));
        sums = Arrays.copyOf(sums, counts.length);
      }
      counts[bucket] += count;
      sums[bucket] += sum;
    }

    ReplayResult.Times times() {
      long count = Arrays.stream(counts).sum();
      if (count == 0) {
        return new ReplayResult.Times(0, 0, 0);
      }
      long meanMs = Math.round(Arrays.stream(sums).sum() / count);
      return new ReplayResult.Times(meanMs, atRank(count * 0.5), atRank(count * 0.95));
    }

    private long atRank(double rank) {
      int bucket = 0;
      for (long seen = counts[0]; seen < rank; seen += counts[bucket]) {
        bucket++;
      }
      return Math.round(sums[bucket] / counts[bucket]);
    }
  }
}
