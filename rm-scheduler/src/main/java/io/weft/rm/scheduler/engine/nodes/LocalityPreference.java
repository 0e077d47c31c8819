package io.weft.rm.scheduler.engine.nodes;

import com.google.common.collect.Maps;
import io.weft.rm.scheduler.Ask;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The places of one kind, such as hosts, where an ask wants containers. A place that was found full
 * is watched rather than tried again, so a long list costs little.
 */
public final class LocalityPreference implements NodeIndex.Watcher {
  private final NodeIndex index;
  private final Map<String, Integer> wanted;
  private final Shape shape;
  private final Runnable onRoom;

  /** The wanted places that are not known to be full. All others are watched. */
  private final Set<String> untried;

  private long totalWanted;

  private LocalityPreference(
      NodeIndex index, Map<String, Integer> wanted, Shape shape, Runnable onRoom) {
    this.index = index;
    this.shape = shape;
    this.onRoom = onRoom;
    this.wanted = new TreeMap<>(wanted);
    this.wanted.values().removeIf(count -> count <= 0);
    this.untried = new LinkedHashSet<>(this.wanted.keySet());
    this.totalWanted = sum(this.wanted);
  }

  /**
   * An ask's preferences, from the most wanted to the least. Unless the ask is strict, the last is
   * the whole partition.
   *
   * @param onRoom is run when a place that was found full gains room
   */
  public static List<LocalityPreference> of(
      Ask ask, Partition partition, Shape shape, Runnable onRoom) {
    BiFunction<NodeIndex, Map<String, Integer>, LocalityPreference> in =
        (index, wanted) -> new LocalityPreference(index, wanted, shape, onRoom);
    if (ask.strict()) {
      // Counts are limits only if they leave a place for every container.
      boolean enough = Math.max(sum(ask.hosts()), sum(ask.racks())) >= ask.count();
      return List.of(
          in.apply(partition.hosts(), enough ? ask.hosts() : unlimited(ask.hosts())),
          in.apply(partition.racks(), enough ? ask.racks() : unlimited(ask.racks())));
    }
    LocalityPreference anywhere =
        in.apply(partition.anywhere(), Map.of(Partition.WHOLE, Integer.MAX_VALUE));
    if (ask.hosts().isEmpty() && ask.racks().isEmpty()) {
      return List.of(anywhere);
    }
    Map<String, Integer> hosts = new HashMap<>();
    Map<String, Integer> racks = new HashMap<>();
    Predicate<SchedulerNode> largeEnough = node -> shape.need().fitsIn(node.capacity());
    for (Map.Entry<String, Integer> host : ask.hosts().entrySet()) {
      SchedulerNode node = partition.hosts().first(host.getKey(), room -> true, largeEnough);
      if (node != null) {
        hosts.put(host.getKey(), host.getValue());
        int count = Math.min(host.getValue(), ask.count());
        racks.merge(node.spec().rack(), count, (had, more) -> Math.min(had + more, ask.count()));
      }
    }
    racks.putAll(ask.racks());
    return List.of(
        in.apply(partition.hosts(), hosts), in.apply(partition.racks(), racks), anywhere);
  }

  private static long sum(Map<String, Integer> counts) {
    return counts.values().stream().mapToLong(count -> Math.max(0, count)).sum();
  }

  private static Map<String, Integer> unlimited(Map<String, Integer> counts) {
    return Maps.transformValues(counts, count -> Integer.MAX_VALUE);
  }

  public long totalWanted() {
    return totalWanted;
  }

  public Set<String> places() {
    return Collections.unmodifiableSet(wanted.keySet());
  }

  public boolean covers(SchedulerNode node) {
    return wanted.containsKey(index.nameOf(node));
  }

  /** A node with room in one of the places, which take turns. */
  public @Nullable SchedulerNode find(Predicate<SchedulerNode> accept) {
    for (Iterator<String> candidates = untried.iterator(); candidates.hasNext(); ) {
      String place = candidates.next();
      SchedulerNode node = index.withRoom(place, shape.need(), accept);
      if (node != null) {
        return node;
      }
      candidates.remove();
      index.watch(place, shape, this);
    }
    return null;
  }

  /** Offers the nodes with room, place by place, until one is accepted. */
  public @Nullable SchedulerNode withRoom(Predicate<SchedulerNode> accept) {
    return first(room -> shape.need().fitsIn(room.available()), accept);
  }

  /** Offers the nodes that will have room once their tasks end, until one is accepted. */
  public @Nullable SchedulerNode withPotential(Predicate<SchedulerNode> accept) {
    return first(room -> shape.need().fitsIn(room.potential()), accept);
  }

  private @Nullable SchedulerNode first(
      Predicate<SchedulerNode.Room> matches, Predicate<SchedulerNode> accept) {
    for (String place : wanted.keySet()) {
      SchedulerNode node = index.first(place, matches, accept);
      if (node != null) {
        return node;
      }
    }
    return null;
  }

  public void forEachNode(Consumer<SchedulerNode> action) {
    wanted.keySet().forEach(place -> index.forEachNode(place, action));
  }

  public void watchAll() {
    untried.forEach(place -> index.watch(place, shape, this));
    untried.clear();
  }

  @Override
  public void roomIn(String place) {
    untried.add(place);
    onRoom.run();
  }

  /** Treats every place as untried. */
  public void forgetMisses() {
    for (String place : wanted.keySet()) {
      if (untried.add(place)) {
        index.unwatch(place, shape, this);
      }
    }
  }

  public void grantedOn(SchedulerNode node) {
    String place = index.nameOf(node);
    Integer count = wanted.get(place);
    // One place without a limit, such as the whole partition, has nothing to keep track of.
    if (count == null || (count == Integer.MAX_VALUE && wanted.size() == 1 && !untried.isEmpty())) {
      return;
    }
    totalWanted--;
    if (!untried.remove(place)) {
      index.unwatch(place, shape, this);
    }
    if (count == 1) {
      wanted.remove(place);
    } else {
      wanted.put(place, count - 1);
      untried.add(place);
    }
  }
}
