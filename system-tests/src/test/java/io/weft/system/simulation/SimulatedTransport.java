package io.weft.system.simulation;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.NodeId;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationState;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.FreePort;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.ResolvedImage;
import io.weft.proto.StartContainerResponse;
import io.weft.sdk.master.MasterSession;
import io.weft.sdk.master.MasterTransport;
import io.weft.sdk.master.Negotiator;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The network under a production {@link Negotiator}. */
final class SimulatedTransport implements MasterTransport {
  private final Cluster cluster;
  private final SimulatedProcess master;
  private final AttemptId attempt;
  private final Route route;

  private SimulatedTransport(Cluster cluster, SimulatedContainer container) {
    this.cluster = cluster;
    this.master = container.process;
    this.attempt = container.plan.id().attempt();
    this.route = new Route(cluster, master);
  }

  static MasterSession sessionOf(Cluster cluster, SimulatedContainer master) {
    return new Negotiator(master.process, new SimulatedTransport(cluster, master));
  }

  @Override
  public CompletableFuture<RegisterMasterResponse> register(RegisterMasterRequest request) {
    return route.call(
        core -> CompletableFuture.completedFuture(core.masters().register(attempt, request)));
  }

  @Override
  public Negotiation negotiate(
      Consumer<AllocateResponse> onResponse, Consumer<WeftException> onBreak) {
    SimulatedNetwork.Stream<AllocateRequest> stream =
        route.open(
            (core, outlet) -> core.masters().negotiate(attempt, outlet), onResponse, onBreak);
    return new Negotiation() {
      @Override
      public void send(AllocateRequest request) {
        stream.send(request);
        if (cluster.network.duplicates()) {
          stream.send(request);
        }
      }

      @Override
      public void close() {
        stream.close();
      }
    };
  }

  @Override
  public CompletableFuture<?> finish(FinishMasterRequest request) {
    return route
        .call(core -> core.masters().finish(attempt, request))
        .thenRun(() -> cluster.ledger.told(attempt.application(), ApplicationState.FINISHED));
  }

  @Override
  public void tryNextResourceManager() {
    route.tryNext();
  }

  @Override
  public CompletableFuture<FreePort> findFreePort(Grant grant) {
    return getContainer(grant).thenApply(answered -> FreePort.newBuilder().setPort(1).build());
  }

  @Override
  public CompletableFuture<ResolvedImage> resolveImage(Grant grant, Image image) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<?> getContainer(Grant grant) {
    return cluster.network.call(
        master, nodeOf(grant).process, () -> CompletableFuture.completedFuture(grant));
  }

  @Override
  public CompletableFuture<StartContainerResponse> startContainer(Grant grant, LaunchSpec spec) {
    SimulatedNodeManager node = nodeOf(grant);
    return cluster.network.call(master, node.process, () -> node.startContainer(grant, spec));
  }

  @Override
  public CompletableFuture<?> stopContainer(Grant grant, String reason) {
    SimulatedNodeManager node = nodeOf(grant);
    return cluster.network.call(master, node.process, () -> node.stopContainer(grant, reason));
  }

  private SimulatedNodeManager nodeOf(Grant grant) {
    return cluster.machine(NodeId.from(grant.getNode().getId())).daemon();
  }
}
