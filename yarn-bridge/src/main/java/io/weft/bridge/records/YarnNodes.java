package io.weft.bridge.records;

import com.google.common.base.Enums;
import io.weft.common.containers.NodeEndpoints;
import io.weft.common.reports.YarnNames;
import io.weft.proto.NodeAddress;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;

/** Nodes. YARN's clients dial a node's id, so to them its port is the bridge's. */
public final class YarnNodes {
  /** The name of the bridge's port in a node's address. */
  public static final String ENDPOINT = "yarn";

  private YarnNodes() {}

  public static boolean isBridged(NodeAddress node) {
    return node.containsEndpoints(ENDPOINT);
  }

  /** A node without a bridge is shown under its own port. */
  public static NodeId id(NodeAddress node) {
    return NodeId.newInstance(
        node.getId().getHost(), node.getEndpointsOrDefault(ENDPOINT, node.getId().getPort()));
  }

  public static NodeReport toYarn(io.weft.proto.NodeReport node) {
    NodeReport report =
        NodeReport.newInstance(
            id(node.getAddress()),
            toYarn(node.getState()),
            NodeEndpoints.httpAddress(node.getAddress()),
            node.getAddress().getRack(),
            YarnResources.toYarn(node.getAllocated()),
            YarnResources.toYarn(node.getCapacity()),
            node.getRunningContainers(),
            node.getHealthReport(),
            node.getLastHeartbeatAtMs());
    report.setNodeLabels(node.getLabel().isEmpty() ? Set.of() : Set.of(node.getLabel()));
    return report;
  }

  public static NodeState toYarn(io.weft.proto.NodeState state) {
    return Enums.getIfPresent(NodeState.class, YarnNames.of(state)).or(NodeState.NEW);
  }
}
