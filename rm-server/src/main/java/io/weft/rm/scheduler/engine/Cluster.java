package io.weft.rm.scheduler.engine;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.NodeSpec;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The nodes, their partitions and containers, and the queues that share them. */
final class Cluster {
  private final Context context;
  private final Reservations reservations;
  private final Turns turns;
  private final Map<String, Partition> partitions = new LinkedHashMap<>();
  private final Map<NodeId, Node> nodes = new HashMap<>();
  private final Map<ContainerId, Container> containers = new HashMap<>();
  private final Map<ContainerId, Node> strays = new HashMap<>();
  private final Runnable rescaleSoon;
  private QueueTree queues;

  Cluster(Context context, Reservations reservations, Turns turns) {
    this.context = context;
    this.reservations = reservations;
    this.turns = turns;
    this.queues = new QueueTree(context.layout().root(), partitions.values());
    this.rescaleSoon =
        context.alarms.coalescing(
            Context.SWEEP_INTERVAL_MS, () -> partitions.values().forEach(this::rescale));
  }

  QueueTree queues() {
    return queues;
  }

  /** Builds the queues of the current layout. No application may be in the old ones. */
  void rebuildQueues() {
    queues = new QueueTree(context.layout().root(), partitions.values());
  }

  Collection<Partition> partitions() {
    return partitions.values();
  }

  Partition partition(String label) {
    return partitions.computeIfAbsent(label, Partition::new);
  }

  @Nullable Partition findPartition(String label) {
    return partitions.get(label);
  }

  QueueAccount root(Partition partition) {
    return queues.root().account(partition);
  }

  boolean hasPendingAsks() {
    return partitions.values().stream().anyMatch(each -> !root(each).ledger().pending().isNone());
  }

  boolean hasNodes() {
    return !nodes.isEmpty();
  }

  @Nullable Node node(NodeId id) {
    return nodes.get(id);
  }

  @Nullable Container container(ContainerId id) {
    return containers.get(id);
  }

  Collection<Container> containers() {
    return containers.values();
  }

  /** Returns whether anything changed. */
  boolean put(NodeSpec spec) {
    Partition partition = partition(spec.label());
    Node known = nodes.get(spec.id());
    if (known == null) {
      Node node = new Node(spec.id(), partition, spec.rack(), spec.capacity());
      nodes.put(node.id, node);
      partition.add(node);
      return true;
    }
    if (known.partition.label.equals(spec.label())
        && known.rack.equals(spec.rack())
        && known.capacity.equals(spec.capacity())) {
      return false;
    }
    detach(known);
    known.containers.forEach(each -> each.account().book(each.ledger().reversed()));
    known.partition = partition;
    known.rack = spec.rack();
    known.capacity = spec.capacity();
    known.containers.forEach(each -> each.account().book(each.ledger()));
    partition.add(known);
    turns.checkAllLeaves();
    return true;
  }

  void setUsable(Node node, boolean usable) {
    detach(node);
    node.usable = usable;
    node.partition.add(node);
  }

  void setSuspect(Node node, boolean suspect) {
    node.containers.forEach(each -> each.account().book(each.ledger().reversed()));
    node.suspect = suspect;
    node.containers.forEach(each -> each.account().book(each.ledger()));
    turns.checkAllLeaves();
  }

  /** The node must have no containers left. */
  void remove(Node node) {
    detach(node);
    nodes.remove(node.id);
    node.strays.keySet().forEach(strays::remove);
  }

  private void detach(Node node) {
    reservations.cancelAll(node.reservations);
    node.partition.remove(node);
  }

  /** Puts the container on its node. The caller books it to its account. */
  void place(Container container) {
    containers.put(container.id, container);
    container.application.containers.add(container);
    if (container.master) {
      container.application.master = container;
    } else {
      container.account().taskSize = container.size;
    }
    container.node.add(container);
    container.node.partition.refile(container.node);
  }

  void release(Container container) {
    Application application = container.application;
    Node node = container.node;
    containers.remove(container.id);
    application.containers.remove(container);
    container.account().book(container.ledger().reversed());
    container.doomed = false;
    if (container.master) {
      application.master = container.equals(application.master) ? null : application.master;
      turns.mastersChanged(container.account().above());
    } else {
      node.longestTaskMs = Math.max(node.longestTaskMs, context.nowMs() - container.grantedAtMs);
    }
    node.remove(container);
    node.partition.refile(node);
    reservations.roomFreedOn(node);
  }

  boolean has(ContainerId id) {
    return containers.containsKey(id) || strays.containsKey(id);
  }

  void placeStray(ContainerId id, Node node, Resources size) {
    strays.put(id, node);
    node.strays.put(id, size);
    node.used = node.used.plus(size);
    node.partition.refile(node);
  }

  void releaseStray(ContainerId id) {
    Node node = strays.remove(id);
    if (node != null) {
      node.used = node.used.minus(Objects.requireNonNull(node.strays.remove(id)));
      node.partition.refile(node);
      reservations.roomFreedOn(node);
    }
  }

  /** Brings shares into line with the nodes: at once, unless they have only grown a little. */
  void followCapacity() {
    for (Partition partition : partitions.values()) {
      if (partition.mustRescaleNow()) {
        rescale(partition);
      } else if (!partition.isRescaled()) {
        rescaleSoon.run();
      }
    }
  }

  private void rescale(Partition partition) {
    if (!partition.isRescaled()) {
      partition.adoptCapacity();
      Quotas.rescale(root(partition));
      List.copyOf(partition.parked).forEach(Demand::retry);
      turns.checkAllLeaves();
    }
  }

  /** The most of each resource that any node has. */
  Resources largestNode() {
    return partitions.values().stream()
        .flatMap(partition -> partition.nodesByCapacity().keySet().stream())
        .reduce(Resources.NONE, Vectors::larger);
  }
}
