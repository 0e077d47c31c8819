package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A partition's usable nodes grouped one way, such as by rack, and who waits for room in each. */
final class Places {
  /** Most free memory first, and among equals the longest undisturbed: this spreads containers. */
  private static final Comparator<Node> ROOMIEST_FIRST =
      (first, second) -> {
        int byMemory = Long.compare(second.filedMb, first.filedMb);
        return byMemory != 0 ? byMemory : Long.compare(first.filedAt, second.filedAt);
      };

  private final Function<Node, String> naming;
  private final Map<String, OrderedIndex<Node, Node.Room>> nodes = new HashMap<>();
  private final Map<String, Map<Shape, Set<Preference>>> watchers = new HashMap<>();

  Places(Function<Node, String> naming) {
    this.naming = naming;
  }

  String nameOf(Node node) {
    return naming.apply(node);
  }

  /** The index of the node's place, in which the node is to be filed. */
  OrderedIndex<Node, Node.Room> indexFor(Node node) {
    return nodes.computeIfAbsent(
        nameOf(node),
        name -> new OrderedIndex<>(ROOMIEST_FIRST, each -> each.room, Node.Room::larger));
  }

  /** Forgets the node's place if that was its last node. */
  void prune(Node node) {
    nodes.computeIfPresent(nameOf(node), (name, index) -> index.isEmpty() ? null : index);
  }

  /** The roomiest accepted node in the place with that much available. */
  @Nullable Node withRoom(String place, Resources need, Predicate<Node> accept) {
    return first(place, room -> need.fitsIn(room.available()), accept);
  }

  /** The roomiest accepted node in the place that will have that much once its tasks end. */
  @Nullable Node withPotential(String place, Resources need, Predicate<Node> accept) {
    return first(place, room -> need.fitsIn(room.potential()), accept);
  }

  @Nullable Node any(String place, Predicate<Node> accept) {
    return first(place, room -> true, accept);
  }

  void forEachNode(String place, Consumer<Node> action) {
    OrderedIndex<Node, Node.Room> index = nodes.get(place);
    if (index != null) {
      index.forEach(room -> true, action);
    }
  }

  private @Nullable Node first(String place, Predicate<Node.Room> matches, Predicate<Node> accept) {
    OrderedIndex<Node, Node.Room> index = nodes.get(place);
    return index == null ? null : index.first(matches, accept);
  }

  /** Tells the preference, once, when a node in the place gains room for the shape. */
  void watch(String place, Shape shape, Preference preference) {
    watchers
        .computeIfAbsent(place, name -> new LinkedHashMap<>())
        .computeIfAbsent(shape, key -> new LinkedHashSet<>())
        .add(preference);
  }

  void unwatch(String place, Shape shape, Preference preference) {
    watchers.computeIfPresent(
        place,
        (name, byShape) -> {
          byShape.computeIfPresent(
              shape,
              (key, watching) ->
                  watching.remove(preference) && watching.isEmpty() ? null : watching);
          return byShape.isEmpty() ? null : byShape;
        });
  }

  void roomGainedOn(Node node) {
    String place = nameOf(node);
    Map<Shape, Set<Preference>> byShape = watchers.get(place);
    if (byShape == null) {
      return;
    }
    Iterator<Map.Entry<Shape, Set<Preference>>> entries = byShape.entrySet().iterator();
    while (entries.hasNext()) {
      Map.Entry<Shape, Set<Preference>> entry = entries.next();
      if (entry.getKey().need.fitsIn(node.room.available())) {
        entry.getValue().forEach(preference -> preference.roomIn(place));
        entries.remove();
      }
    }
    if (byShape.isEmpty()) {
      watchers.remove(place);
    }
  }
}
