package io.weft.nm.web;

import io.weft.common.containers.NodeEndpoints;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.ServerLimits;
import io.weft.nm.frontend.NodeFrontEnd;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.nm.system.StablePorts;
import java.util.Optional;

/** A node's metrics, health checks and REST API, over HTTP. */
public final class NodeWeb implements NodeFrontEnd {
  @Override
  public Optional<Listener> start(NodeFrontEndContext node) {
    int wanted = node.settings().get(NodeWebKeys.ADDRESS).map(Endpoint::port).orElse(0);
    HttpPort server = new HttpPort(new NodeRoutes(node), ServerLimits.from(node.settings()));
    Binding binding = node.binding();
    int port =
        wanted != 0
            ? server.listen(binding.onPort(wanted))
            : StablePorts.reclaim(
                binding.onPort(node.formerPort(NodeEndpoints.HTTP)), server::listen);
    return Optional.of(new Listener(NodeEndpoints.HTTP, port, server::close));
  }
}
