package io.weft.common.resources;

import io.weft.proto.Usage;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Adds up measurements. What nobody measured stays absent, and a sum's peak is that of one
 * container.
 */
public final class UsageTotals {
  private record Meter(
      Predicate<Usage> present, ToLongFunction<Usage> get, ObjLongConsumer<Usage.Builder> set) {}

  /** Those that never fall while a container runs. */
  private static final List<Meter> CUMULATIVE =
      List.of(
          new Meter(Usage::hasMemoryMbMs, Usage::getMemoryMbMs, Usage.Builder::setMemoryMbMs),
          new Meter(Usage::hasGpuMs, Usage::getGpuMs, Usage.Builder::setGpuMs),
          new Meter(Usage::hasCpuMs, Usage::getCpuMs, Usage.Builder::setCpuMs),
          new Meter(
              Usage::hasDiskReadBytes, Usage::getDiskReadBytes, Usage.Builder::setDiskReadBytes),
          new Meter(
              Usage::hasDiskWrittenBytes,
              Usage::getDiskWrittenBytes,
              Usage.Builder::setDiskWrittenBytes),
          new Meter(
              Usage::hasNetworkSentBytes,
              Usage::getNetworkSentBytes,
              Usage.Builder::setNetworkSentBytes));

  private static final List<Meter> ADDITIVE =
      plus(new Meter(Usage::hasMemoryBytes, Usage::getMemoryBytes, Usage.Builder::setMemoryBytes));
  private static final List<Meter> RISING =
      plus(
          new Meter(
              Usage::hasPeakMemoryBytes,
              Usage::getPeakMemoryBytes,
              Usage.Builder::setPeakMemoryBytes));

  private UsageTotals() {}

  private static List<Meter> plus(Meter meter) {
    return Stream.concat(CUMULATIVE.stream(), Stream.of(meter)).toList();
  }

  /** A container's new sample, but for what a node that has restarted has counted less of. */
  public static Usage latest(Usage earlier, Usage sample) {
    if (earlier.equals(Usage.getDefaultInstance())) {
      return sample;
    }
    Usage latest = sample;
    for (Meter meter : RISING) {
      long before = meter.get().applyAsLong(earlier);
      if (meter.get().applyAsLong(sample) < before) {
        Usage.Builder raised = latest.toBuilder();
        meter.set().accept(raised, before);
        latest = raised.build();
      }
    }
    return latest;
  }

  public static Usage sum(Usage first, Usage second) {
    return replace(first, Usage.getDefaultInstance(), second);
  }

  /** The sum, once one of the measurements in it has changed. */
  public static Usage replace(Usage sum, Usage earlier, Usage later) {
    if (earlier.equals(later)) {
      return sum;
    }
    Usage.Builder next = sum.toBuilder();
    for (Meter meter : ADDITIVE) {
      if (meter.present().test(earlier) || meter.present().test(later)) {
        long change = meter.get().applyAsLong(later) - meter.get().applyAsLong(earlier);
        meter.set().accept(next, meter.get().applyAsLong(sum) + change);
      }
    }
    if (later.hasPeakMemoryBytes()) {
      next.setPeakMemoryBytes(Math.max(sum.getPeakMemoryBytes(), later.getPeakMemoryBytes()));
    }
    return next.build();
  }

  /** What still counts once a container has ended. */
  public static Usage totals(Usage usage) {
    return usage.hasMemoryBytes() ? usage.toBuilder().clearMemoryBytes().build() : usage;
  }
}
