package io.weft.rm.scheduler.engine;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The places of one kind, such as hosts, where a demand wants containers. A place that was found
 * full is watched rather than tried again, so a long list costs little.
 */
final class Preference {
  private final Demand demand;
  private final Places places;
  private final Map<String, Integer> wanted;
  private final Set<String> promising;
  private long totalWanted;

  Preference(Demand demand, Places places, Map<String, Integer> wanted) {
    this.demand = demand;
    this.places = places;
    this.wanted = new TreeMap<>(wanted);
    this.wanted.values().removeIf(count -> count <= 0);
    this.promising = new LinkedHashSet<>(this.wanted.keySet());
    this.totalWanted = this.wanted.values().stream().mapToLong(Integer::longValue).sum();
  }

  long totalWanted() {
    return totalWanted;
  }

  Set<String> names() {
    return wanted.keySet();
  }

  boolean covers(Node node) {
    return wanted.containsKey(places.nameOf(node));
  }

  /** A node with room in one of the places, which take turns. */
  @Nullable Node find(Predicate<Node> accept) {
    for (Iterator<String> candidates = promising.iterator(); candidates.hasNext(); ) {
      String place = candidates.next();
      Node node = places.withRoom(place, demand.shape.need, accept);
      if (node != null) {
        return node;
      }
      candidates.remove();
      places.watch(place, demand.shape, this);
    }
    return null;
  }

  /** Offers the nodes with room, place by place, until one is accepted. */
  @Nullable Node withRoom(Predicate<Node> accept) {
    return firstOver(place -> places.withRoom(place, demand.shape.need, accept));
  }

  /** Offers the nodes that will have room once their tasks end, until one is accepted. */
  @Nullable Node withPotential(Predicate<Node> accept) {
    return firstOver(place -> places.withPotential(place, demand.shape.need, accept));
  }

  void forEachNode(Consumer<Node> action) {
    wanted.keySet().forEach(place -> places.forEachNode(place, action));
  }

  private interface Search {
    @Nullable Node in(String place);
  }

  private @Nullable Node firstOver(Search search) {
    for (String place : wanted.keySet()) {
      Node node = search.in(place);
      if (node != null) {
        return node;
      }
    }
    return null;
  }

  void watchAll() {
    promising.forEach(place -> places.watch(place, demand.shape, this));
    promising.clear();
  }

  void roomIn(String place) {
    promising.add(place);
    demand.unpark();
  }

  /** Treats every place as untried. */
  void forgetMisses() {
    for (String place : wanted.keySet()) {
      if (promising.add(place)) {
        places.unwatch(place, demand.shape, this);
      }
    }
  }

  void grantedOn(Node node) {
    String place = places.nameOf(node);
    Integer count = wanted.get(place);
    if (count == null) {
      return;
    }
    totalWanted--;
    if (!promising.remove(place)) {
      places.unwatch(place, demand.shape, this);
    }
    if (count == 1) {
      wanted.remove(place);
    } else {
      wanted.put(place, count - 1);
      promising.add(place);
    }
  }
}
