package io.weft.common.reports;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.weft.common.reports.JsonShapes.Resource;
import io.weft.proto.ApplicationState;
import io.weft.proto.ClusterReport;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.NodeReport.Trouble;
import io.weft.proto.NodeState;
import io.weft.proto.QueueStatus;
import io.weft.proto.ResourcesProto;
import java.util.Map;
import java.util.stream.Stream;

/** The cluster's totals. */
public record ClusterJson(
    @JsonUnwrapped Applications applications,
    @JsonUnwrapped(prefix = "reserved") Amount reserved,
    @JsonUnwrapped(prefix = "available") Amount available,
    @JsonUnwrapped(prefix = "allocated") Amount allocated,
    @JsonUnwrapped(prefix = "pending") Amount pending,
    @JsonUnwrapped(prefix = "total") Amount total,
    long containersAllocated,
    long containersReserved,
    long containersPending,
    @JsonUnwrapped Nodes nodes,
    Resource totalUsedResourcesAcrossPartition,
    Resource totalClusterResourcesAcrossPartition,
    Resource totalReservedResourcesAcrossPartition,
    long totalAllocatedContainersAcrossPartition,
    boolean crossPartitionMetricsAvailable) {
  public record Applications(
      long appsSubmitted,
      long appsCompleted,
      long appsPending,
      long appsRunning,
      long appsFailed,
      long appsKilled) {}

  public record Nodes(
      long activeNodes,
      long rebootedNodes,
      long lostNodes,
      long unhealthyNodes,
      long decommissioningNodes,
      long decommissionedNodes,
      long shutdownNodes,
      long totalNodes,
      long unreachableNodes) {}

  record Amount(@JsonProperty("MB") long memoryMb, @JsonProperty("VirtualCores") long vcores) {
    Amount(ResourcesProto amount) {
      this(amount.getMemoryMb(), amount.getVcores());
    }
  }

  public static ClusterJson of(
      ClusterReport cluster, ClusterStatistics statistics, QueueStatus root) {
    return new ClusterJson(
        countApplications(statistics.getApplicationsMap()),
        new Amount(root.getBacklog().getReserved()),
        new Amount(JsonShapes.remainder(cluster.getTotal(), cluster.getAllocated())),
        new Amount(cluster.getAllocated()),
        new Amount(new QueueFigures(root).allPending().toProto()),
        new Amount(cluster.getTotal()),
        root.getRunningContainers(),
        root.getBacklog().getReservedContainers(),
        root.getBacklog().getContainers(),
        countNodes(statistics.getNodesMap(), statistics.getNodeTroublesMap()),
        JsonShapes.resources(cluster.getAllocated()),
        JsonShapes.resources(cluster.getTotal()),
        JsonShapes.resources(root.getBacklog().getReserved()),
        root.getRunningContainers(),
        /* crossPartitionMetricsAvailable= */ true);
  }

  private static Applications countApplications(Map<String, Long> counts) {
    return new Applications(
        sum(counts, ApplicationState.values()),
        sum(counts, ApplicationState.FINISHED),
        sum(counts, ApplicationState.SUBMITTED, ApplicationState.ACCEPTED),
        sum(counts, ApplicationState.RUNNING),
        sum(counts, ApplicationState.FAILED),
        sum(counts, ApplicationState.KILLED));
  }

  private static Nodes countNodes(Map<String, Long> counts, Map<String, Long> troubles) {
    return new Nodes(
        sum(counts, NodeState.NODE_RUNNING),
        /* rebootedNodes= */ 0,
        sum(counts, NodeState.NODE_LOST_CONTACT),
        sum(counts, NodeState.NODE_UNHEALTHY),
        sum(counts, NodeState.NODE_DECOMMISSIONING),
        sum(counts, NodeState.NODE_DECOMMISSIONED),
        sum(counts, NodeState.NODE_SHUTDOWN),
        sum(counts, NodeState.values()) - sum(counts, NodeState.NODE_STATE_UNSPECIFIED),
        sum(troubles, Trouble.DISCONNECTED, Trouble.RESTARTING, Trouble.SILENT));
  }

  private static long sum(Map<String, Long> counts, Enum<?>... states) {
    return Stream.of(states).mapToLong(state -> counts.getOrDefault(state.name(), 0L)).sum();
  }
}
