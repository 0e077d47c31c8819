package io.weft.nm.isolation;

import io.weft.common.loop.Clock;
import io.weft.proto.SampledUsageRecord;
import java.util.OptionalLong;

/** Sums a level over time, in milliseconds. Between two samples it is taken to change evenly. */
final class TimeIntegral {
  private final Clock clock;
  private boolean begun;
  private boolean ended;
  private double sum;
  private double level;

  /** Of the last sample, by the monotonic clock. */
  private long atMs;

  TimeIntegral(Clock clock) {
    this.clock = clock;
  }

  void sample(double latest) {
    if (!ended) {
      long nowMs = clock.monotonicMs();
      sum += begun ? (level + latest) / 2 * (double) (nowMs - atMs) : 0;
      level = latest;
      atMs = nowMs;
      begun = true;
    }
  }

  /** The last level is taken to have held until the end. */
  void end(long agoMs) {
    sum += level * (double) Math.max(0, clock.monotonicMs() - agoMs - atMs);
    ended = true;
  }

  /** Empty if there was never a sample. */
  OptionalLong sum() {
    return begun ? OptionalLong.of(Math.round(sum)) : OptionalLong.empty();
  }

  SampledUsageRecord.Integral toProto() {
    long wallMs = begun ? clock.wallMs() - (clock.monotonicMs() - atMs) : 0;
    return SampledUsageRecord.Integral.newBuilder()
        .setSum(sum)
        .setLevel(level)
        .setAtMs(wallMs)
        .build();
  }

  void resume(SampledUsageRecord.Integral stored) {
    begun = stored.getAtMs() > 0;
    sum = stored.getSum();
    level = stored.getLevel();
    atMs = clock.monotonicMs() - Math.max(0, clock.wallMs() - stored.getAtMs());
  }
}
