package io.weft.bridge.nm;

import io.weft.bridge.BridgeKeys;
import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.ipc.HadoopServer;
import io.weft.bridge.records.YarnNodes;
import io.weft.bridge.services.YarnServices;
import io.weft.common.config.Settings;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.Binding;
import io.weft.nm.auxiliary.ServiceDefinition;
import io.weft.nm.frontend.NodeFrontEnd;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.nm.system.StablePorts;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.yarn.api.ContainerManagementProtocolPB;
import org.apache.hadoop.yarn.api.impl.pb.service.ContainerManagementProtocolPBServiceImpl;
import org.apache.hadoop.yarn.proto.ContainerManagementProtocol.ContainerManagementProtocolService;

/** A node's port for YARN's ApplicationMasters, if it is enabled. */
public final class NodeBridge implements NodeFrontEnd {
  private static final HadoopServer.Capacity CAPACITY = new HadoopServer.Capacity(8, 4 << 20);

  @Override
  public List<ServiceDefinition> services(Settings settings) {
    return settings.get(BridgeKeys.ENABLED) ? YarnServices.definedIn(settings) : List.of();
  }

  @Override
  public Optional<Listener> start(NodeFrontEndContext node) {
    if (!node.settings().get(BridgeKeys.ENABLED)) {
      return Optional.empty();
    }
    int fixed = node.settings().get(BridgeKeys.NODE_PORT);
    HadoopServer server =
        fixed != 0
            ? serve(node, node.binding().onPort(fixed))
            : StablePorts.reclaim(
                node.binding().onPort(node.formerPort(YarnNodes.ENDPOINT)), at -> serve(node, at));
    return Optional.of(new Listener(YarnNodes.ENDPOINT, server.port(), server));
  }

  private static HadoopServer serve(NodeFrontEndContext node, Binding at) {
    CallContext context =
        new CallContext(
            node.keyring(), Optional.empty(), false, RetriableException::new, Clock.SYSTEM);
    var protocol =
        new HadoopServer.Protocol(
            ContainerManagementProtocolPB.class,
            ContainerManagementProtocolService.newReflectiveBlockingService(
                new ContainerManagementProtocolPBServiceImpl(ContainerProtocol.of(context, node))));
    return new HadoopServer(
        node.settings(),
        at.socketAddress(),
        BridgeKeys.NODE_PORT,
        context,
        CAPACITY,
        List.of(protocol));
  }
}
