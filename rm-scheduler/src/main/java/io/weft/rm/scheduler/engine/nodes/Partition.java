package io.weft.rm.scheduler.engine.nodes;

import io.weft.common.resources.Resources;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that share a label. Each partition is scheduled by itself.
 *
 * <p>A partition with a label has a second one over the same nodes, for its {@link #loans}. What
 * asks without a label borrow is booked there, and so counts against no share or limit of the
 * label.
 */
public final class Partition {
  /** The one place of {@link #anywhere}. */
  static final String WHOLE = "";

  /**
   * Rescaling visits every queue and application, so growth by less than this can wait a moment.
   */
  private static final double NOTABLE_GROWTH = 0.01;

  private final String label;
  private final Partition lender;
  private final Partition loans;
  private final NodeIndex hosts;
  private final NodeIndex racks;
  private final NodeIndex anywhere;
  private final List<NodeIndex> indexes;
  private final ShapeTable shapes;
  private final Set<SchedulerNode> nodes = new LinkedHashSet<>();
  private final Map<Resources, Integer> nodesByCapacity = new LinkedHashMap<>();
  private Resources usableCapacity = Resources.NONE;
  private Resources total = Resources.NONE;
  private Resources free = Resources.NONE;
  private int usableNodes;
  private long revision;

  Partition(String label) {
    this.label = label;
    this.lender = this;
    this.hosts = new NodeIndex(node -> node.id().host());
    this.racks = new NodeIndex(node -> node.spec().rack());
    this.anywhere = new NodeIndex(node -> WHOLE);
    this.indexes = List.of(hosts, racks, anywhere);
    this.shapes = new ShapeTable();
    this.loans = label.isEmpty() ? this : new Partition(this);
  }

  private Partition(Partition lender) {
    this.label = lender.label;
    this.lender = lender;
    this.hosts = lender.hosts;
    this.racks = lender.racks;
    this.anywhere = lender.anywhere;
    this.indexes = lender.indexes;
    this.shapes = lender.shapes;
    this.loans = this;
  }

  /** Where what is borrowed on its nodes is booked. Without a label, that is this one itself. */
  public Partition loans() {
    return loans;
  }

  /** The partition that its nodes belong to. */
  public Partition lender() {
    return lender;
  }

  public boolean isOfLoans() {
    return !equals(lender);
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
    return Collections.unmodifiableSet(lender.nodes);
  }

  /** The capacity that shares are reckoned from, as of the last rescaling. */
  public Resources total() {
    return total;
  }

  /** Summed over the usable nodes, reserved or not. */
  public Resources free() {
    return lender.free;
  }

  public int usableNodes() {
    return lender.usableNodes;
  }

  /** How many nodes, usable or not, there are of each size. */
  public Map<Resources, Integer> nodesByCapacity() {
    return Collections.unmodifiableMap(lender.nodesByCapacity);
  }

  /** The node with the most room, of those that have that much. */
  public @Nullable SchedulerNode roomiest(Resources need) {
    return anywhere.withRoom(WHOLE, need, node -> true);
  }

  /** Rises with every change to its nodes or accounts. */
  public long revision() {
    return lender.revision;
  }

  /** Returns the new revision. */
  public long markChanged() {
    return ++lender.revision;
  }

  public boolean isRescaled() {
    return total.equals(lender.usableCapacity);
  }

  public boolean mustRescaleNow() {
    return !isRescaled()
        && (!total.fitsIn(lender.usableCapacity)
            || !lender.usableCapacity.fitsIn(total.scaled(1 + NOTABLE_GROWTH)));
  }

  public void rescale() {
    total = lender.usableCapacity;
    markChanged();
  }

  /** Returns its entries in the indexes, which an unusable node is not in. */
  List<NodeIndex.Listing> add(SchedulerNode node) {
    nodes.add(node);
    nodesByCapacity.merge(node.capacity(), 1, Integer::sum);
    if (!node.isUsable()) {
      return List.of();
    }
    usableNodes++;
    usableCapacity = usableCapacity.plus(node.capacity());
    return indexes.stream().map(index -> index.add(node)).toList();
  }

  void remove(SchedulerNode node) {
    nodes.remove(node);
    nodesByCapacity.computeIfPresent(
        node.capacity(), (size, count) -> count == 1 ? null : count - 1);
    if (node.isUsable()) {
      usableNodes--;
      usableCapacity = usableCapacity.minus(node.capacity());
    }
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
