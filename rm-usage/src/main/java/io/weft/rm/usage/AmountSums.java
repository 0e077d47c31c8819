package io.weft.rm.usage;

import com.google.common.math.LongMath;
import io.weft.proto.Usage;
import io.weft.proto.UsageAmounts;
import io.weft.proto.UsageAmountsOrBuilder;
import java.util.function.LongBinaryOperator;

/** Arithmetic on {@link UsageAmounts}, part by part. */
final class AmountSums {
  private AmountSums() {}

  static UsageAmounts plus(UsageAmountsOrBuilder first, UsageAmountsOrBuilder second) {
    return combine(first, second, LongMath::saturatedAdd);
  }

  /** By how much the first is above the second, and zero where it is not. */
  static UsageAmounts excess(UsageAmountsOrBuilder first, UsageAmountsOrBuilder second) {
    return combine(first, second, (more, less) -> Math.max(0, more - less));
  }

  /** Adds what a node has measured of one container. */
  static void addUsed(UsageAmounts.Builder sum, Usage usage) {
    sum.setUsedMemoryMbMs(LongMath.saturatedAdd(sum.getUsedMemoryMbMs(), usage.getMemoryMbMs()));
    sum.setUsedCpuMs(LongMath.saturatedAdd(sum.getUsedCpuMs(), usage.getCpuMs()));
    if (usage.hasGpuMs()) {
      sum.setUsedGpuMs(LongMath.saturatedAdd(sum.getUsedGpuMs(), usage.getGpuMs()));
    }
  }

  private static UsageAmounts combine(
      UsageAmountsOrBuilder a, UsageAmountsOrBuilder b, LongBinaryOperator of) {
    UsageAmounts.Builder result =
        UsageAmounts.newBuilder()
            .setAllocatedMemoryMbMs(
                of.applyAsLong(a.getAllocatedMemoryMbMs(), b.getAllocatedMemoryMbMs()))
            .setAllocatedVcoreMs(of.applyAsLong(a.getAllocatedVcoreMs(), b.getAllocatedVcoreMs()))
            .setAllocatedGpuMs(of.applyAsLong(a.getAllocatedGpuMs(), b.getAllocatedGpuMs()))
            .setUsedMemoryMbMs(of.applyAsLong(a.getUsedMemoryMbMs(), b.getUsedMemoryMbMs()))
            .setUsedCpuMs(of.applyAsLong(a.getUsedCpuMs(), b.getUsedCpuMs()))
            .setContainers(of.applyAsLong(a.getContainers(), b.getContainers()))
            .setContainerWaitMs(of.applyAsLong(a.getContainerWaitMs(), b.getContainerWaitMs()))
            .setApplications(of.applyAsLong(a.getApplications(), b.getApplications()))
            .setApplicationWaitMs(
                of.applyAsLong(a.getApplicationWaitMs(), b.getApplicationWaitMs()));
    if (a.hasUsedGpuMs() || b.hasUsedGpuMs()) {
      result.setUsedGpuMs(of.applyAsLong(a.getUsedGpuMs(), b.getUsedGpuMs()));
    }
    return result.build();
  }
}
