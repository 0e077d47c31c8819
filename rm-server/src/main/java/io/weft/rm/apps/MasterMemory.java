package io.weft.rm.apps;

import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.MemoryGrowth;
import io.weft.common.resources.MemoryShortage;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.proto.StoredApplication;
import io.weft.proto.Submission;
import io.weft.rm.apps.AttemptFailure.Blame;
import io.weft.rm.scheduler.Scheduler;
import java.util.OptionalLong;

/**
 * Follows an ApplicationMaster that ran out of memory with a larger one, if it was submitted so.
 */
final class MasterMemory {
  private MasterMemory() {}

  /** What the next ApplicationMaster asks for. */
  static Resources sizeOf(StoredApplication record) {
    Resources asked = Resources.from(record.getSubmission().getMasterResources());
    return asked.with(Resources.MEMORY, Math.max(asked.memoryMb(), record.getMasterMemoryMb()));
  }

  /**
   * Returns the failure as it counts: as none if the next master is larger, or else with advice.
   */
  static AttemptFailure growAfter(
      AttemptFailure failure, ApplicationRecord record, Scheduler scheduler) {
    Submission submission = record.submission();
    // A master asks to be forgiven while it runs other code, which may be what needed the memory.
    if (failure.shortage().isEmpty() || !submission.hasMasterMemory() || record.forgives(failure)) {
      return failure;
    }
    ApplicationId id = ApplicationId.from(submission.getId());
    MemoryShortage shortage = failure.shortage().get();
    long containerMb = record.lastAttempt().orElseThrow().getMaster().getResources().getMemoryMb();
    Resources asked = Resources.from(submission.getMasterResources());
    MemoryGrowth growth =
        new MemoryGrowth(asked.memoryMb(), asked.memoryMb(), submission.getMasterMemory());
    growth.setLimits(scheduler.normalize(asked).memoryMb(), scheduler.largestMasterMemoryMb(id));

    String what = "The ApplicationMaster " + shortage.describe(containerMb);
    OptionalLong next = growth.after(shortage, containerMb);
    if (next.isEmpty()) {
      String advice = (what + ". " + growth.adviceAtLimit(shortage, containerMb)).strip();
      return new AttemptFailure(failure.blame(), advice + "\n" + failure.diagnostics());
    }
    long nextMb = next.getAsLong();
    record.masterGrew(
        nextMb,
        "%s, so the next one gets %s. That costs no attempt. %s"
            .formatted(what, Sizes.ofMebibytes(nextMb), growth.adviceToStartWith(nextMb))
            .strip());
    scheduler.setMasterMemory(id, nextMb);
    return new AttemptFailure(Blame.SIZE, failure.diagnostics());
  }
}
