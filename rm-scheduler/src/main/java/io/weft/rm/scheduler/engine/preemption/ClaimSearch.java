package io.weft.rm.scheduler.engine.preemption;

import com.google.common.base.Suppliers;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.nodes.Shape;
import io.weft.rm.scheduler.engine.placement.Reservation;
import io.weft.rm.scheduler.engine.placement.Reservations;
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
import java.util.stream.Stream;

/** Finds nodes to clear for demands, during one round of preemption in a partition. */
final class ClaimSearch {
  /**
   * What entitles a demand to one more container, or to its whole gang.
   *
   * @param stillOwed asked when the grace period is over
   */
  record Grounds(
      VictimSelector.Eligibility eligibility, String reason, BooleanSupplier stillOwed) {}

  private record Search(String claimants, Shape shape) {}

  private static final int MAX_CLAIMS = 1_000;

  private final Partition partition;
  private final Reservations reservations;
  private final Evictor evictor;
  private final Duration grace;

  /** The nodes still worth a look. One that could not be cleared for a shape is dropped. */
  private final Map<Search, List<SchedulerNode>> candidates = new HashMap<>();

  /** For each usable node that runs a possible victim, the most that could be had there. */
  private final Map<SchedulerNode, Resources> obtainable = new LinkedHashMap<>();

  private Resources mostOnANode = Resources.NONE;
  private int claims;

  ClaimSearch(Partition partition, Reservations reservations, Evictor evictor, Duration grace) {
    this.partition = partition;
    this.reservations = reservations;
    this.evictor = evictor;
    this.grace = grace;
  }

  /** Begins afresh, on the nodes of those possible victims that are in the partition. */
  void searchAmong(Stream<SchedulerContainer> victims) {
    candidates.clear();
    obtainable.clear();
    victims.forEach(this::countAsObtainable);
    mostOnANode = obtainable.values().stream().reduce(Resources.NONE, Resources::max);
  }

  /** Claims room for one container after another, while there are grounds and victims. */
  void claimFor(Demand demand, Supplier<Optional<Grounds>> nextGrounds) {
    claimFor(demand, "", nextGrounds);
  }

  /** The demand passes over only those nodes that failed others of the same {@code claimants}. */
  void claimFor(Demand demand, String claimants, Supplier<Optional<Grounds>> nextGrounds) {
    boolean holdsOutForLocality = demand.isParked() && !demand.isRestricted() && !demand.isGang();
    if (!demand.isAdmitted() || holdsOutForLocality || !demand.shape().need().fitsIn(mostOnANode)) {
      return;
    }
    Supplier<List<SchedulerNode>> permitted =
        Suppliers.memoize(
            () ->
                demand.isRestricted()
                    ? promisingFor(demand)
                    : candidates.computeIfAbsent(
                        new Search(claimants, demand.shape()), first -> promisingFor(demand)));
    while (claims < MAX_CLAIMS && promisedContainers(demand) < demand.count()) {
      Optional<Grounds> grounds = nextGrounds.get();
      if (grounds.isEmpty() || !evictor.claim(demand, permitted.get(), grounds.get(), grace)) {
        return;
      }
      claims++;
    }
  }

  private void countAsObtainable(SchedulerContainer container) {
    SchedulerNode node = container.node();
    if (node.isUsable() && node.partition().equals(partition)) {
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

  /** How many of the demand's containers preemption is clearing nodes for. */
  private long promisedContainers(Demand demand) {
    return reservations.of(demand).stream().filter(Reservation::isPreempting).count()
        * demand.shape().containers();
  }
}
