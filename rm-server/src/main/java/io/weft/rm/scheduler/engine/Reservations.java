package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * Keeps small containers from taking, piece by piece, the room that a large one waits for.
 *
 * <p>A reservation counts towards its holder's place in line but against no limit, and its demand
 * has the first claim on room that comes free elsewhere. It must not idle the cluster either: few
 * nodes are held at a time, and one on which nothing ends is given up.
 */
final class Reservations {
  static final long MOST_PATIENCE_AT_FIRST_MS = 600_000;

  private static final int NODES_PER_RESERVATION = 10;
  private static final long LEAST_PATIENCE_MS = 3_000;
  private static final long RETRY_MS = 1_000;

  /** What is kept for each partition. */
  private final class Book {
    int held;

    /** One gang at a time holds nodes, so that two cannot each hold half of what both need. */
    Optional<Reservation> gang = Optional.empty();

    /** Those for single containers, oldest first. */
    final Map<Shape, Set<Reservation>> byShape = new LinkedHashMap<>();

    /** Shapes for which nothing more can be reserved at present. */
    ShapeSet resting = ShapeSet.EMPTY;

    final Runnable wakeSoon = context.alarms.coalescing(RETRY_MS, () -> resting = ShapeSet.EMPTY);

    void rest(Shape shape) {
      resting = resting.union(shape.alone);
      wakeSoon.run();
    }
  }

  private final Context context;
  private final Map<Partition, Book> books = new HashMap<>();
  private Set<Reservation> stirred = new LinkedHashSet<>();

  Reservations(Context context) {
    this.context = context;
  }

  /** The shapes that fit nowhere and for which nothing can be reserved either. */
  ShapeSet hopeless(Partition partition) {
    return partition.shapes.unfit().intersection(book(partition).resting);
  }

  /** Reserves room for the demand or, if it cannot, stops asking for its shape for a while. */
  void reserveOrRest(Demand demand) {
    if (!reserve(demand)) {
      book(demand.partition()).rest(demand.shape);
    }
  }

  boolean reserve(Demand demand) {
    Book book = book(demand.partition());
    int most = Math.max(1, demand.partition().usableNodes() / NODES_PER_RESERVATION);
    boolean allowed =
        demand.isGang()
            ? book.gang.isEmpty()
            : book.held < most && demand.reservations.size() < demand.count();
    List<Node> nodes = allowed ? choose(demand) : List.of();
    if (nodes.size() < demand.shape.containers) {
      return false;
    }
    Reservation reservation = open(demand, false);
    nodes.forEach(node -> extend(reservation, node));
    confirm(reservation);
    bePatient(reservation);
    return true;
  }

  /** Takes the room that is free already, and then the nodes that have the least left to clear. */
  private static List<Node> choose(Demand demand) {
    Resources need = demand.shape.need;
    List<Node> chosen = new ArrayList<>();
    Map<Node, Long> taken = new HashMap<>();
    for (Preference preference : demand.reach()) {
      preference.withRoom(
          taking(demand, chosen, taken, node -> Vectors.slots(need, node.room.available())));
    }
    for (Preference preference : demand.reach()) {
      preference.withPotential(
          taking(demand, chosen, taken, node -> Vectors.slots(need, node.room.potential())));
    }
    return chosen;
  }

  private static Predicate<Node> taking(
      Demand demand, List<Node> chosen, Map<Node, Long> taken, ToLongFunction<Node> slots) {
    return node -> {
      if (node.reservations.isEmpty() && demand.permits(node)) {
        while (chosen.size() < demand.shape.containers
            && taken.getOrDefault(node, 0L) < slots.applyAsLong(node)) {
          taken.merge(node, 1L, Long::sum);
          chosen.add(node);
        }
      }
      return chosen.size() == demand.shape.containers;
    };
  }

  /** Whether the demand could start a preempting reservation, which outranks an ordinary one. */
  boolean mayPreemptFor(Demand demand) {
    return !demand.isGang()
        || book(demand.partition()).gang.filter(gang -> gang.preempting).isEmpty();
  }

  /** Starts a reservation with no nodes yet. */
  Reservation open(Demand demand, boolean preempting) {
    Reservation reservation = new Reservation(demand, preempting);
    Book book = book(demand.partition());
    if (!demand.isGang()) {
      book.held += preempting ? 0 : 1;
      book.byShape.computeIfAbsent(demand.shape, shape -> new LinkedHashSet<>()).add(reservation);
    }
    demand.reservations.add(reservation);
    return reservation;
  }

  void extend(Reservation reservation, Node node) {
    reservation.nodes.add(node);
    node.reservations.add(reservation);
    node.partition.refile(node);
    reservation.demand.account.book(reservation.ledgerPerNode());
  }

  /** Once it has all its nodes, ends the ordinary reservations that it outranks. */
  void confirm(Reservation reservation) {
    if (reservation.preempting) {
      for (Node node : reservation.nodes) {
        cancelAll(node.reservations.stream().filter(each -> !each.preempting).toList());
      }
    }
    if (reservation.demand.isGang()) {
      Book book = book(reservation.demand.partition());
      book.gang.ifPresent(this::cancel);
      book.gang = Optional.of(reservation);
    }
  }

  /** Ends the reservation, and spares those of its victims that have only been warned. */
  void cancel(Reservation reservation) {
    Demand demand = reservation.demand;
    Book book = book(demand.partition());
    if (demand.isGang()) {
      book.gang = book.gang.filter(gang -> !gang.equals(reservation));
    } else {
      book.held -= reservation.preempting ? 0 : 1;
      Set<Reservation> alike = Objects.requireNonNull(book.byShape.get(demand.shape));
      alike.remove(reservation);
      if (alike.isEmpty()) {
        book.byShape.remove(demand.shape);
      } else {
        stirred.add(alike.iterator().next());
      }
    }
    book.resting = book.resting.without(demand.shape.alone);
    reservation.alarm.cancel();
    demand.reservations.remove(reservation);
    for (Container victim : reservation.victims) {
      if (victim.doomed && !victim.preempted) {
        victim.setDoomed(false);
      }
    }
    for (Node node : reservation.nodes) {
      node.reservations.remove(reservation);
      node.partition.refile(node);
      demand.account.book(reservation.ledgerPerNode().reversed());
      stirred.addAll(node.reservations);
    }
    stirred.remove(reservation);
  }

  void cancelAll(List<Reservation> reservations) {
    new LinkedHashSet<>(reservations).forEach(this::cancel);
  }

  /** Drops what the demand has reserved beyond its count, what is not being cleared first. */
  void trim(Demand demand) {
    while (demand.reservations.size() > demand.count()) {
      List<Reservation> held = demand.reservations;
      cancel(
          held.stream()
              .filter(each -> !each.preempting)
              .findFirst()
              .orElse(held.get(held.size() - 1)));
    }
  }

  /** Room has come free on the node, which may complete a reservation there or elsewhere. */
  void roomFreedOn(Node node) {
    for (Reservation reservation : node.reservations) {
      stirred.add(reservation);
      if (!reservation.preempting) {
        bePatient(reservation);
      }
    }
    Book book = book(node.partition);
    book.gang.ifPresent(stirred::add);
    book.byShape.forEach(
        (shape, alike) -> {
          if (shape.need.fitsIn(node.room.available())) {
            stirred.add(alike.iterator().next());
          }
        });
  }

  void stir(Reservation reservation) {
    stirred.add(reservation);
  }

  /** The reservations that may have become complete since the last call. */
  Set<Reservation> takeStirred() {
    if (stirred.isEmpty()) {
      return Set.of();
    }
    Set<Reservation> taken = stirred;
    stirred = new LinkedHashSet<>();
    return taken;
  }

  /** The nodes are looked at only once nothing has ended for a while, since a gang has many. */
  private void bePatient(Reservation reservation) {
    reservation.alarm.cancel();
    reservation.alarm = context.alarms.after(LEAST_PATIENCE_MS, () -> waitForTasks(reservation));
  }

  /** Waits until every task in its way has run for longer than any before it on its node. */
  private void waitForTasks(Reservation reservation) {
    Demand demand = reservation.demand;
    long nowMs = context.nowMs();
    long clearAtMs =
        reservation.nodes.stream().mapToLong(Node::expectedClearAtMs).max().orElseThrow();
    long neededMs = Math.max(nowMs, clearAtMs + LEAST_PATIENCE_MS) - nowMs;
    if (neededMs == 0) {
      giveUp(reservation);
    } else if (neededMs <= demand.mostPatienceMs) {
      reservation.alarm = context.alarms.after(neededMs, () -> giveUp(reservation));
    } else {
      long limitMs = demand.mostPatienceMs;
      Runnable giveUpForNow =
          () -> {
            // Or it would starve among tasks that are longer than the limit.
            demand.mostPatienceMs = 2 * limitMs;
            giveUp(reservation);
          };
      reservation.alarm = context.alarms.after(limitMs, giveUpForNow);
    }
  }

  private void giveUp(Reservation reservation) {
    reservation.nodes.forEach(Node::markContainersLasting);
    cancel(reservation);
    book(reservation.demand.partition()).rest(reservation.demand.shape);
  }

  private Book book(Partition partition) {
    return books.computeIfAbsent(partition, key -> new Book());
  }
}
