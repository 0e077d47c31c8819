package io.weft.rm.scheduler.engine;

import static io.weft.rm.scheduler.engine.Entitlements.NOISE;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Measure;
import io.weft.rm.scheduler.policy.PreemptionRules;
import io.weft.rm.scheduler.policy.QueueLayout.PreemptionTiming;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** One round of preemption in a partition: who is starved, and whose containers may be taken. */
final class Preemptor {
  private static final int MAX_CLAIMS = 1_000;

  private final Context context;
  private final Evictions evictions;
  private final PreemptionTiming timing;
  private final List<ApplicationAccount> applications;
  private final QueueAccount root;

  /** The nodes still worth a look. One that could not be cleared for a shape is dropped. */
  private final Map<Shape, List<Node>> candidates = new HashMap<>();

  private int claims;

  /** Entitlements must be fresh. */
  Preemptor(
      Context context,
      Evictions evictions,
      PreemptionTiming timing,
      QueueAccount root,
      List<ApplicationAccount> applications) {
    this.context = context;
    this.evictions = evictions;
    this.timing = timing;
    this.root = root;
    this.applications = applications;
  }

  void run() {
    List<ApplicationAccount> starved = new ArrayList<>();
    for (ApplicationAccount account : applications) {
      noteStarvation(account);
      if (!account.ledger().pending().isNone()
          && (isOwedGuarantee(account.above()) || isOwedShare(account))) {
        starved.add(account);
      }
    }
    double utilization = Measure.DOMINANT.of(root.ledger().used(), root.partition.total());
    if (starved.isEmpty() || utilization < timing.leastUtilization()) {
      return;
    }
    List<ApplicationAccount> greedy =
        applications.stream()
            .filter(
                each -> each.above().queue.isPreemptable() && isAboveShare(each, Resources.NONE))
            .toList();
    Resources obtainable = root.partition.free();
    for (ApplicationAccount account : greedy) {
      obtainable = obtainable.plus(account.ledger().used());
    }
    List<Node> nodes = nodesOf(greedy);
    starved.sort(Comparator.comparing(each -> each.application, Application.TURN_ORDER));
    for (ApplicationAccount account : starved) {
      for (Demand demand : account.application.demands()) {
        if (demand.account.equals(account) && demand.shape.total.fitsIn(obtainable)) {
          claimFor(demand, nodes);
        }
      }
    }
  }

  private void noteStarvation(ApplicationAccount account) {
    QueueAccount leaf = account.above();
    double threshold = leaf.queue.definition.preemption().shareThreshold();
    note(leaf, guaranteeOwed(leaf));
    note(account, threshold * account.entitlement);
  }

  private void note(Holder holder, double owed) {
    if (holder.ledger().pending().isNone() || holder.size(holder.ledger().used()) + NOISE >= owed) {
      holder.starvedSinceMs = OptionalLong.empty();
    } else if (holder.starvedSinceMs.isEmpty()) {
      holder.starvedSinceMs = OptionalLong.of(context.nowMs());
    }
  }

  private static double guaranteeOwed(QueueAccount leaf) {
    return Math.min(leaf.size(leaf.guarantee()), leaf.entitlement);
  }

  private boolean isOwedGuarantee(QueueAccount leaf) {
    return hasWaited(leaf, rules(leaf).guaranteeTimeout());
  }

  private boolean isOwedShare(ApplicationAccount account) {
    return hasWaited(account, rules(account.above()).shareTimeout());
  }

  private static PreemptionRules rules(QueueAccount leaf) {
    return leaf.queue.definition.preemption();
  }

  private boolean hasWaited(Holder holder, Optional<Duration> timeout) {
    return timeout.isPresent()
        && holder.starvedSinceMs.isPresent()
        && context.nowMs() - holder.starvedSinceMs.getAsLong() >= timeout.get().toMillis();
  }

  /** The usable nodes that run their containers, those with the least to clear first. */
  private List<Node> nodesOf(List<ApplicationAccount> accounts) {
    Set<Node> nodes = new LinkedHashSet<>();
    for (ApplicationAccount account : accounts) {
      for (Container container : account.application.containers) {
        if (container.node.usable && container.node.partition.equals(root.partition)) {
          nodes.add(container.node);
        }
      }
    }
    List<Node> sorted = new ArrayList<>(nodes);
    sorted.sort(Comparator.comparingLong(node -> node.filedFree.memoryMb()));
    return sorted;
  }

  private void claimFor(Demand demand, List<Node> nodes) {
    ApplicationAccount account = demand.account;
    QueueAccount leaf = account.above();
    boolean holdsOutForLocality = demand.isParked() && !demand.isRestricted() && !demand.isGang();
    if (!demand.isAdmitted() || holdsOutForLocality || leaf.users.isAtLimit(account.user())) {
      return;
    }
    List<Node> permitted =
        demand.isRestricted()
            ? new ArrayList<>(nodes.stream().filter(demand::permits).toList())
            : candidates.computeIfAbsent(demand.shape, shape -> new ArrayList<>(nodes));
    while (claims < MAX_CLAIMS && demand.promisedContainers() < demand.count()) {
      // Nobody claims beyond their share, so nothing that is claimed can be claimed back.
      boolean byShare = isOwedShare(account) && staysWithin(account, demand, account.entitlement);
      boolean byGuarantee =
          isOwedGuarantee(leaf)
              && staysWithin(leaf, demand, guaranteeOwed(leaf))
              && account.size(account.ledger().eventual()) < account.entitlement;
      String reason =
          "Preempted for %s, which was below its %s in queue %s."
              .formatted(
                  account.application.id(),
                  byShare ? "fair share" : "guarantee",
                  leaf.queue.path());
      Clearing.Eligibility eligibility =
          (victim, taken) ->
              (byShare || !victim.account().above().equals(leaf))
                  && mayTake(victim, taken, account);
      if (!(byShare || byGuarantee)
          || !evictions.claim(
              demand,
              permitted,
              eligibility,
              timing.grace(),
              reason,
              () -> isStillOwed(account, byShare))) {
        return;
      }
      claims++;
    }
  }

  private static boolean staysWithin(Holder holder, Demand demand, double share) {
    Resources more = demand.size.times(demand.shape.containers);
    return holder.size(holder.ledger().eventual().plus(more)) <= share + NOISE;
  }

  /** During the grace period, room may have come from elsewhere. */
  private static boolean isStillOwed(ApplicationAccount account, boolean byShare) {
    Holder holder = byShare ? account : account.above();
    double owed = byShare ? account.entitlement : guaranteeOwed(account.above());
    return holder.size(holder.ledger().eventual()) <= owed + NOISE;
  }

  /** Its application must be above its share, and so must each queue that the two do not share. */
  private static boolean mayTake(
      Container victim, List<Container> taken, ApplicationAccount claimant) {
    if (victim.account().equals(claimant) || !victim.application.queue.isPreemptable()) {
      return false;
    }
    for (Holder holder = victim.account();
        holder != null && !claimant.isWithin(holder);
        holder = holder.above()) {
      if (!isAboveShare(holder, Clearing.sizeWithin(holder, taken))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isAboveShare(Holder holder, Resources less) {
    return holder.size(Vectors.remainder(holder.ledger().eventual(), less))
        > holder.entitlement + NOISE;
  }
}
