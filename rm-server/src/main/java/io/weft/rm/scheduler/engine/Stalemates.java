package io.weft.rm.scheduler.engine;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Ends the one deadlock that limits cannot prevent: ApplicationMasters that are placed so that none
 * of them has room for a task. The younger make way for the oldest, even if preemption is off.
 */
final class Stalemates {
  /** Long enough for an ApplicationMaster that is working by itself to withdraw its asks. */
  static final long PATIENCE_MS = 15_000;

  private Stalemates() {}

  /** Whether several applications hold only their ApplicationMasters, and each waits for more. */
  static boolean exists(QueueAccount root, List<ApplicationAccount> applications) {
    if (root.ledger().tasks() > 0 || !root.ledger().promised().isNone()) {
      return false;
    }
    List<ApplicationAccount> holders = holders(applications);
    return holders.size() > 1
        && holders.stream().noneMatch(account -> account.ledger().pending().isNone());
  }

  static void end(List<ApplicationAccount> applications, Evictions evictions) {
    List<ApplicationAccount> holders = holders(applications);
    ApplicationAccount oldest =
        Collections.min(
            holders, Comparator.comparing(each -> each.application, Application.TURN_ORDER));
    String reason =
        "Preempted for %s: ApplicationMasters left no room for any task."
            .formatted(oldest.application.id());
    for (Demand demand : List.copyOf(oldest.demands)) {
      List<Node> nodes = new ArrayList<>(oldest.partition.nodes);
      nodes.removeIf(node -> !node.usable || !demand.permits(node));
      Clearing.Eligibility ofOthers = (victim, taken) -> !victim.account().equals(oldest);
      if (demand.isAdmitted()
          && evictions.claim(demand, nodes, ofOthers, Duration.ZERO, reason, () -> true)) {
        return;
      }
    }
  }

  private static List<ApplicationAccount> holders(List<ApplicationAccount> applications) {
    return applications.stream().filter(account -> !account.ledger().used().isNone()).toList();
  }
}
