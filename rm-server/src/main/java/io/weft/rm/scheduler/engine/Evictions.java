package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.Decisions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Takes room for a demand: reserves it, warns the victims, waits, and then stops those that are
 * still in the way. The reservation is what keeps the room from going back to them.
 */
final class Evictions {
  private static final int NODES_TO_COMPARE = 8;

  /** How long stopped containers may take to go before the room is given up. */
  private static final long STOPPING_MS = 60_000;

  private final Context context;
  private final Reservations reservations;

  Evictions(Context context, Reservations reservations) {
    this.context = context;
    this.reservations = reservations;
  }

  /**
   * Starts to clear room for one container, or for a whole gang, and returns whether it could.
   *
   * @param nodes the best last; those that cannot be cleared are removed
   * @param stillOwed asked when the grace period is over
   */
  boolean claim(
      Demand demand,
      List<Node> nodes,
      Clearing.Eligibility eligibility,
      Duration grace,
      String reason,
      BooleanSupplier stillOwed) {
    Optional<Clearing> first =
        reservations.mayPreemptFor(demand)
            ? cheapest(demand, nodes, eligibility)
            : Optional.empty();
    if (first.isEmpty()) {
      return false;
    }
    Reservation reservation = reservations.open(demand, true);
    add(reservation, first.get());
    while (reservation.nodes.size() < demand.shape.containers) {
      // A gang may need free room on nodes where there is nobody to preempt.
      Optional<Clearing> next =
          freeRoom(demand, eligibility).or(() -> cheapest(demand, nodes, eligibility));
      if (next.isEmpty()) {
        reservations.cancel(reservation);
        return false;
      }
      add(reservation, next.get());
    }
    reservations.confirm(reservation);
    reservations.trim(demand);
    reservations.stir(reservation);
    reservation.victims.forEach(victim -> context.warnings.add(victim.id));
    reservation.alarm =
        context.alarms.after(grace.toMillis(), () -> evict(reservation, reason, stillOwed));
    return true;
  }

  private static Optional<Clearing> freeRoom(Demand demand, Clearing.Eligibility eligibility) {
    return demand.reach().stream()
        .map(preference -> preference.withRoom(demand::permits))
        .filter(Objects::nonNull)
        .findFirst()
        .flatMap(node -> Clearing.plan(node, demand, eligibility));
  }

  private static Optional<Clearing> cheapest(
      Demand demand, List<Node> nodes, Clearing.Eligibility eligibility) {
    List<Clearing> options = new ArrayList<>();
    int sparingMasters = 0;
    for (int i = nodes.size() - 1; i >= 0 && sparingMasters < NODES_TO_COMPARE; i--) {
      Optional<Clearing> option = Clearing.plan(nodes.get(i), demand, eligibility);
      if (option.isEmpty()) {
        nodes.remove(i);
      } else {
        options.add(option.get());
        sparingMasters += option.get().masters() == 0 ? 1 : 0;
      }
    }
    return options.stream().min(Clearing.CHEAPEST_FIRST);
  }

  private void add(Reservation reservation, Clearing clearing) {

    clearing.victims().forEach(victim -> victim.setDoomed(true));
    reservation.victims.addAll(clearing.victims());
    reservations.extend(reservation, clearing.node());
  }

  private void evict(Reservation reservation, String reason, BooleanSupplier stillOwed) {
    if (!stillOwed.getAsBoolean()) {
      reservations.cancel(reservation);
      return;
    }
    for (Container victim : reservation.victims) {
      if (victim.doomed && isInTheWay(victim, reservation.demand)) {
        victim.preempted = true;
        context.preemptions.add(new Decisions.Preemption(victim.id, reason));
      } else if (victim.doomed) {
        victim.setDoomed(false);
      }
    }
    reservation.alarm = context.alarms.after(STOPPING_MS, () -> reservations.cancel(reservation));
    reservations.stir(reservation);
  }

  /** Others may have ended by themselves since it was chosen. */
  private static boolean isInTheWay(Container victim, Demand demand) {
    Node node = victim.node;
    Resources need = demand.shape.need;
    Resources others = node.eventual().plus(victim.size).minus(need);
    boolean inTheWay = !Clearing.excess(need, others, node.capacity).isNone();
    for (Holder holder = demand.account; holder != null; holder = holder.above()) {
      Resources held = holder.ledger().eventual().plus(victim.size).minus(need);
      inTheWay |=
          holder.isCapped()
              && victim.account().isWithin(holder)
              && !Clearing.excess(need, held, holder.maximum()).isNone();
    }
    return inTheWay;
  }
}
