package io.weft.rm.usage;

import io.weft.common.collect.HandleList;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.common.reports.ContainerReports;
import io.weft.common.resources.Resources;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerKind;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.Usage;
import io.weft.proto.UsageAmounts;
import java.time.Duration;

/** Counts one container towards its kind, from its grant to its exit. */
public final class ContainerMeter {
  private final ApplicationMeter application;
  private final Clock clock;
  private final ContainerId id;
  private final GrantIdentifier grant;
  private final ContainerKind.Builder kind;
  private final UsageAmounts.Builder amounts;
  private final StageRecorder.Ending ending;
  private final HandleList.Handle<ContainerMeter> whileRunning;
  private Resources size;
  private Usage usage = Usage.getDefaultInstance();

  /** By the monotonic clock. */
  private long chargedUntilMs;

  /** What it held before {@code chargeFromMs}, on the wall clock, is counted already. */
  ContainerMeter(
      ApplicationMeter application,
      Clock clock,
      ContainerId id,
      GrantIdentifier grant,
      Resources size,
      ContainerKinds.Tally tally,
      StageRecorder.Ending ending,
      long chargeFromMs) {
    this.application = application;
    this.clock = clock;
    this.id = id;
    this.grant = grant;
    this.size = size;
    this.kind = tally.kind();
    this.amounts = tally.amounts();
    this.ending = ending;
    this.whileRunning = application.addRunning(this);
    this.chargedUntilMs = clock.monotonicMs() - Math.max(0, clock.wallMs() - chargeFromMs);
  }

  /** For one that this leader has granted. */
  public void granted(long waitedMs) {
    amounts
        .setContainers(amounts.getContainers() + 1)
        .setContainerWaitMs(amounts.getContainerWaitMs() + waitedMs);
  }

  public void resized(Resources next) {
    charge(clock.monotonicMs());
    size = next;
    application.changed();
  }

  /** Takes its totals so far. */
  public void measured(Usage latest) {
    application.remeasured(usage, latest);
    usage = latest;
    kind.setPeakMemoryBytes(Math.max(kind.getPeakMemoryBytes(), latest.getPeakMemoryBytes()));
  }

  /**
   * After its last measurement.
   *
   * @param agoMs how long its exit has waited for a leader to hear of it
   */
  public void exited(ContainerExit exit, long agoMs) {
    charge(clock.monotonicMs() - agoMs);
    AmountSums.addUsed(amounts, usage);
    if (ContainerReports.ran(exit) || usage.hasCpuMs()) {
      kind.setEnded(kind.getEnded() + 1);
    }
    if (exit.getReason() == ExitReason.MEMORY_LIMIT) {
      kind.setMemoryKills(kind.getMemoryKills() + 1);
    }
    if (exit.getReason() == ExitReason.PREEMPTED) {
      long heldMs = Math.max(0, clock.wallMs() - agoMs - grant.getGrantedAtMs());
      application.preempted(size, grant.getMaster(), Duration.ofMillis(heldMs));
    }
    ending.exited(exit.getReason(), usage, clock.wallMs() - agoMs);
    whileRunning.remove();
    application.exited(this);
  }

  ContainerId id() {
    return id;
  }

  Usage usage() {
    return usage;
  }

  void charge(long untilMs) {
    long forMs = untilMs - chargedUntilMs;
    if (forMs <= 0) {
      return;
    }
    chargedUntilMs = untilMs;
    amounts
        .setAllocatedMemoryMbMs(amounts.getAllocatedMemoryMbMs() + size.memoryMb() * forMs)
        .setAllocatedVcoreMs(amounts.getAllocatedVcoreMs() + size.vcores() * forMs)
        .setAllocatedGpuMs(amounts.getAllocatedGpuMs() + size.get(Resources.GPU) * forMs);
  }
}
