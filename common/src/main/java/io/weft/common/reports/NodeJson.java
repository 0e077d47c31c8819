package io.weft.common.reports;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.weft.common.containers.NodeEndpoints;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.JsonShapes.Resource;
import io.weft.common.resources.Sizes;
import io.weft.proto.Enforcement;
import io.weft.proto.NodeReport;
import io.weft.proto.ResourcesProto;
import java.util.List;
import java.util.Map;

/** A node. */
public record NodeJson(
    String rack,
    String state,
    String id,
    String nodeHostName,
    String nodeHTTPAddress,
    long lastHealthUpdate,
    String version,
    String healthReport,
    String trouble,
    long silentMs,
    int numContainers,
    long usedMemoryMB,
    long availMemoryMB,
    long usedVirtualCores,
    long availableVirtualCores,
    @JsonUnwrapped Opportunistic opportunistic,
    @JsonInclude(NON_EMPTY) List<String> nodeLabels,
    Utilization resourceUtilization,
    Resource usedResource,
    Resource availableResource,
    Resource totalResource,
    Map<String, ?> usage,
    List<Limit> limits) {
  /** Always zero: every container is guaranteed, and starts at once. */
  record Opportunistic(
      int numRunningOpportContainers,
      int usedMemoryOpportGB,
      int usedVirtualCoresOpport,
      int numQueuedContainers) {}

  record Utilization(long aggregatedContainersPhysicalMemoryMB) {}

  record Limit(String resource, boolean enforced, String detail, String notMeasured) {
    Limit(Enforcement limit) {
      this(limit.getResource(), limit.getEnforced(), limit.getDetail(), limit.getNotMeasured());
    }
  }

  public static NodeJson of(NodeReport node) {
    NodeId id = NodeId.from(node.getAddress().getId());
    ResourcesProto free = JsonShapes.remainder(node.getCapacity(), node.getAllocated());
    return new NodeJson(
        node.getAddress().getRack(),
        YarnNames.of(node.getState()),
        id.toString(),
        id.host(),
        NodeEndpoints.httpAddress(node.getAddress()),
        node.getLastHeartbeatAtMs(),
        node.getAddress().getVersion(),
        node.getHealthReport(),
        node.getTrouble().name(),
        node.getSilentMs(),
        node.getRunningContainers(),
        node.getAllocated().getMemoryMb(),
        free.getMemoryMb(),
        node.getAllocated().getVcores(),
        free.getVcores(),
        new Opportunistic(0, 0, 0, 0),
        node.getLabel().isEmpty() ? List.of() : List.of(node.getLabel()),
        new Utilization(node.getUsage().getMemoryBytes() / Sizes.MEBIBYTE),
        JsonShapes.resources(node.getAllocated()),
        JsonShapes.resources(free),
        JsonShapes.resources(node.getCapacity()),
        JsonShapes.usage(node.getUsage()),
        node.getEnforcementList().stream().map(Limit::new).toList());
  }
}
