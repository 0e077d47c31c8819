package io.weft.rm.scheduler.engine.nodes;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.NodeSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The nodes by id, and their partitions by label. */
public final class ClusterNodes {
  private final Map<String, Partition> partitions = new LinkedHashMap<>();
  private final List<Partition> partitionsAndLoans = new ArrayList<>();
  private final Map<NodeId, SchedulerNode> nodes = new HashMap<>();

  /** Those that may run containers from before a takeover, and have yet to say so. */
  private final Set<NodeId> awaited = new HashSet<>();

  private List<Partition> shared = List.of();

  public Collection<Partition> partitions() {
    return Collections.unmodifiableCollection(partitions.values());
  }

  /** A live view of every partition that has accounts. */
  public Collection<Partition> partitionsAndLoans() {
    return Collections.unmodifiableList(partitionsAndLoans);
  }

  /** Those that lend their idle room to asks without a label. */
  public List<Partition> shared() {
    return shared;
  }

  public void share(Collection<String> labels) {
    shared = labels.stream().sorted().map(this::partition).toList();
  }

  /** Makes it if need be. */
  public Partition partition(String label) {
    return partitions.computeIfAbsent(label, this::newPartition);
  }

  private Partition newPartition(String label) {
    Partition partition = new Partition(label);
    partitionsAndLoans.add(partition);
    if (partition.loans().isOfLoans()) {
      partitionsAndLoans.add(partition.loans());
    }
    return partition;
  }

  public @Nullable Partition findPartition(String label) {
    return partitions.get(label);
  }

  public boolean isEmpty() {
    return nodes.isEmpty();
  }

  public @Nullable SchedulerNode get(NodeId id) {
    return nodes.get(id);
  }

  public int awaited() {
    return awaited.size();
  }

  /** Replaces the nodes that are awaited. */
  public void await(Collection<NodeId> ids) {
    awaited.clear();
    awaited.addAll(ids);
  }

  public void add(NodeSpec spec) {
    awaited.remove(spec.id());
    nodes.put(spec.id(), new SchedulerNode(spec, partition(spec.label())));
  }

  public void remove(SchedulerNode node) {
    node.leavePartition();
    nodes.remove(node.id());
  }

  /** The most of each resource that any node has. */
  public Resources largestNode() {
    return partitions.values().stream()
        .flatMap(partition -> partition.nodesByCapacity().keySet().stream())
        .reduce(Resources.NONE, Resources::max);
  }
}
