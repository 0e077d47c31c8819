package io.weft.rm.scheduler.engine.nodes;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.NodeSpec;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The nodes by id, and their partitions by label. */
public final class ClusterNodes {
  private final Map<String, Partition> partitions = new LinkedHashMap<>();
  private final Map<NodeId, SchedulerNode> nodes = new HashMap<>();

  /** Those that may run containers from before a takeover, and have yet to say so. */
  private final Set<NodeId> awaited = new HashSet<>();

  public Collection<Partition> partitions() {
    return Collections.unmodifiableCollection(partitions.values());
  }

  /** Makes it if need be. */
  public Partition partition(String label) {
    return partitions.computeIfAbsent(label, Partition::new);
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
