package io.weft.rm.scheduler;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import java.util.List;
import java.util.OptionalLong;

/**
 * What one scheduling pass decided.
 *
 * @param increases containers that have been given the room to grow
 * @param warnings containers that will be preempted unless they are released first
 * @param preemptions containers to stop now, and to release once they are gone
 * @param refusals asks that have turned out to be impossible, and are dropped
 * @param terminations applications to end, such as one that has outlived its queue's limit
 * @param surplusChanged applications whose ApplicationMaster should be sent a new {@link
 *     ApplicationOutlook}
 * @param roomWanted whether an ask is left that cannot be met now
 * @param wakeAfterMs when to schedule again even if nothing happens; zero if work is left over
 */
public record Decisions(
    List<Allocation> allocations,
    List<Increase> increases,
    List<ContainerId> warnings,
    List<Preemption> preemptions,
    List<Refusal> refusals,
    List<Termination> terminations,
    List<ApplicationId> surplusChanged,
    boolean roomWanted,
    OptionalLong wakeAfterMs) {

  /** The size is the one that was asked for. */
  public record Increase(ContainerId container, Resources size) {}

  public record Preemption(ContainerId container, String reason) {}

  public record Refusal(
      ApplicationId application, Ask.Key ask, String reason, long largestMemoryMb) {}

  /** If not because its ApplicationMaster can never start, then because its time is up. */
  public record Termination(ApplicationId application, String reason, boolean impossible) {}
}
