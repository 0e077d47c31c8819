package io.weft.rm.scheduler.engine.nodes;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.support.OrderedIndex;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The nodes that share a label. Each partition is scheduled by itself. */
public final class Partition {
  /** The one place of {@link #anywhere}. */
  static final String WHOLE = "";

  /**
   * Rescaling visits every queue and application, so growth by less than this can wait a moment.
   */
  private static final double NOTABLE_GROWTH = 0.01;

  private final String label;
  private final NodeIndex hosts = new NodeIndex(node -> node.id().host());
  private final NodeIndex racks = new NodeIndex(node -> node.spec().rack());
  private final NodeIndex anywhere = new NodeIndex(node -> WHOLE);
  private final List<NodeIndex> indexes = List.of(hosts, racks, anywhere);
  private final ShapeTable shapes = new ShapeTable();
  private final Set<SchedulerNode> nodes = new LinkedHashSet<>();
  private final Map<Resources, Integer> nodesByCapacity = new LinkedHashMap<>();
  private Resources usableCapacity = Resources.NONE;
  private Resources total = Resources.NONE;
  private Resources free = Resources.NONE;
  private int usableNodes;
  private long revision;

  Partition(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  NodeIndex hosts() {
    return hosts;
  }

  NodeIndex racks() {
    return racks;
  }

  NodeIndex anywhere() {
    return anywhere;
  }

  public ShapeTable shapes() {
    return shapes;
  }

  /** Unusable ones too. */
  public Collection<SchedulerNode> nodes() {
    return Collections.unmodifiableSet(nodes);
  }

  /** The capacity that shares are reckoned from, as of the last rescaling. */
  public Resources total() {
    return total;
  }

  /** Summed over the usable nodes, reserved or not. */
  public Resources free() {
    return free;
  }

  public int usableNodes() {
    return usableNodes;
  }

  /** How many nodes, usable or not, there are of each size. */
  public Map<Resources, Integer> nodesByCapacity() {
    return Collections.unmodifiableMap(nodesByCapacity);
  }

  /** The node with the most room, of those that have that much. */
  public @Nullable SchedulerNode roomiest(Resources need) {
    return anywhere.withRoom(WHOLE, need, node -> true);
  }

  /** Rises with every change to its nodes or accounts. */
  public long revision() {
    return revision;
  }

  /** Returns the new revision. */
  public long markChanged() {
    return ++revision;
  }

  public boolean isRescaled() {
    return total.equals(usableCapacity);
  }

  public boolean mustRescaleNow() {
    return !isRescaled()
        && (!total.fitsIn(usableCapacity)
            || !usableCapacity.fitsIn(total.scaled(1 + NOTABLE_GROWTH)));
  }

  public void rescale() {
    total = usableCapacity;
    markChanged();
  }

  /** Returns the indexes that the node belongs in. */
  List<OrderedIndex<SchedulerNode, SchedulerNode.Room>> add(SchedulerNode node) {
    nodes.add(node);
    nodesByCapacity.merge(node.capacity(), 1, Integer::sum);
    if (!node.isUsable()) {
      return List.of();
    }
    usableNodes++;
    usableCapacity = usableCapacity.plus(node.capacity());
    return indexes.stream().map(index -> index.placeOf(node)).toList();
  }

  void remove(SchedulerNode node) {
    nodes.remove(node);
    nodesByCapacity.computeIfPresent(
        node.capacity(), (size, count) -> count == 1 ? null : count - 1);
    if (node.isUsable()) {
      usableNodes--;
      usableCapacity = usableCapacity.minus(node.capacity());
    }
    indexes.forEach(index -> index.prune(node));
  }

  void roomChanged(SchedulerNode node, Resources availableBefore, Resources freed) {
    free = free.plus(freed);
    Resources available = node.room().available();
    shapes.roomChanged(availableBefore, available);
    if (!available.fitsIn(availableBefore)) {
      indexes.forEach(index -> index.roomGainedOn(node));
    }
  }
}
