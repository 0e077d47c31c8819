package io.weft.rm.scheduler.engine.nodes;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.support.OrderedIndex;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A partition's usable nodes by place, such as by rack, and who waits for room in each place. A
 * node whose room has changed is sorted again only before the next search, so that many changes
 * cost one move, and an index that nobody searches costs none.
 */
final class NodeIndex {
  interface Watcher {
    void roomIn(String place);
  }

  /** One node's entry. */
  final class Listing {
    private final SchedulerNode node;
    private final OrderedIndex<Listing, SchedulerNode.Room> place;

    // What it is sorted by. These change only while it is out of its place.
    private long availableMb;
    private long changedAt;

    private boolean isStale;

    private Listing(SchedulerNode node, OrderedIndex<Listing, SchedulerNode.Room> place) {
      this.node = node;
      this.place = place;
      enter();
    }

    void roomChanged() {
      if (!isStale) {
        isStale = true;
        stale.add(this);
      }
    }

    /** Forgets the place too, if this was its last node. */
    void remove() {
      sortStale();
      place.remove(this);
      if (place.isEmpty()) {
        nodes.remove(nameOf(node));
      }
    }

    private void enter() {
      isStale = false;
      availableMb = node.room().available().memoryMb();
      changedAt = node.changedAt();
      place.add(this);
    }
  }

  /** Most free memory first, and among equals the longest undisturbed: this spreads containers. */
  private static final Comparator<Listing> ROOMIEST_FIRST =
      (first, second) -> {
        int byMemory = Long.compare(second.availableMb, first.availableMb);
        return byMemory != 0 ? byMemory : Long.compare(first.changedAt, second.changedAt);
      };

  private final Function<SchedulerNode, String> naming;
  private final Map<String, OrderedIndex<Listing, SchedulerNode.Room>> nodes = new HashMap<>();
  private final Queue<Listing> stale = new ArrayDeque<>();
  private final Map<String, Map<Shape, Set<Watcher>>> watchers = new HashMap<>();

  NodeIndex(Function<SchedulerNode, String> naming) {
    this.naming = naming;
  }

  String nameOf(SchedulerNode node) {
    return naming.apply(node);
  }

  Listing add(SchedulerNode node) {
    return new Listing(
        node,
        nodes.computeIfAbsent(
            nameOf(node),
            name ->
                new OrderedIndex<>(
                    ROOMIEST_FIRST, listing -> listing.node.room(), SchedulerNode.Room::larger)));
  }

  /** The roomiest accepted node in the place with that much available. */
  @Nullable SchedulerNode withRoom(String place, Resources need, Predicate<SchedulerNode> accept) {
    return first(place, room -> need.fitsIn(room.available()), accept);
  }

  /** The roomiest accepted node in the place, of those whose room matches. */
  @Nullable SchedulerNode first(
      String place, Predicate<SchedulerNode.Room> matches, Predicate<SchedulerNode> accept) {
    sortStale();
    OrderedIndex<Listing, SchedulerNode.Room> sorted = nodes.get(place);
    Listing found =
        sorted == null ? null : sorted.first(matches, listing -> accept.test(listing.node));
    return found == null ? null : found.node;
  }

  void forEachNode(String place, Consumer<SchedulerNode> action) {
    sortStale();
    OrderedIndex<Listing, SchedulerNode.Room> sorted = nodes.get(place);
    if (sorted != null) {
      sorted.forEach(room -> true, listing -> action.accept(listing.node));
    }
  }

  private void sortStale() {
    for (Listing listing = stale.poll(); listing != null; listing = stale.poll()) {
      listing.place.remove(listing);
      listing.enter();
    }
  }

  /** Tells the watcher, once, when a node in the place gains room for the shape. */
  void watch(String place, Shape shape, Watcher watcher) {
    watchers
        .computeIfAbsent(place, name -> new LinkedHashMap<>())
        .computeIfAbsent(shape, key -> new LinkedHashSet<>())
        .add(watcher);
  }

  void unwatch(String place, Shape shape, Watcher watcher) {
    watchers.computeIfPresent(
        place,
        (name, byShape) -> {
          byShape.computeIfPresent(
              shape,
              (key, watching) -> watching.remove(watcher) && watching.isEmpty() ? null : watching);
          return byShape.isEmpty() ? null : byShape;
        });
  }

  void roomGainedOn(SchedulerNode node) {
    if (watchers.isEmpty()) {
      return;
    }
    String place = nameOf(node);
    Map<Shape, Set<Watcher>> byShape = watchers.get(place);
    if (byShape == null) {
      return;
    }
    Iterator<Map.Entry<Shape, Set<Watcher>>> entries = byShape.entrySet().iterator();
    while (entries.hasNext()) {
      Map.Entry<Shape, Set<Watcher>> entry = entries.next();
      if (entry.getKey().need().fitsIn(node.room().available())) {
        entry.getValue().forEach(watcher -> watcher.roomIn(place));
        entries.remove();
      }
    }
    if (byShape.isEmpty()) {
      watchers.remove(place);
    }
  }
}
