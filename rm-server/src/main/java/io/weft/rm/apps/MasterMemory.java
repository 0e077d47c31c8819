package io.weft.rm.apps;

import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.MemoryGrowth;
import io.weft.common.resources.MemoryShortage;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.proto.StoredApplication;
import io.weft.rm.apps.AttemptFailure.Blame;
import io.weft.rm.scheduler.Scheduler;
import java.util.OptionalLong;

/**
 * Follows an ApplicationMaster that ran out of memory with a larger one, if it was submitted so.
 */
record MasterMemory(ApplicationId id, ApplicationRecord record, Scheduler scheduler) {
  /** What the next ApplicationMaster asks for. */
  static Resources sizeOf(StoredApplication record) {
    Resources asked = Resources.from(record.getSubmission().getMasterResources());
    return asked.with(Resources.MEMORY, Math.max(asked.memoryMb(), record.getMasterMemoryMb()));
  }

  /**
   * Returns the failure as it counts: as none if the next master is larger, or else with advice.
   */
  AttemptFailure growAfter(AttemptFailure failure) {
    if (failure.shortage().isEmpty() || !record.submission().hasMasterMemory()) {
      return failure;
    }
    MemoryShortage shortage = failure.shortage().get();
    MemoryGrowth growth = growth();
    String what = "The ApplicationMaster " + shortage.describe(lastContainerMb());
    // A master asks to be forgiven while it runs other code, which may be what needed the memory.
    if (record.forgives(failure)) {
      return new AttemptFailure(
          failure.blame(), what + ", which costs no attempt.\n" + failure.diagnostics());
    }
    OptionalLong next = growth.after(shortage, lastContainerMb());
    if (next.isEmpty()) {
      String advice = (what + ". " + growth.adviceAtLimit(shortage, lastContainerMb())).strip();
      return new AttemptFailure(failure.blame(), advice + "\n" + failure.diagnostics());
    }
    resize(next.getAsLong(), growth, what + ", which costs no attempt.");
    return new AttemptFailure(Blame.SIZE, failure.diagnostics());
  }

  /**
   * For when the nodes turn out to be too small for a master that has grown, as they may just after
   * a failover. Returns whether there is a size between to ask for.
   */
  boolean shrinkToFit() {
    long grownMb = record.proto().getMasterMemoryMb();
    if (grownMb == 0) {
      return false;
    }
    MemoryGrowth growth = growth();
    long fittingMb = growth.sizeFor(grownMb);
    if (fittingMb < grownMb) {
      resize(
          fittingMb,
          growth,
          "The ApplicationMaster ran out of memory, and cannot have %s."
              .formatted(Sizes.ofMebibytes(grownMb)));
    }
    return fittingMb < grownMb;
  }

  private MemoryGrowth growth() {
    Resources asked = Resources.from(record.submission().getMasterResources());
    MemoryGrowth growth =
        new MemoryGrowth(asked.memoryMb(), asked.memoryMb(), record.submission().getMasterMemory());
    growth.setLimits(scheduler.normalize(asked).memoryMb(), scheduler.largestMasterMemoryMb(id));
    return growth;
  }

  private long lastContainerMb() {
    return record.lastAttempt().orElseThrow().getMaster().getResources().getMemoryMb();
  }

  private void resize(long memoryMb, MemoryGrowth growth, String reason) {
    record.masterGrew(
        memoryMb,
        "%s The next one gets %s. %s"
            .formatted(reason, Sizes.ofMebibytes(memoryMb), growth.adviceToStartWith(memoryMb))
            .strip());
    scheduler.setMasterMemory(id, memoryMb);
  }
}
