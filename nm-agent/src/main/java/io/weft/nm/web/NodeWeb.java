package io.weft.nm.web;

import io.grpc.StatusRuntimeException;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.containers.NodeEndpoints;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.loop.Clock;
import io.weft.common.metrics.LoopHealthCheck;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.rpc.ServerLimits;
import io.weft.common.security.Token;
import io.weft.nm.frontend.NodeFrontEnd;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.nm.services.StablePorts;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetClusterRequest;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A node's metrics and health checks, over HTTP. */
public final class NodeWeb implements NodeFrontEnd {
  @Override
  public Optional<Listener> start(NodeFrontEndContext node) {
    boolean open = node.settings().get(NodeWebKeys.OPEN_READS);
    int wanted = node.settings().get(NodeWebKeys.ADDRESS).map(Endpoint::port).orElse(0);
    MetricsAccess readers =
        new MetricsAccess(token -> checkWithLeader(token, node.access()), Clock.SYSTEM);
    HttpPort server =
        new HttpPort(
            new NodeRoutes(node.condition(), open ? anyone -> {} : readers::require),
            ServerLimits.from(node.settings()));
    Binding binding = node.binding();
    int port =
        wanted != 0
            ? server.listen(binding.onPort(wanted))
            : StablePorts.reclaim(
                binding.onPort(node.formerPort(NodeEndpoints.HTTP)), server::listen);
    return Optional.of(new Listener(NodeEndpoints.HTTP, port, server::close));
  }

  /** A leader that lets the token read the cluster's totals has vouched for it. */
  private static void checkWithLeader(Token token, ClusterAccess cluster) {
    for (Endpoint resourceManager : cluster.resourceManagers()) {
      try (RpcChannel channel = cluster.channelTo(resourceManager)) {
        var unused =
            ClientServiceGrpc.newBlockingStub(channel.as(token))
                .withDeadlineAfter(LoopHealthCheck.TIMEOUT.toMillis() / 2, TimeUnit.MILLISECONDS)
                .getCluster(GetClusterRequest.getDefaultInstance());
        return;
      } catch (StatusRuntimeException wire) {
        WeftException refusal = RpcErrors.fromWire(wire);
        if (!refusal.isRetryable()) {
          throw refusal;
        }
      }
    }
    throw new WeftException(
        ErrorCode.UNAVAILABLE, "No ResourceManager answers, to check the token.");
  }
}
