package io.weft.rm.scheduler.engine.preemption;

import static io.weft.rm.scheduler.engine.preemption.FairShares.NOISE;

import com.google.common.base.Suppliers;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.accounts.ShareAccount;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.nodes.Shape;
import io.weft.rm.scheduler.engine.placement.Reservation;
import io.weft.rm.scheduler.engine.placement.Reservations;
import io.weft.rm.scheduler.engine.queues.QueueLimits;
import io.weft.rm.scheduler.policy.Measure;
import io.weft.rm.scheduler.policy.PreemptionRules;
import io.weft.rm.scheduler.policy.QueueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** One round of preemption in a partition: who is starved, and whose containers may be taken. */
final class Preemptor {
  private static final int MAX_CLAIMS = 1_000;

  private final QueueAccount root;
  private final Supplier<FairShares> shares;
  private final Reservations reservations;
  private final Evictor evictor;
  private final QueueLayout.PreemptionTiming timing;
  private final long nowMs;

  /** The nodes still worth a look. One that could not be cleared for a shape is dropped. */
  private final Map<Shape, List<SchedulerNode>> candidates = new HashMap<>();

  /** For each usable node that runs a possible victim, the most that could be had there. */
  private final Map<SchedulerNode, Resources> obtainable = new LinkedHashMap<>();

  private int claims;

  /** The part of the partition that is taken off each victim's share, down to its guarantee. */
  private double discount;

  /** The shares are asked for again when a grace period ends. */
  Preemptor(
      QueueAccount root,
      Supplier<FairShares> shares,
      Reservations reservations,
      Evictor evictor,
      QueueLayout.PreemptionTiming timing,
      long nowMs) {
    this.root = root;
    this.shares = shares;
    this.reservations = reservations;
    this.evictor = evictor;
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
    candidates.clear();
    obtainable.clear();
    for (ApplicationAccount account : shares.get().applications()) {
      if (account.above().queue().isPreemptable() && isAboveShare(account, Resources.NONE)) {
        account.application().containers().forEach(this::countAsObtainable);
      }
    }
    Resources mostOnANode = obtainable.values().stream().reduce(Resources.NONE, Resources::max);
    for (ApplicationAccount account : starved) {
      for (Demand demand : account.application().demands()) {
        if (demand.account().equals(account) && demand.shape().need().fitsIn(mostOnANode)) {
          claimFor(demand);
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

  private void countAsObtainable(SchedulerContainer container) {
    SchedulerNode node = container.node();
    if (node.isUsable() && node.partition().equals(root.partition())) {
      obtainable.put(
          node, obtainable.computeIfAbsent(node, SchedulerNode::free).plus(container.size()));
    }
  }

  /** The nodes that might be cleared for the demand, those with the least to clear last. */
  private List<SchedulerNode> promisingFor(Demand demand) {
    Set<SchedulerNode> reachable =
        demand.ask().strict() ? new LinkedHashSet<>() : obtainable.keySet();
    if (demand.ask().strict()) {
      demand.reach().forEach(preference -> preference.forEachNode(reachable::add));
    }
    List<SchedulerNode> nodes = new ArrayList<>();
    for (SchedulerNode node : reachable) {
      Resources room = obtainable.getOrDefault(node, Resources.NONE);
      if (demand.shape().need().fitsIn(room) && demand.permits(node)) {
        nodes.add(node);
      }
    }
    nodes.sort(
        Comparator.comparingLong(
            node -> Math.max(0, node.capacity().memoryMb() - node.used().memoryMb())));
    return nodes;
  }

  private void claimFor(Demand demand) {
    ApplicationAccount account = demand.account();
    QueueAccount leaf = account.above();
    boolean holdsOutForLocality = demand.isParked() && !demand.isRestricted() && !demand.isGang();
    if (!demand.isAdmitted() || holdsOutForLocality || QueueLimits.isAtUserLimit(demand)) {
      return;
    }
    Supplier<List<SchedulerNode>> permitted =
        Suppliers.memoize(
            () ->
                demand.isRestricted()
                    ? promisingFor(demand)
                    : candidates.computeIfAbsent(demand.shape(), shape -> promisingFor(demand)));
    while (claims < MAX_CLAIMS && promisedContainers(demand) < demand.count()) {
      // Nobody claims beyond their share, so nothing that is claimed can be claimed back.
      boolean byShare =
          discount == 0 && isOwedShare(account) && staysWithin(account, demand, shareOf(account));
      boolean byGuarantee =
          isOwedGuarantee(leaf)
              && staysWithin(leaf, demand, guaranteeOwed(leaf))
              && account.size(account.usage().eventual()) < shareOf(account);
      String reason =
          "Preempted for %s, which was below its %s in queue %s."
              .formatted(
                  account.application().id(),
                  byShare ? "fair share" : "guarantee",
                  leaf.queue().path());
      VictimSelector.Eligibility eligibility =
          (victim, taken) ->
              (byShare || !victim.account().above().equals(leaf))
                  && mayTake(victim, taken, account);
      BooleanSupplier stillOwed = () -> isStillOwed(account, byShare);
      if (!(byShare || byGuarantee)
          || !evictor.claim(
              demand, permitted.get(), eligibility, timing.grace(), reason, stillOwed)) {
        return;
      }
      claims++;
    }
  }

  /** How many of the demand's containers preemption is clearing nodes for. */
  private long promisedContainers(Demand demand) {
    return reservations.of(demand).stream().filter(Reservation::isPreempting).count()
        * demand.shape().containers();
  }

  private static boolean staysWithin(ShareAccount account, Demand demand, double share) {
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
