package io.weft.rm.scheduler.engine.preemption;

import static io.weft.rm.scheduler.engine.preemption.FairShares.NOISE;

import com.google.common.collect.Iterables;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.ResourceUsage;
import io.weft.rm.scheduler.engine.support.PendingDecisions;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells the applications of one partition what they hold above their share while others wait. */
final class SurplusTracker {
  private final PendingDecisions decisions;
  private Map<ApplicationAccount, Resources> surpluses = Map.of();

  SurplusTracker(PendingDecisions decisions) {
    this.decisions = decisions;
  }

  Resources of(ApplicationAccount account) {
    return surpluses.getOrDefault(account, Resources.NONE);
  }

  void clear() {
    replace(Map.of());
  }

  /** All that is borrowed is surplus, once an ask for the label is owed room. */
  void update(FairShares shares, List<ApplicationAccount> borrowers) {
    Set<Resources> awaited = otherResourcesOwed(shares);
    Map<ApplicationAccount, Resources> next = new LinkedHashMap<>();
    for (ApplicationAccount account : shares.applications()) {
      Resources surplus = awaited.isEmpty() ? Resources.NONE : above(shares.of(account), account);
      if (!surplus.isNone() && wouldHelp(account, awaited)) {
        next.put(account, surplus);
      }
    }
    for (ApplicationAccount account : borrowers) {
      if (wouldHelp(account, awaited)) {
        next.put(account, account.usage().used());
      }
    }
    replace(next);
  }

  private void replace(Map<ApplicationAccount, Resources> next) {
    for (ApplicationAccount account : Iterables.concat(next.keySet(), surpluses.keySet())) {
      if (!of(account).equals(next.getOrDefault(account, Resources.NONE))
          && !account.application().isRemoved()) {
        decisions.surplusChanged(account.application().id());
      }
    }
    surpluses = next;
  }

  /**
   * What those who are owed a whole container need besides memory and vcores. One who is owed less
   * does not count, or two applications would hand the odd container back and forth.
   */
  private static Set<Resources> otherResourcesOwed(FairShares shares) {
    Set<Resources> needs = new HashSet<>();
    for (ApplicationAccount account : shares.applications()) {
      Resources used = account.usage().used();
      double share = shares.of(account);
      boolean idle = account.usage().tasks() == 0 && account.size(used) + NOISE < share;
      for (Demand demand : account.demands()) {
        Resources need = demand.shape().total();
        if (demand.isAdmitted()
            && !demand.isParked()
            && (idle || account.size(used.plus(need)) <= share + NOISE)) {
          needs.add(new Resources(0, 0, need.others()));
        }
      }
    }
    return needs;
  }

  /** Giving memory back does nothing for someone who waits for a GPU. */
  private static boolean wouldHelp(ApplicationAccount account, Set<Resources> awaited) {
    Resources obtainable = account.partition().free().plus(account.usage().used());
    return awaited.stream().anyMatch(need -> need.fitsIn(obtainable));
  }

  /** In whole containers, and never the ApplicationMaster's. */
  private static Resources above(double share, ApplicationAccount account) {
    ResourceUsage usage = account.usage();
    double above = account.size(usage.used()) - share - NOISE;
    double each = account.size(account.taskSize());
    if (above <= 0 || each == 0) {
      return Resources.NONE;
    }
    Resources tasks = usage.used().remainderAfter(usage.masters());
    return account.taskSize().times((long) Math.ceil(above / each)).min(tasks);
  }
}
