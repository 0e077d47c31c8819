package io.weft.cli.nodes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableBiMap;
import io.weft.cli.output.Details;
import io.weft.cli.output.Json;
import io.weft.cli.output.Measure;
import io.weft.cli.output.Table;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.Enforcement;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import java.time.Instant;
import java.util.List;

/** A node's report in the layouts of {@code yarn node}. */
public final class NodeViews {
  /** By YARN's names. */
  static final ImmutableBiMap<String, NodeState> STATES =
      ImmutableBiMap.of(
          "RUNNING", NodeState.NODE_RUNNING,
          "UNHEALTHY", NodeState.NODE_UNHEALTHY,
          "DECOMMISSIONING", NodeState.NODE_DECOMMISSIONING,
          "DECOMMISSIONED", NodeState.NODE_DECOMMISSIONED,
          "LOST", NodeState.NODE_LOST_CONTACT,
          "SHUTDOWN", NodeState.NODE_SHUTDOWN);

  private NodeViews() {}

  static NodeId id(NodeReport node) {
    return NodeId.from(node.getAddress().getId());
  }

  public static String table(List<NodeReport> nodes, boolean withResources) {
    Table<NodeReport> table =
        new Table<NodeReport>()
            .column("Node-Id", 16, NodeViews::id)
            .column("Node-State", 15, NodeViews::state)
            // Nodes serve no pages. The column stays for scripts that count columns.
            .column("Node-Http-Address", 17, node -> "N/A")
            .column("Number-of-Running-Containers", 28, NodeReport::getRunningContainers);
    if (withResources) {
      table
          .column("Label", 8, NodeReport::getLabel)
          .column("Configured", 24, node -> Resources.from(node.getCapacity()))
          .column("Allocated", 24, node -> Resources.from(node.getAllocated()))
          .column("Usage", 24, node -> Measure.describe(node.getUsage()));
    }
    return table.of(nodes);
  }

  static Details details(NodeReport node) {
    Details details =
        new Details("Node Report")
            .add("Node-Id", id(node))
            .add("Rack", node.getAddress().getRack())
            .add("Node-State", state(node))
            .add("Last-Health-Update", Instant.ofEpochMilli(node.getLastHeartbeatAtMs()))
            .add("Health-Report", node.getHealthReport())
            .add("Containers", node.getRunningContainers())
            .add("Memory-Used", node.getAllocated().getMemoryMb() + "MB")
            .add("Memory-Capacity", node.getCapacity().getMemoryMb() + "MB")
            .add("CPU-Used", node.getAllocated().getVcores() + " vcores")
            .add("CPU-Capacity", node.getCapacity().getVcores() + " vcores")
            .add("Node-Labels", node.getLabel())
            .add("Configured Resources", Resources.from(node.getCapacity()))
            .add("Allocated Resources", Resources.from(node.getAllocated()))
            .add("Resource Utilization by Containers", Measure.describe(node.getUsage()));
    for (Enforcement limit : node.getEnforcementList()) {
      String treatment = limit.getEnforced() ? "enforced" : "only accounted for";
      String use =
          limit.getNotMeasured().isEmpty()
              ? ""
              : "; use is not measured (" + limit.getNotMeasured() + ")";
      details.add(
          "Limit on " + limit.getResource(), treatment + " (" + limit.getDetail() + ")" + use);
    }
    return details;
  }

  public static ObjectNode json(NodeReport node) {
    Resources free =
        Resources.from(node.getCapacity())
            .minus(Resources.from(node.getAllocated()))
            .max(Resources.NONE);
    ObjectNode json =
        Json.object()
            .put("id", id(node).toString())
            .put("nodeHostName", id(node).host())
            .put("rack", node.getAddress().getRack())
            .put("state", state(node))
            .put("label", node.getLabel())
            .put("lastHealthUpdate", node.getLastHeartbeatAtMs())
            .put("healthReport", node.getHealthReport())
            .put("numContainers", node.getRunningContainers())
            .put("usedMemoryMB", node.getAllocated().getMemoryMb())
            .put("availMemoryMB", free.memoryMb())
            .put("usedVirtualCores", node.getAllocated().getVcores())
            .put("availableVirtualCores", free.vcores());
    json.set("totalResource", Json.of(node.getCapacity()));
    json.set("usedResource", Json.of(node.getAllocated()));
    json.set("usage", Json.of(node.getUsage()));
    return json.set("limits", Json.array(node.getEnforcementList(), NodeViews::json));
  }

  private static ObjectNode json(Enforcement limit) {
    return Json.object()
        .put("resource", limit.getResource())
        .put("enforced", limit.getEnforced())
        .put("detail", limit.getDetail())
        .put("notMeasured", limit.getNotMeasured());
  }

  private static String state(NodeReport node) {
    return STATES.inverse().getOrDefault(node.getState(), "NEW");
  }
}
