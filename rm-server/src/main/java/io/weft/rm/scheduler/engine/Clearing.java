package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The least that must go from a node for one container of a demand to run there. */
record Clearing(Node node, List<Container> victims) {
  interface Eligibility {
    /** Whether the victim may be taken on top of those already taken. */
    boolean allows(Container victim, List<Container> taken);
  }

  /** ApplicationMasters go last. */
  static final Comparator<Clearing> CHEAPEST_FIRST =
      Comparator.comparingLong(Clearing::masters)
          .thenComparingLong(
              clearing -> clearing.victims.stream().mapToLong(each -> each.size.memoryMb()).sum())
          .thenComparingInt(clearing -> clearing.victims.size());

  /** Tasks before ApplicationMasters, small before large, and the least work lost. */
  private static final Comparator<Container> VICTIM_ORDER =
      Comparator.<Container, Boolean>comparing(container -> container.master)
          .thenComparingLong(container -> container.size.memoryMb())
          .thenComparing(container -> container.grantedAtMs, Comparator.reverseOrder())
          .thenComparing(container -> container.id, Comparator.reverseOrder());

  static Optional<Clearing> plan(Node node, Demand demand, Eligibility eligibility) {
    if (!demand.shape.need.fitsIn(node.capacity)) {
      return Optional.empty();
    }
    List<Container> candidates = new ArrayList<>(node.containers);
    candidates.sort(VICTIM_ORDER);
    List<Container> victims = new ArrayList<>();
    Iterator<Container> next = candidates.iterator();
    for (Resources lack = lack(node, demand, victims); !lack.isNone(); ) {
      if (!next.hasNext()) {
        return Optional.empty();
      }
      Container candidate = next.next();
      if (!candidate.doomed && eligibility.allows(candidate, victims)) {
        victims.add(candidate);
        Resources less = lack(node, demand, victims);
        if (less.equals(lack)) {
          victims.remove(candidate);
        }
        lack = less;
      }
    }
    // A large victim may have made smaller ones needless.
    for (Container victim : List.copyOf(victims)) {
      List<Container> others = new ArrayList<>(victims);
      others.remove(victim);
      if (lack(node, demand, others).isNone()) {
        victims.remove(victim);
      }
    }
    return Optional.of(new Clearing(node, victims));
  }

  /** What would still be missing, on the node and under each maximum, with the victims gone. */
  private static Resources lack(Node node, Demand demand, List<Container> victims) {
    Resources need = demand.shape.need;
    Resources taken = node.eventual();
    for (Container victim : victims) {
      taken = taken.minus(victim.size);
    }
    Resources lack = excess(need, taken, node.capacity);
    for (Holder holder = demand.account; holder != null; holder = holder.above()) {
      if (holder.isCapped()) {
        Resources held = holder.ledger().eventual().minus(sizeWithin(holder, victims));
        lack = lack.plus(excess(need, held, holder.maximum()));
      }
    }
    return lack;
  }

  /** By how much the need and what is taken exceed the limit, in the resources that are needed. */
  static Resources excess(Resources need, Resources taken, Resources limit) {
    Resources excess = Vectors.remainder(taken.plus(need), limit);
    Map<String, Long> others = new HashMap<>(excess.others());
    others.keySet().retainAll(need.others().keySet());
    return new Resources(excess.memoryMb(), need.vcores() == 0 ? 0 : excess.vcores(), others);
  }

  /** What those of the containers that belong to the holder add up to. */
  static Resources sizeWithin(Holder holder, List<Container> containers) {
    Resources size = Resources.NONE;
    for (Container container : containers) {
      size = container.account().isWithin(holder) ? size.plus(container.size) : size;
    }
    return size;
  }

  long masters() {
    return victims.stream().filter(victim -> victim.master).count();
  }
}
