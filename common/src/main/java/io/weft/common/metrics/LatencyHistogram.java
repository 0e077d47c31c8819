package io.weft.common.metrics;

import io.weft.proto.LatenciesProto;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.DoubleAdder;

/** Counts durations in fixed buckets. Recording allocates nothing, and any thread may read. */
public final class LatencyHistogram {
  /** The upper bounds of all buckets but the last, which has none. */
  static final double[] BOUNDS_SECONDS = {
    0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, 120, 600
  };

  private final AtomicLongArray counts = new AtomicLongArray(BOUNDS_SECONDS.length + 1);
  private final DoubleAdder sumSeconds = new DoubleAdder();

  public void recordMs(long milliseconds) {
    record(milliseconds / 1e3);
  }

  public void recordNanos(long nanoseconds) {
    record(nanoseconds / 1e9);
  }

  public LatenciesProto toProto() {
    LatenciesProto.Builder proto = LatenciesProto.newBuilder().setSumSeconds(sumSeconds.sum());
    for (int bucket = 0; bucket < counts.length(); bucket++) {
      proto.addCounts(counts.get(bucket));
    }
    return proto.build();
  }

  private void record(double seconds) {
    int bucket = 0;
    while (bucket < BOUNDS_SECONDS.length && seconds > BOUNDS_SECONDS[bucket]) {
      bucket++;
    }
    counts.incrementAndGet(bucket);
    sumSeconds.add(seconds);
  }
}
