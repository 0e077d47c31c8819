package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.Ask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses nodes: a preferred host, then its rack, then anywhere, with a short wait at each step.
 */
final class Locality {
  private final Context context;

  Locality(Context context) {
    this.context = context;
  }

  static List<Preference> preferences(Demand demand, Ask ask) {
    Partition partition = demand.partition();
    if (ask.strict()) {
      // Counts are limits only if they leave a place for every container.
      boolean enough = Math.max(sum(ask.hosts()), sum(ask.racks())) >= ask.count();
      return List.of(
          new Preference(demand, partition.hosts, enough ? ask.hosts() : unlimited(ask.hosts())),
          new Preference(demand, partition.racks, enough ? ask.racks() : unlimited(ask.racks())));
    }
    Preference anywhere =
        new Preference(demand, partition.anywhere, Map.of(Partition.WHOLE, Integer.MAX_VALUE));
    if (ask.hosts().isEmpty() && ask.racks().isEmpty()) {
      return List.of(anywhere);
    }
    Map<String, Integer> hosts = new HashMap<>();
    Map<String, Integer> racks = new HashMap<>();
    Predicate<Node> largeEnough = node -> demand.shape.need.fitsIn(node.capacity);
    ask.hosts()
        .forEach(
            (host, count) -> {
              Node node = partition.hosts.any(host, largeEnough);
              if (node != null) {
                hosts.put(host, count);
                racks.merge(
                    node.rack,
                    Math.min(count, ask.count()),
                    (a, b) -> Math.min(a + b, ask.count()));
              }
            });
    racks.putAll(ask.racks());
    return List.of(
        new Preference(demand, partition.hosts, hosts),
        new Preference(demand, partition.racks, racks),
        anywhere);
  }

  private static long sum(Map<String, Integer> counts) {
    return counts.values().stream().mapToLong(count -> Math.max(0, count)).sum();
  }

  private static Map<String, Integer> unlimited(Map<String, Integer> counts) {
    Map<String, Integer> unlimited = new HashMap<>(counts);
    unlimited.replaceAll((place, count) -> Integer.MAX_VALUE);
    return unlimited;
  }

  /**
   * Chooses a node for each container of the demand's shape. If there are none to be had now, it
   * takes the shape or the demand out of the running until there may be.
   */
  List<Node> choose(Demand demand) {
    if (demand.isGang()) {
      List<Node> nodes = gather(demand, demand.reservations);
      if (nodes.size() == demand.shape.containers) {
        return nodes;
      }
      if (demand.isRestricted() || !demand.reservations.isEmpty()) {
        demand.reach().forEach(Preference::watchAll);
        demand.park();
      } else {
        demand
            .partition()
            .shapes
            .markUnfit(demand.shape, demand.shape.containers - (long) nodes.size());
      }
      return List.of();
    }
    Partition partition = demand.partition();
    Node roomiest = partition.anywhere.withRoom(Partition.WHOLE, demand.shape.need, node -> true);
    if (roomiest == null) {
      partition.shapes.markUnfit(demand.shape, 1);
      return List.of();
    }
    stopAvoidingIfNoOther(demand);
    boolean ideal = demand.preferences.get(0).covers(roomiest) && demand.permits(roomiest);
    Node node = ideal ? roomiest : mostPreferred(demand);
    return node == null ? List.of() : List.of(node);
  }

  private @Nullable Node mostPreferred(Demand demand) {
    long waitMs = 0;
    for (Preference preference : demand.preferences) {
      Node node = preference.find(demand::permits);
      if (node != null) {
        return node;
      }
      waitMs += context.configuration.localityWait().toMillis();
      if (!demand.reach().contains(preference) && holdsOut(demand, preference, waitMs)) {
        break;
      }
    }
    demand.park();
    return null;
  }

  /**
   * Waiting helps only if every container left has a preferred place that is about to have room.
   */
  private boolean holdsOut(Demand demand, Preference preference, long waitMs) {
    long nowMs = context.nowMs();
    long sinceMs = demand.holdingOutSinceMs.orElse(nowMs);
    long leftMs = sinceMs + waitMs - nowMs;
    if (leftMs <= 0
        || preference.totalWanted() < demand.count()
        || preference.withPotential(demand::permits) == null) {
      return false;
    }
    demand.holdingOutSinceMs = OptionalLong.of(sinceMs);
    demand.localityAlarm = context.alarms.after(leftMs, demand::unpark);
    return true;
  }

  private static void stopAvoidingIfNoOther(Demand demand) {
    if (!demand.avoided.isEmpty() && demand.reach().get(0).withPotential(demand::permits) == null) {
      demand.avoided = Set.of();
      demand.preferences.forEach(Preference::forgetMisses);
    }
  }

  /**
   * A node for as many of the shape's containers as have room now, spread as widely as may be.
   * Reserved nodes come first.
   */
  static List<Node> gather(Demand demand, List<Reservation> reservations) {
    Resources need = demand.shape.need;
    int wanted = demand.shape.containers;
    Map<Node, Long> slots = new LinkedHashMap<>();
    for (Reservation reservation : reservations) {
      reservation.nodes.forEach(
          node -> slots.put(node, Vectors.slots(need, node.availableTo(reservation))));
    }
    slots.values().removeIf(left -> left == 0);
    for (Preference preference : demand.preferences) {
      if (slots.size() < wanted) {
        preference.withRoom(
            node -> {
              if (demand.permits(node)) {
                slots.putIfAbsent(node, Vectors.slots(need, node.room.available()));
              }
              return slots.size() == wanted;
            });
      }
    }
    List<Node> nodes = new ArrayList<>();
    while (nodes.size() < wanted && !slots.isEmpty()) {
      slots.keySet().stream().limit(wanted - (long) nodes.size()).forEach(nodes::add);
      slots.replaceAll((node, left) -> left - 1);
      slots.values().removeIf(left -> left == 0);
    }
    return nodes;
  }
}
