package io.weft.rm.nodes;

import io.weft.proto.Usage;

/** Adds up measurements. What nobody measured stays absent. */
public final class Usages {
  private Usages() {}

  /** The peak of the sum is the highest peak of any one container. */
  public static Usage sum(Usage first, Usage second) {
    Usage.Builder sum = first.toBuilder();
    if (second.hasMemoryBytes()) {
      sum.setMemoryBytes(first.getMemoryBytes() + second.getMemoryBytes());
    }
    if (second.hasPeakMemoryBytes()) {
      sum.setPeakMemoryBytes(Math.max(first.getPeakMemoryBytes(), second.getPeakMemoryBytes()));
    }
    if (second.hasCpuMs()) {
      sum.setCpuMs(first.getCpuMs() + second.getCpuMs());
    }
    return sum.build();
  }

  /** What still counts once a container has ended. */
  public static Usage totals(Usage usage) {
    return usage.toBuilder().clearMemoryBytes().build();
  }
}
