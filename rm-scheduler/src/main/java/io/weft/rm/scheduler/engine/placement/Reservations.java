package io.weft.rm.scheduler.engine.placement;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.nodes.LocalityPreference;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.nodes.Shape;
import io.weft.rm.scheduler.engine.nodes.ShapeSet;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps small containers from taking, piece by piece, the room that a large one waits for.
 *
 * <p>A reservation counts towards its holder's place in the serving order but against no limit, and
 * its demand has the first claim on room that comes free elsewhere. It must not idle the cluster
 * either: few nodes are held at a time, and one on which nothing ends is given up.
 */
public final class Reservations {
  private static final int NODES_PER_RESERVATION = 10;
  private static final long LEAST_IDLE_MS = 3_000;
  private static final long MOST_IDLE_AT_FIRST_MS = 600_000;
  private static final long RETRY_MS = 1_000;

  private final class InPartition {
    private int heldNodes;

    /** One gang at a time holds nodes, so that two cannot each hold half of what both need. */
    private Optional<Reservation> gang = Optional.empty();

    /** Those for single containers, oldest first. */
    private final Map<Shape, Set<Reservation>> byShape = new LinkedHashMap<>();

    /** Shapes for which nothing more can be reserved at present. */
    private ShapeSet suspended = ShapeSet.EMPTY;

    private final Runnable resumeSoon =
        context.timers().coalescing(RETRY_MS, () -> suspended = ShapeSet.EMPTY);

    void suspend(Shape shape) {
      suspended = suspended.union(shape.asSet());
      resumeSoon.run();
    }
  }

  private final SchedulerContext context;
  private final PlacedContainers containers;
  private final Map<Partition, InPartition> byPartition = new HashMap<>();
  private final ListMultimap<Demand, Reservation> byDemand = ArrayListMultimap.create();

  /** Oldest first. A gang's reservation is here once for each of its containers on the node. */
  private final ListMultimap<SchedulerNode, Reservation> byNode = ArrayListMultimap.create();

  /**
   * The longest that a demand may keep a node idle while nothing ends there, once it was raised.
   */
  private final Map<Demand, Long> mostIdleMs = new HashMap<>();

  private Set<Reservation> toRecheck = new LinkedHashSet<>();

  public Reservations(SchedulerContext context, PlacedContainers containers) {
    this.context = context;
    this.containers = containers;
  }

  public List<Reservation> of(Demand demand) {
    return byDemand.containsKey(demand) ? List.copyOf(byDemand.get(demand)) : List.of();
  }

  public List<Reservation> on(SchedulerNode node) {
    return node.isReserved() ? List.copyOf(byNode.get(node)) : List.of();
  }

  /** What is free on the node, less what is reserved there ahead of the given reservation. */
  Resources availableTo(Reservation reservation, SchedulerNode node) {
    List<Reservation> all = byNode.get(node);
    Resources available = node.free();
    for (Reservation earlier : all.subList(0, all.indexOf(reservation))) {
      available = available.remainderAfter(earlier.demand().shape().need());
    }
    return available;
  }

  /** The shapes that fit nowhere and for which nothing can be reserved either. */
  ShapeSet unreservable(Partition partition) {
    return partition.shapes().unfit().intersection(in(partition).suspended);
  }

  /** Reserves room for the demand or, if it cannot, stops trying for its shape for a while. */
  void reserveOrSuspend(Demand demand) {
    if (!reserve(demand)) {
      in(demand.partition()).suspend(demand.shape());
    }
  }

  boolean reserve(Demand demand) {
    InPartition state = in(demand.partition());
    int most = Math.max(1, demand.partition().usableNodes() / NODES_PER_RESERVATION);
    boolean allowed =
        demand.isGang()
            ? state.gang.isEmpty()
            : state.heldNodes < most && byDemand.get(demand).size() < demand.count();
    List<SchedulerNode> nodes = allowed ? choose(demand) : List.of();
    if (nodes.size() < demand.shape().containers()) {
      return false;
    }
    Reservation reservation = open(demand, false);
    nodes.forEach(node -> extend(reservation, node));
    confirm(reservation);
    restartTimer(reservation);
    return true;
  }

  /** Takes the room that is free already, and then the nodes that have the least left to clear. */
  private static List<SchedulerNode> choose(Demand demand) {
    List<SchedulerNode> chosen = new ArrayList<>();
    Multiset<SchedulerNode> taken = HashMultiset.create();
    for (LocalityPreference preference : demand.reach()) {
      preference.withRoom(node -> take(demand, node, node.room().available(), chosen, taken));
    }
    for (LocalityPreference preference : demand.reach()) {
      preference.withPotential(node -> take(demand, node, node.room().potential(), chosen, taken));
    }
    return chosen;
  }

  /** Chooses the node once for each container that the room holds. Returns whether that is all. */
  private static boolean take(
      Demand demand,
      SchedulerNode node,
      Resources room,
      List<SchedulerNode> chosen,
      Multiset<SchedulerNode> taken) {
    Shape shape = demand.shape();
    if (!node.isReserved() && demand.permits(node)) {
      while (chosen.size() < shape.containers()
          && taken.count(node) < room.slotsFor(shape.need())) {
        taken.add(node);
        chosen.add(node);
      }
    }
    return chosen.size() == shape.containers();
  }

  /** Whether the demand could start a preempting reservation, which outranks an ordinary one. */
  public boolean mayPreemptFor(Demand demand) {
    return !demand.isGang()
        || in(demand.partition()).gang.filter(Reservation::isPreempting).isEmpty();
  }

  /** Starts a reservation with no nodes yet. */
  public Reservation open(Demand demand, boolean preempting) {
    Reservation reservation = new Reservation(demand, preempting);
    if (!demand.isGang()) {
      InPartition state = in(demand.partition());
      state.heldNodes += preempting ? 0 : 1;
      state
          .byShape
          .computeIfAbsent(demand.shape(), shape -> new LinkedHashSet<>())
          .add(reservation);
    }
    byDemand.put(demand, reservation);
    return reservation;
  }

  public void extend(Reservation reservation, SchedulerNode node) {
    byNode.put(node, reservation);
    reservation.addNode(node);
  }

  /** Once it has all its nodes, ends the ordinary reservations that it outranks. */
  public void confirm(Reservation reservation) {
    if (reservation.isPreempting()) {
      for (SchedulerNode node : reservation.nodes()) {
        cancelAll(on(node).stream().filter(each -> !each.isPreempting()).toList());
      }
    }
    if (reservation.demand().isGang()) {
      InPartition state = in(reservation.demand().partition());
      state.gang.ifPresent(this::cancel);
      state.gang = Optional.of(reservation);
    }
  }

  public void cancel(Reservation reservation) {
    Demand demand = reservation.demand();
    InPartition state = in(demand.partition());
    if (demand.isGang()) {
      state.gang = state.gang.filter(gang -> !gang.equals(reservation));
    } else {
      state.heldNodes -= reservation.isPreempting() ? 0 : 1;
      Set<Reservation> alike = Objects.requireNonNull(state.byShape.get(demand.shape()));
      alike.remove(reservation);
      if (alike.isEmpty()) {
        state.byShape.remove(demand.shape());
      } else {
        toRecheck.add(alike.iterator().next());
      }
    }
    state.suspended = state.suspended.without(demand.shape().asSet());
    byDemand.remove(demand, reservation);
    reservation.end();
    for (SchedulerNode node : reservation.nodes()) {
      byNode.remove(node, reservation);
      toRecheck.addAll(byNode.get(node));
    }
    toRecheck.remove(reservation);
  }

  public void cancelAll(List<Reservation> reservations) {
    if (!reservations.isEmpty()) {
      new LinkedHashSet<>(reservations).forEach(this::cancel);
    }
  }

  void forget(Demand demand) {
    cancelAll(of(demand));
    mostIdleMs.remove(demand);
  }

  /** Drops what the demand has reserved beyond its count, what is not being cleared first. */
  public void trim(Demand demand) {
    List<Reservation> held = byDemand.get(demand);
    while (held.size() > demand.count()) {
      cancel(
          held.stream()
              .filter(each -> !each.isPreempting())
              .findFirst()
              .orElse(held.get(held.size() - 1)));
    }
  }

  boolean isHeld(Reservation reservation) {
    return byDemand.containsEntry(reservation.demand(), reservation);
  }

  /** Room has come free on the node, which may complete a reservation there or elsewhere. */
  public void roomFreedOn(SchedulerNode node) {
    for (Reservation reservation : on(node)) {
      toRecheck.add(reservation);
      if (!reservation.isPreempting()) {
        restartTimer(reservation);
      }
    }
    InPartition state = in(node.partition());
    state.gang.ifPresent(toRecheck::add);
    state.byShape.forEach(
        (shape, alike) -> {
          if (shape.need().fitsIn(node.room().available())) {
            toRecheck.add(alike.iterator().next());
          }
        });
  }

  public void recheck(Reservation reservation) {
    toRecheck.add(reservation);
  }

  /** The reservations that may have become complete since the last call. */
  Set<Reservation> takeToRecheck() {
    if (toRecheck.isEmpty()) {
      return Set.of();
    }
    Set<Reservation> taken = toRecheck;
    toRecheck = new LinkedHashSet<>();
    return taken;
  }

  /** The nodes are looked at only once nothing has ended for a while, since a gang has many. */
  private void restartTimer(Reservation reservation) {
    reservation.setTimer(context.timers().after(LEAST_IDLE_MS, () -> waitForTasks(reservation)));
  }

  /** Waits until every task in its way has run for longer than any before it on its node. */
  private void waitForTasks(Reservation reservation) {
    long nowMs = context.nowMs();
    long clearAtMs =
        reservation.nodes().stream().mapToLong(containers::expectedClearAtMs).max().orElseThrow();
    long neededMs = Math.max(nowMs, clearAtMs + LEAST_IDLE_MS) - nowMs;
    long limitMs = mostIdleMs.getOrDefault(reservation.demand(), MOST_IDLE_AT_FIRST_MS);
    if (neededMs == 0) {
      giveUp(reservation);
    } else if (neededMs <= limitMs) {
      reservation.setTimer(context.timers().after(neededMs, () -> giveUp(reservation)));
    } else {
      Runnable giveUpForNow =
          () -> {
            // Or it would starve among tasks that are longer than the limit.
            mostIdleMs.put(reservation.demand(), 2 * limitMs);
            giveUp(reservation);
          };
      reservation.setTimer(context.timers().after(limitMs, giveUpForNow));
    }
  }

  private void giveUp(Reservation reservation) {
    for (SchedulerNode node : reservation.nodes()) {
      containers.on(node).forEach(SchedulerContainer::markLasting);
    }
    cancel(reservation);
    in(reservation.demand().partition()).suspend(reservation.demand().shape());
  }

  private InPartition in(Partition partition) {
    return byPartition.computeIfAbsent(partition, key -> new InPartition());
  }
}
