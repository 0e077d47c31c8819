package io.weft.system.simulation;

import io.weft.proto.GetUsageRequest;
import io.weft.proto.Usage;
import io.weft.proto.UsageAmounts;
import io.weft.rm.core.ResourceManagerCore;
import io.weft.rm.scheduler.User;
import java.util.List;

/**
 * Compares the usage that leaders report with what has run. Each container uses 1 ms of a
 * processor.
 */
final class UsageChecks {
  private static final User ADMINISTRATOR = new User("root", List.of(), true);

  private final World world;
  private UsageAmounts highest = UsageAmounts.getDefaultInstance();
  private long containersEnded;

  UsageChecks(World world) {
    this.world = world;
  }

  Usage containerEnded() {
    containersEnded++;
    return Usage.newBuilder().setCpuMs(1).build();
  }

  void ask(ResourceManagerCore leader) {
    UsageAmounts earlier = highest;
    var unused =
        leader
            .usage(ADMINISTRATOR, GetUsageRequest.getDefaultInstance(), Runnable::run)
            .thenAccept(report -> check(earlier, report.getTotal()));
  }

  boolean allHasBeenCounted() {
    return highest.getUsedCpuMs() == containersEnded;
  }

  @Override
  public String toString() {
    return highest.getUsedCpuMs() + " counted of " + containersEnded;
  }

  private void check(UsageAmounts earlier, UsageAmounts total) {
    world.require(
        total.getAllocatedMemoryMbMs() >= earlier.getAllocatedMemoryMbMs()
            && total.getUsedCpuMs() >= earlier.getUsedCpuMs()
            && total.getApplications() >= earlier.getApplications(),
        Invariant.USAGE_NEVER_FALLS,
        total.getAllocatedMemoryMbMs() + " MiB-ms after " + earlier.getAllocatedMemoryMbMs());
    if (total.getAllocatedMemoryMbMs() >= highest.getAllocatedMemoryMbMs()) {
      highest = total;
    }
    world.require(
        total.getUsedCpuMs() <= containersEnded, Invariant.NO_CONTAINER_COUNTS_TWICE, this);
  }
}
