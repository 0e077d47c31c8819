package io.weft.rm.scheduler.engine;

import static io.weft.rm.scheduler.engine.Entitlements.NOISE;

import io.weft.common.resources.Resources;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Tells the applications of one partition what they hold above their share while others wait. */
final class Surpluses {
  private final Context context;
  private Set<ApplicationAccount> holders = new LinkedHashSet<>();

  Surpluses(Context context) {
    this.context = context;
  }

  void clear() {
    holders.forEach(account -> set(account, Resources.NONE));
    holders.clear();
  }

  /** Entitlements must be fresh. */
  void update(List<ApplicationAccount> applications) {
    Set<Resources> awaited = rareNeedsOfDeserving(applications);
    Set<ApplicationAccount> previous = holders;
    holders = new LinkedHashSet<>();
    for (ApplicationAccount account : applications) {
      Resources surplus = awaited.isEmpty() ? Resources.NONE : aboveShare(account);
      if (!surplus.isNone() && wouldHelp(account, awaited)) {
        holders.add(account);
        previous.remove(account);
        set(account, surplus);
      }
    }
    previous.forEach(account -> set(account, Resources.NONE));
  }

  /**
   * What those who are owed a whole container need besides memory and vcores. One who is owed less
   * does not count, or two applications would hand the odd container back and forth.
   */
  private static Set<Resources> rareNeedsOfDeserving(List<ApplicationAccount> applications) {
    Set<Resources> needs = new HashSet<>();
    for (ApplicationAccount account : applications) {
      Ledger ledger = account.ledger();
      boolean idle =
          ledger.tasks() == 0 && account.size(ledger.used()) + NOISE < account.entitlement;
      for (Demand demand : account.demands) {
        if (demand.isAdmitted()
            && !demand.isParked()
            && (idle
                || account.size(ledger.used().plus(demand.shape.total))
                    <= account.entitlement + NOISE)) {
          needs.add(Vectors.rare(demand.shape.total));
        }
      }
    }
    return needs;
  }

  /** Giving memory back does nothing for someone who waits for a GPU. */
  private static boolean wouldHelp(ApplicationAccount account, Set<Resources> awaited) {
    Resources obtainable = account.partition.free().plus(account.ledger().used());
    return awaited.stream().anyMatch(need -> need.fitsIn(obtainable));
  }

  /** In whole containers, and never the ApplicationMaster's. */
  private static Resources aboveShare(ApplicationAccount account) {
    Ledger ledger = account.ledger();
    double above = account.size(ledger.used()) - account.entitlement - NOISE;
    double each = account.size(account.taskSize);
    if (above <= 0 || each == 0) {
      return Resources.NONE;
    }
    Resources tasks = Vectors.remainder(ledger.used(), ledger.masters());
    return account.taskSize.times((long) Math.ceil(above / each)).min(tasks);
  }

  private void set(ApplicationAccount account, Resources surplus) {
    if (!account.surplus.equals(surplus) && !account.application.removed) {
      context.surplusChanged.add(account.application.id());
    }
    account.surplus = surplus;
  }
}
