package io.weft.rm.scheduler.engine.preemption;

import com.google.common.collect.Maps;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.accounts.ShareAccount;
import io.weft.rm.scheduler.engine.accounts.UserLimits.UserAccount;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.placement.PlacedContainers;
import io.weft.rm.scheduler.engine.placement.Reservation;
import io.weft.rm.scheduler.engine.placement.Reservations;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the least that must go from a node for one container of a demand to run there. */
record VictimSelector(PlacedContainers containers, Reservations reservations) {
  interface Eligibility {
    /** Whether the victim may be taken on top of those already taken. */
    boolean allows(SchedulerContainer victim, List<SchedulerContainer> taken);
  }

  record Plan(SchedulerNode node, List<SchedulerContainer> victims) {
    /** ApplicationMasters go last. */
    static final Comparator<Plan> CHEAPEST_FIRST =
        Comparator.comparingLong(Plan::masters)
            .thenComparingLong(
                plan -> plan.victims.stream().mapToLong(each -> each.size().memoryMb()).sum())
            .thenComparingInt(plan -> plan.victims.size());

    long masters() {
      return victims.stream().filter(SchedulerContainer::isMaster).count();
    }
  }

  /** Loans first and ApplicationMasters last, small before large, and the least work lost. */
  private static final Comparator<SchedulerContainer> VICTIM_ORDER =
      Comparator.comparing(SchedulerContainer::isMaster)
          .thenComparing(container -> !container.isBorrowed())
          .thenComparingLong(container -> container.size().memoryMb())
          .thenComparing(SchedulerContainer::grantedAtMs, Comparator.reverseOrder())
          .thenComparing(SchedulerContainer::id, Comparator.reverseOrder());

  Optional<Plan> plan(SchedulerNode node, Demand demand, Eligibility eligibility) {
    if (!demand.shape().need().fitsIn(node.capacity())) {
      return Optional.empty();
    }
    List<SchedulerContainer> candidates = new ArrayList<>(containers.on(node));
    candidates.sort(VICTIM_ORDER);
    List<SchedulerContainer> victims = new ArrayList<>();
    Iterator<SchedulerContainer> next = candidates.iterator();
    for (Resources lack = lack(node, demand, victims); !lack.isNone(); ) {
      if (!next.hasNext()) {
        return Optional.empty();
      }
      SchedulerContainer candidate = next.next();
      if (!candidate.isMarked() && eligibility.allows(candidate, victims)) {
        victims.add(candidate);
        Resources less = lack(node, demand, victims);
        if (less.equals(lack)) {
          victims.remove(candidate);
        }
        lack = less;
      }
    }
    // A large victim may have made smaller ones needless.
    for (SchedulerContainer victim : List.copyOf(victims)) {
      List<SchedulerContainer> others = new ArrayList<>(victims);
      others.remove(victim);
      if (lack(node, demand, others).isNone()) {
        victims.remove(victim);
      }
    }
    return Optional.of(new Plan(node, victims));
  }

  /** Whether a marked victim must still go. Others may have ended by themselves meanwhile. */
  boolean isInTheWay(SchedulerContainer victim, Demand demand) {
    SchedulerNode node = victim.node();
    Resources need = demand.shape().need();
    Resources others = eventualUse(node).plus(victim.size()).minus(need);
    boolean inTheWay = !excess(need, others, node.capacity()).isNone();
    UserAccount user = demand.account().user();
    inTheWay |= user.isAtLimit() && victim.account().user().equals(user);
    for (ShareAccount account = demand.account(); account != null; account = account.above()) {
      Resources held = account.usage().eventual().plus(victim.size()).minus(need);
      inTheWay |=
          account.isCapped()
              && victim.account().isWithin(account)
              && !excess(need, held, account.maximum()).isNone();
    }
    return inTheWay;
  }

  /** What would still be missing, on the node and under each limit, with the victims gone. */
  private Resources lack(SchedulerNode node, Demand demand, List<SchedulerContainer> victims) {
    Resources need = demand.shape().need();
    Resources taken = eventualUse(node);
    for (SchedulerContainer victim : victims) {
      taken = taken.minus(victim.size());
    }
    Resources lack = excess(need, taken, node.capacity());
    UserAccount user = demand.account().user();
    if (user.isAtLimit()) {
      // Only their own containers can make way.
      lack = lack.plus(need.remainderAfter(sizeOfUser(user, victims)));
    }
    for (ShareAccount account = demand.account(); account != null; account = account.above()) {
      if (account.isCapped()) {
        // One node may not undo all of an excess over a lowered maximum. Later claims take the
        // rest.
        Resources withinMaximum = account.usage().eventual().min(account.maximum());
        Resources held = withinMaximum.minus(sizeWithin(account, victims));
        lack = lack.plus(excess(need, held, account.maximum()));
      }
    }
    return lack;
  }

  /** What will be held on the node once the preemptions under way are through. */
  private Resources eventualUse(SchedulerNode node) {
    Resources held = node.used();
    for (SchedulerContainer container : containers.on(node)) {
      held = container.isMarked() ? held.minus(container.size()) : held;
    }
    for (Reservation reservation : reservations.on(node)) {
      held = reservation.isPreempting() ? held.plus(reservation.demand().shape().need()) : held;
    }
    return held;
  }

  /** What those of the containers that belong to the account add up to. */
  static Resources sizeWithin(ShareAccount account, List<SchedulerContainer> containers) {
    Resources size = Resources.NONE;
    for (SchedulerContainer container : containers) {
      size = container.account().isWithin(account) ? size.plus(container.size()) : size;
    }
    return size;
  }

  static Resources sizeOfUser(UserAccount user, List<SchedulerContainer> containers) {
    return containers.stream()
        .filter(container -> container.account().user().equals(user))
        .map(SchedulerContainer::size)
        .reduce(Resources.NONE, Resources::plus);
  }

  /** By how much the need and what is taken exceed the limit, in the resources that are needed. */
  private static Resources excess(Resources need, Resources taken, Resources limit) {
    Resources excess = taken.plus(need).remainderAfter(limit);
    Map<String, Long> others = Maps.filterKeys(excess.others(), need.others()::containsKey);
    return new Resources(excess.memoryMb(), need.vcores() == 0 ? 0 : excess.vcores(), others);
  }
}
