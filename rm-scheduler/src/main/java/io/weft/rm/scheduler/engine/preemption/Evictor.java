package io.weft.rm.scheduler.engine.preemption;

import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.placement.Reservation;
import io.weft.rm.scheduler.engine.placement.Reservations;
import io.weft.rm.scheduler.engine.preemption.VictimSelector.Eligibility;
import io.weft.rm.scheduler.engine.preemption.VictimSelector.Plan;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Takes room for a demand: reserves it, warns the victims, waits, and then stops those that are
 * still in the way. The reservation is what keeps the room from going back to them.
 */
record Evictor(SchedulerContext context, Reservations reservations, VictimSelector selector) {
  private static final int NODES_TO_COMPARE = 8;

  /** How long stopped containers may take to go before the room is given up. */
  private static final long STOPPING_MS = 60_000;

  /**
   * Starts to clear room for one container, or for a whole gang, and returns whether it could.
   *
   * @param nodes the best last; those that cannot be cleared are removed
   */
  boolean claim(
      Demand demand, List<SchedulerNode> nodes, ClaimSearch.Grounds grounds, Duration grace) {
    Eligibility eligibility = grounds.eligibility();
    Optional<Plan> first =
        reservations.mayPreemptFor(demand)
            ? cheapest(demand, nodes, eligibility)
            : Optional.empty();
    if (first.isEmpty()) {
      return false;
    }
    Reservation reservation = reservations.open(demand, true);
    add(reservation, first.get());
    while (reservation.nodes().size() < demand.shape().containers()) {
      // A gang may need free room on nodes where there is nobody to preempt.
      Optional<Plan> next =
          freeRoom(demand, eligibility).or(() -> cheapest(demand, nodes, eligibility));
      if (next.isEmpty()) {
        reservations.cancel(reservation);
        return false;
      }
      add(reservation, next.get());
    }
    reservations.confirm(reservation);
    reservations.trim(demand);
    reservations.recheck(reservation);
    reservation.victims().forEach(victim -> context.decisions().warn(victim.id()));
    reservation.setTimer(
        context.timers().after(grace.toMillis(), () -> evict(reservation, grounds)));
    return true;
  }

  private Optional<Plan> freeRoom(Demand demand, Eligibility eligibility) {
    return demand.reach().stream()
        .map(preference -> preference.withRoom(demand::permits))
        .filter(Objects::nonNull)
        .findFirst()
        .flatMap(node -> selector.plan(node, demand, eligibility));
  }

  private Optional<Plan> cheapest(
      Demand demand, List<SchedulerNode> nodes, Eligibility eligibility) {
    List<Plan> options = new ArrayList<>();
    int sparingMasters = 0;
    for (int i = nodes.size() - 1; i >= 0 && sparingMasters < NODES_TO_COMPARE; i--) {
      Optional<Plan> option = selector.plan(nodes.get(i), demand, eligibility);
      if (option.isEmpty()) {
        nodes.remove(i);
      } else {
        options.add(option.get());
        sparingMasters += option.get().masters() == 0 ? 1 : 0;
      }
    }
    return options.stream().min(Plan.CHEAPEST_FIRST);
  }

  private void add(Reservation reservation, Plan plan) {
    reservation.addVictims(plan.victims());
    reservations.extend(reservation, plan.node());
  }

  private void evict(Reservation reservation, ClaimSearch.Grounds grounds) {
    if (!grounds.stillOwed().getAsBoolean()) {
      reservations.cancel(reservation);
      return;
    }
    for (SchedulerContainer victim : reservation.victims()) {
      if (selector.isInTheWay(victim, reservation.demand())) {
        victim.markPreempted();
        context.decisions().preempt(victim.id(), grounds.reason());
      } else {
        victim.spareIfOnlyWarned();
      }
    }
    reservation.setTimer(
        context.timers().after(STOPPING_MS, () -> reservations.cancel(reservation)));
    reservations.recheck(reservation);
  }
}
