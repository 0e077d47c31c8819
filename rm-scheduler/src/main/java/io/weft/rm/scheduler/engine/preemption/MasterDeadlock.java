package io.weft.rm.scheduler.engine.preemption;

import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Ends the one deadlock that limits cannot prevent: ApplicationMasters that are placed so that none
 * of them has room for a task. The younger make way for the oldest, even if preemption is off.
 */
final class MasterDeadlock {
  /** Long enough for an ApplicationMaster that is working by itself to withdraw its asks. */
  static final long TIMEOUT_MS = 15_000;

  private MasterDeadlock() {}

  /** Whether several applications hold only their ApplicationMasters, and each waits for more. */
  static boolean exists(QueueAccount root, List<ApplicationAccount> applications) {
    if (root.usage().tasks() > 0 || !root.usage().promised().isNone()) {
      return false;
    }
    List<ApplicationAccount> holders = holders(applications);
    return holders.size() > 1
        && holders.stream().noneMatch(account -> account.usage().pending().isNone());
  }

  static void end(List<ApplicationAccount> applications, Evictor evictor) {
    List<ApplicationAccount> holders = holders(applications);
    ApplicationAccount oldest =
        Collections.min(
            holders,
            Comparator.comparing(
                ApplicationAccount::application, SchedulerApplication.START_ORDER));
    String reason =
        "Preempted for %s: ApplicationMasters left no room for any task."
            .formatted(oldest.application().id());
    for (Demand demand : List.copyOf(oldest.demands())) {
      List<SchedulerNode> nodes = new ArrayList<>(oldest.partition().nodes());
      nodes.removeIf(node -> !node.isUsable() || !demand.permits(node));
      VictimSelector.Eligibility ofOthers = (victim, taken) -> !victim.account().equals(oldest);
      if (demand.isAdmitted()
          && evictor.claim(demand, nodes, ofOthers, Duration.ZERO, reason, () -> true)) {
        return;
      }
    }
  }

  private static List<ApplicationAccount> holders(List<ApplicationAccount> applications) {
    return applications.stream().filter(account -> !account.usage().used().isNone()).toList();
  }
}
