package io.weft.rm.scheduler.engine.preemption;

import static io.weft.rm.scheduler.engine.preemption.FairShares.NOISE;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.accounts.ShareAccount;
import io.weft.rm.scheduler.engine.queues.QueueLimits;
import io.weft.rm.scheduler.policy.Measure;
import io.weft.rm.scheduler.policy.PreemptionRules;
import io.weft.rm.scheduler.policy.QueueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One round of preemption between queues: who is starved, and whose containers may be taken. */
final class Preemptor {
  private final QueueAccount root;
  private final Supplier<FairShares> shares;
  private final ClaimSearch search;
  private final QueueLayout.PreemptionTiming timing;
  private final long nowMs;

  /** The part of the partition that is taken off each victim's share, down to its guarantee. */
  private double discount;

  /** The shares are asked for again when a grace period ends. */
  Preemptor(
      QueueAccount root,
      Supplier<FairShares> shares,
      ClaimSearch search,
      QueueLayout.PreemptionTiming timing,
      long nowMs) {
    this.root = root;
    this.shares = shares;
    this.search = search;
    this.timing = timing;
    this.nowMs = nowMs;
  }

  void run() {
    List<ApplicationAccount> starved = new ArrayList<>();
    for (ApplicationAccount account : shares.get().applications()) {
      QueueAccount leaf = account.above();
      noteOwed(leaf, guaranteeOwed(leaf));
      noteOwed(account, rules(leaf).shareThreshold() * shareOf(account));
      if (!account.usage().pending().isNone() && (isOwedGuarantee(leaf) || isOwedShare(account))) {
        starved.add(account);
      }
    }
    double utilization = Measure.DOMINANT.of(root.usage().used(), root.partition().total());
    if (starved.isEmpty() || utilization < timing.leastUtilization()) {
      return;
    }
    starved.sort(
        Comparator.comparing(ApplicationAccount::application, SchedulerApplication.START_ORDER));
    claimForAll(starved);

    // Shares include the free room, which may lie in pieces too small for those who still wait.
    discount = Measure.MEMORY.of(root.partition().free(), root.partition().total());
    starved.removeIf(account -> !isOwedGuarantee(account.above()));
    if (discount > 0 && !starved.isEmpty()) {
      claimForAll(starved);
    }
  }

  private void claimForAll(List<ApplicationAccount> starved) {
    search.searchAmong(
        shares.get().applications().stream()
            .filter(account -> account.above().queue().isPreemptable())
            .filter(account -> isAboveShare(account, Resources.NONE))
            .flatMap(account -> account.application().containers().stream()));
    for (ApplicationAccount account : starved) {
      for (Demand demand : account.application().demands()) {
        if (demand.account().equals(account) && !QueueLimits.isAtUserLimit(demand)) {
          search.claimFor(demand, () -> groundsFor(demand));
        }
      }
    }
  }

  private double shareOf(ShareAccount account) {
    return shares.get().of(account);
  }

  private void noteOwed(ShareAccount account, double owed) {
    account.noteOwed(account.size(account.usage().used()) + NOISE < owed, nowMs);
  }

  private double guaranteeOwed(QueueAccount leaf) {
    return Math.min(leaf.size(leaf.guarantee()), shareOf(leaf));
  }

  private boolean isOwedGuarantee(QueueAccount leaf) {
    return hasWaited(leaf, rules(leaf).guaranteeTimeout());
  }

  private boolean isOwedShare(ApplicationAccount account) {
    return hasWaited(account, rules(account.above()).shareTimeout());
  }

  private static PreemptionRules rules(QueueAccount leaf) {
    return leaf.definition().preemption();
  }

  private boolean hasWaited(ShareAccount account, Optional<Duration> timeout) {
    return timeout.isPresent() && account.hasStarvedFor(timeout.get(), nowMs);
  }

  private Optional<ClaimSearch.Grounds> groundsFor(Demand demand) {
    ApplicationAccount account = demand.account();
    QueueAccount leaf = account.above();
    // Nobody claims beyond their share, so nothing that is claimed can be claimed back.
    boolean byShare =
        discount == 0 && isOwedShare(account) && staysWithin(account, demand, shareOf(account));
    boolean byGuarantee =
        isOwedGuarantee(leaf)
            && staysWithin(leaf, demand, guaranteeOwed(leaf))
            && account.size(account.usage().eventual()) < shareOf(account);
    if (!byShare && !byGuarantee) {
      return Optional.empty();
    }
    return Optional.of(
        new ClaimSearch.Grounds(
            (victim, taken) ->
                (byShare || !victim.account().above().equals(leaf))
                    && mayTake(victim, taken, account),
            "Preempted for %s, which was below its %s in queue %s."
                .formatted(
                    account.application().id(),
                    byShare ? "fair share" : "guarantee",
                    leaf.queue().path()),
            () -> isStillOwed(account, byShare)));
  }

  static boolean staysWithin(ShareAccount account, Demand demand, double share) {
    Resources more = demand.size().times(demand.shape().containers());
    return account.size(account.usage().eventual().plus(more)) <= share + NOISE;
  }

  /** During the grace period, room may have come from elsewhere. */
  private boolean isStillOwed(ApplicationAccount account, boolean byShare) {
    ShareAccount claimant = byShare ? account : account.above();
    double owed = byShare ? shareOf(account) : guaranteeOwed(account.above());
    return claimant.size(claimant.usage().eventual()) <= owed + NOISE;
  }

  /** Its application must be above its share, and so must each queue that the two do not share. */
  private boolean mayTake(
      SchedulerContainer victim, List<SchedulerContainer> taken, ApplicationAccount claimant) {
    if (victim.account().equals(claimant) || !victim.application().queue().isPreemptable()) {
      return false;
    }
    for (ShareAccount account = victim.account();
        account != null && !claimant.isWithin(account);
        account = account.above()) {
      if (!isAboveShare(account, VictimSelector.sizeWithin(account, taken))) {
        return false;
      }
    }
    return true;
  }

  private boolean isAboveShare(ShareAccount account, Resources less) {
    double guaranteed = Math.min(shareOf(account), account.size(account.guarantee()));
    double share = Math.max(guaranteed, shareOf(account) - discount);
    return account.size(account.usage().eventual().remainderAfter(less)) > share + NOISE;
  }
}
