package io.weft.rm.scheduler.engine.placement;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.nodes.LocalityPreference;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses nodes: a preferred host, then its rack, then anywhere, with a short wait at each step.
 */
record NodeSelector(SchedulerContext context, Reservations reservations) {

  /**
   * Chooses a node for each container of the demand's shape. If there are none to be had now, it
   * has the shape or the demand skipped until there may be.
   */
  List<SchedulerNode> choose(Demand demand) {
    if (demand.isGang()) {
      return chooseForGang(demand);
    }
    SchedulerNode roomiest = demand.partition().roomiest(demand.shape().need());
    if (roomiest == null) {
      demand.partition().shapes().markUnfit(demand.shape(), 1);
      return List.of();
    }
    demand.stopAvoidingIfNoOther();
    boolean ideal = demand.preferences().get(0).covers(roomiest) && demand.permits(roomiest);
    SchedulerNode node = ideal ? roomiest : mostPreferred(demand);
    return node == null ? List.of() : List.of(node);
  }

  private List<SchedulerNode> chooseForGang(Demand demand) {
    List<Reservation> held = reservations.of(demand);
    List<SchedulerNode> nodes = gather(demand, held);
    int missing = demand.shape().containers() - nodes.size();
    if (missing == 0) {
      return nodes;
    }
    if (demand.isRestricted() || !held.isEmpty()) {
      demand.reach().forEach(LocalityPreference::watchAll);
      demand.park();
    } else {
      demand.partition().shapes().markUnfit(demand.shape(), missing);
    }
    return List.of();
  }

  private @Nullable SchedulerNode mostPreferred(Demand demand) {
    long waitMs = 0;
    for (LocalityPreference preference : demand.preferences()) {
      SchedulerNode node = preference.find(demand::permits);
      if (node != null) {
        return node;
      }
      waitMs += context.configuration().localityWait().toMillis();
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
  private boolean holdsOut(Demand demand, LocalityPreference preference, long waitMs) {
    long nowMs = context.nowMs();
    long leftMs = waitMs - demand.heldOutMs(nowMs);
    if (leftMs <= 0
        || preference.totalWanted() < demand.count()
        || preference.withPotential(demand::permits) == null) {
      return false;
    }
    demand.holdOut(nowMs, context.timers().after(leftMs, demand::unpark));
    return true;
  }

  /**
   * A node for as many of the shape's containers as have room now, spread as widely as may be.
   * Reserved nodes come first. A node's entries are together, so that neighbouring ranks share it.
   */
  List<SchedulerNode> gather(Demand demand, List<Reservation> held) {
    Resources need = demand.shape().need();
    int wanted = demand.shape().containers();
    Map<SchedulerNode, Long> slots = new LinkedHashMap<>();
    for (Reservation reservation : held) {
      for (SchedulerNode node : reservation.nodes()) {
        slots.put(node, reservations.availableTo(reservation, node).slotsFor(need));
      }
    }
    slots.values().removeIf(left -> left == 0);
    for (LocalityPreference preference : demand.preferences()) {
      if (slots.size() < wanted) {
        preference.withRoom(
            node -> {
              if (demand.permits(node)) {
                slots.putIfAbsent(node, node.room().available().slotsFor(need));
              }
              return slots.size() == wanted;
            });
      }
    }
    Multiset<SchedulerNode> nodes = LinkedHashMultiset.create();
    while (nodes.size() < wanted && !slots.isEmpty()) {
      slots.keySet().stream().limit(wanted - (long) nodes.size()).forEach(nodes::add);
      slots.replaceAll((node, left) -> left - 1);
      slots.values().removeIf(left -> left == 0);
    }
    return List.copyOf(nodes);
  }
}
