package io.weft.rm.scheduler.engine;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A node and what is on it. After a change, its partition must refile it. */
final class Node {
  /**
   * What a node has to offer, or the most that any of several nodes has.
   *
   * @param available free and not reserved
   * @param potential what would be available once the containers that come and go have gone
   */
  record Room(Resources available, Resources potential) {
    static final Room NONE = new Room(Resources.NONE, Resources.NONE);

    Room larger(Room other) {
      if (other.fitsIn(this)) {
        return this;
      }
      return fitsIn(other)
          ? other
          : new Room(
              Vectors.larger(available, other.available),
              Vectors.larger(potential, other.potential));
    }

    private boolean fitsIn(Room other) {
      return available.fitsIn(other.available) && potential.fitsIn(other.potential);
    }
  }

  final NodeId id;
  final Set<Container> containers = new LinkedHashSet<>();

  /** Containers of no known application, which take up room until they have been stopped. */
  final Map<ContainerId, Resources> strays = new HashMap<>();

  /** Oldest first. A gang's reservation is here once for each of its containers. */
  final List<Reservation> reservations = new ArrayList<>();

  Partition partition;
  String rack;
  Resources capacity;
  boolean usable = true;
  boolean suspect;
  Resources used = Resources.NONE;
  Resources lasting = Resources.NONE;

  /** The longest that a task has taken here: a guess at how long those that run may take. */
  long longestTaskMs;

  /** How its partition has it filed: by host, by rack and among all, or nowhere if unusable. */
  List<OrderedIndex<Node, Room>> indexes = List.of();

  Room room = Room.NONE;
  Resources filedFree = Resources.NONE;
  long filedMb;
  long filedAt;

  Node(NodeId id, Partition partition, String rack, Resources capacity) {
    this.id = id;
    this.partition = partition;
    this.rack = rack;
    this.capacity = capacity;
  }

  void add(Container container) {
    containers.add(container);
    used = used.plus(container.size);
    if (container.lasting) {
      lasting = lasting.plus(container.size);
    }
  }

  void remove(Container container) {
    containers.remove(container);
    used = used.minus(container.size);
    if (container.lasting) {
      lasting = lasting.minus(container.size);
    }
  }

  /** When its present tasks will have ended, if none is longer than the longest so far. */
  long expectedClearAtMs() {
    return containers.stream()
        .filter(container -> !container.lasting)
        .mapToLong(container -> container.grantedAtMs + longestTaskMs)
        .max()
        .orElse(Long.MIN_VALUE);
  }

  /** Gives up hope that any of its present containers will end soon. */
  void markContainersLasting() {
    containers.forEach(container -> container.lasting = true);
    lasting = containers.stream().map(each -> each.size).reduce(Resources.NONE, Resources::plus);
  }

  Resources free() {
    return Vectors.remainder(capacity, used);
  }

  /** What will be held once the preemptions under way are through. */
  Resources eventual() {
    Resources held = used;
    for (Container container : containers) {
      held = container.doomed ? held.minus(container.size) : held;
    }
    for (Reservation reservation : reservations) {
      held = reservation.preempting ? held.plus(reservation.demand.shape.need) : held;
    }
    return held;
  }

  Room currentRoom() {
    Resources reserved = Resources.NONE;
    for (Reservation reservation : reservations) {
      reserved = reserved.plus(reservation.demand.shape.need);
    }
    return new Room(
        Vectors.remainder(free(), reserved),
        Vectors.remainder(capacity, Vectors.sum(lasting, reserved)));
  }

  /** What is free, less what is reserved ahead of the given reservation. */
  Resources availableTo(Reservation reservation) {
    Resources available = free();
    for (Reservation earlier : reservations.subList(0, reservations.indexOf(reservation))) {
      available = Vectors.remainder(available, earlier.demand.shape.need);
    }
    return available;
  }
}
