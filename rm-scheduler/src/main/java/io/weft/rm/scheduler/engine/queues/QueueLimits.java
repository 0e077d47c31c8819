package io.weft.rm.scheduler.engine.queues;

import io.weft.rm.scheduler.engine.accounts.Account;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerQueue;
import io.weft.rm.scheduler.policy.Limits;
import io.weft.rm.scheduler.policy.Quota;
import io.weft.rm.scheduler.policy.Shares;
import org.jspecify.annotations.Nullable;

/** Checks the limits that a queue puts on each grant: its maximum, and its user limit. */
public final class QueueLimits {
  private QueueLimits() {}

  /** Whether the queue has any limit that could hold the demand back, however large the cluster. */
  public static boolean applyTo(Demand demand) {
    SchedulerQueue leaf = demand.application().queue();
    Limits limits = leaf.definition().limits();
    String label = demand.partition().label();
    boolean guaranteedAll = true;
    for (SchedulerQueue queue : leaf.lineage()) {
      Shares shares = queue.definition().shares();
      if (!shares.maximum().apply(label).equals(Quota.ALL)) {
        return true;
      }
      guaranteedAll &= shares.guarantee().apply(label).equals(Quota.ALL);
    }
    double factorForAll = guaranteedAll ? 1 : Double.POSITIVE_INFINITY;
    return !limits.eachApplication().total().equals(Quota.ALL)
        || limits
            .userShare()
            .filter(user -> user.leastFraction() < 1 || user.guaranteeFactor() < factorForAll)
            .isPresent();
  }

  /**
   * The highest account, from the demand's application up, whose maximum leaves no room for it.
   *
   * @param sparingPromises counting as taken what preemption is clearing for other queues
   */
  public static @Nullable Account atMaximum(Demand demand, boolean sparingPromises) {
    Account highest = null;
    for (Account account = demand.account(); account != null; account = account.parent()) {
      if (account.isCapped() && !demand.shape().total().fitsIn(account.room(sparingPromises))) {
        highest = account;
      }
    }
    return highest;
  }

  public static boolean isAtUserLimit(Demand demand) {
    return demand.account().user().isAtLimit();
  }

  /**
   * Returns whether a limit stands in the demand's way. If so, all demands that it holds back are
   * skipped until it lifts.
   */
  public static boolean blockIfAtLimit(Demand demand) {
    Account full = atMaximum(demand, true);
    if (full != null) {
      full.block(demand.shape());
      return true;
    }
    if (isAtUserLimit(demand)) {
      demand.account().user().block();
      return true;
    }
    return false;
  }
}
