package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The nodes that share a label. Each partition is scheduled by itself. */
final class Partition {
  /** The one place of {@link #anywhere}. */
  static final String WHOLE = "";

  /**
   * Rescaling visits every queue and application, so growth by less than this can wait a moment.
   */
  private static final double NOTABLE_GROWTH = 0.01;

  final String label;
  final Places hosts = new Places(node -> node.id.host());
  final Places racks = new Places(node -> node.rack);
  final Places anywhere = new Places(node -> WHOLE);
  final Shapes shapes = new Shapes();

  /** Unusable ones too. */
  final Set<Node> nodes = new LinkedHashSet<>();

  /** Demands that are out of the running until there is room in some particular place. */
  final Set<Demand> parked = new LinkedHashSet<>();

  /** Rises with every change to its nodes or accounts. */
  long revision;

  private final List<Places> groupings = List.of(hosts, racks, anywhere);
  private final Map<Resources, Integer> nodesByCapacity = new LinkedHashMap<>();
  private Resources usableCapacity = Resources.NONE;
  private Resources total = Resources.NONE;
  private Resources free = Resources.NONE;
  private int usableNodes;

  Partition(String label) {
    this.label = label;
  }

  /** The capacity that shares are reckoned from, as of the last rescaling. */
  Resources total() {
    return total;
  }

  /** Summed over the usable nodes, reserved or not. */
  Resources free() {
    return free;
  }

  int usableNodes() {
    return usableNodes;
  }

  /** How many nodes, usable or not, there are of each size. */
  Map<Resources, Integer> nodesByCapacity() {
    return nodesByCapacity;
  }

  boolean isRescaled() {
    return total.equals(usableCapacity);
  }

  boolean mustRescaleNow() {
    return !isRescaled()
        && (!total.fitsIn(usableCapacity)
            || !usableCapacity.fitsIn(Vectors.scaled(total, 1 + NOTABLE_GROWTH)));
  }

  void adoptCapacity() {
    total = usableCapacity;
    revision++;
  }

  void add(Node node) {
    nodes.add(node);
    nodesByCapacity.merge(node.capacity, 1, Integer::sum);
    if (node.usable) {
      usableNodes++;
      usableCapacity = usableCapacity.plus(node.capacity);
      file(node, groupings.stream().map(places -> places.indexFor(node)).toList());
    }
    revision++;
  }

  void remove(Node node) {
    nodes.remove(node);
    nodesByCapacity.computeIfPresent(node.capacity, (size, count) -> count == 1 ? null : count - 1);
    if (node.usable) {
      usableNodes--;
      usableCapacity = usableCapacity.minus(node.capacity);
    }
    file(node, List.of());
    groupings.forEach(places -> places.prune(node));
  }

  /** Follows a change in what the node holds or has reserved. */
  void refile(Node node) {
    file(node, node.indexes);
  }

  private void file(Node node, List<OrderedIndex<Node, Node.Room>> indexes) {
    node.indexes.forEach(index -> index.remove(node));
    boolean present = !indexes.isEmpty();
    Resources before = node.room.available();
    Resources freeNow = present ? node.free() : Resources.NONE;
    free = free.minus(node.filedFree).plus(freeNow);
    node.indexes = indexes;
    node.filedFree = freeNow;
    node.room = present ? node.currentRoom() : Node.Room.NONE;
    node.filedMb = node.room.available().memoryMb();
    node.filedAt = revision++;
    indexes.forEach(index -> index.add(node));
    Resources after = node.room.available();
    shapes.roomChanged(before, after);
    if (!after.fitsIn(before)) {
      groupings.forEach(places -> places.roomGainedOn(node));
    }
  }
}
