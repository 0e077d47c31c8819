package io.weft.bridge.rm;

import io.weft.bridge.records.HadoopTokens;
import io.weft.bridge.records.YarnExits;
import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnNodes;
import io.weft.bridge.records.YarnResources;
import io.weft.common.containers.NodeEndpoints;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.proto.ContainerExit;
import io.weft.proto.Grant;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeIdProto;
import io.weft.proto.NodeUpdate;
import io.weft.proto.ResourcesProto;
import io.weft.proto.SignedProto;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Priority;

/**
 * Describes one ApplicationMaster's containers and nodes to it. It remembers what their grants
 * said, since YARN repeats that in later news and weft does not.
 */
final class AllocationReports {
  private final Map<NodeId, NodeAddress> nodes = new HashMap<>();
  private final Map<ContainerId, ResourcesProto> sizes = new HashMap<>();
  private final Map<NodeId, SignedProto> unsentTokens = new HashMap<>();

  Container add(Grant grant) {
    NodeAddress address = grant.getNode();
    nodes.put(NodeId.from(address.getId()), address);
    sizes.put(ContainerId.from(grant.getContainer()), grant.getResources());
    renew(address.getId(), grant.getNodeToken());
    var node = YarnNodes.id(address);
    Container container =
        Container.newInstance(
            YarnIds.toYarn(grant.getContainer()),
            node,
            NodeEndpoints.httpAddress(address),
            YarnResources.toYarn(grant.getResources()),
            Priority.newInstance(grant.getPriority()),
            HadoopTokens.forContainer(node, grant.getSigned()));
    container.setAllocationRequestId(grant.getRequestId());
    return container;
  }

  /** Notes all of them, and returns those that earlier attempts left. */
  List<Container> adopt(List<Grant> running) {
    running.stream().filter(grant -> !grant.getInherited()).forEach(this::add);
    return running.stream().filter(Grant::getInherited).map(this::add).toList();
  }

  ContainerStatus remove(ContainerExit exit) {
    ResourcesProto size = sizes.remove(ContainerId.from(exit.getContainer()));
    return YarnExits.toYarn(
        exit, Objects.requireNonNullElse(size, ResourcesProto.getDefaultInstance()));
  }

  NodeReport describe(NodeUpdate update) {
    return YarnNodes.toYarn(
        io.weft.proto.NodeReport.newBuilder()
            .setAddress(address(update.getNode()))
            .setState(update.getState())
            .build());
  }

  void renew(NodeIdProto node, SignedProto token) {
    unsentTokens.put(NodeId.from(node), token);
  }

  /** A token for each node that has been named since the last call. */
  List<NMToken> takeNodeTokens() {
    List<NMToken> tokens =
        unsentTokens.entrySet().stream()
            .map(
                token ->
                    HadoopTokens.forNode(
                        YarnNodes.id(address(token.getKey().toProto())), token.getValue()))
            .toList();
    unsentTokens.clear();
    return tokens;
  }

  private NodeAddress address(NodeIdProto node) {
    return nodes.getOrDefault(NodeId.from(node), NodeAddress.newBuilder().setId(node).build());
  }
}
