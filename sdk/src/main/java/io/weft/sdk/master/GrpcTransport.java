package io.weft.sdk.master;

import io.grpc.stub.StreamObserver;
import io.weft.common.cluster.ResourceManagerConnections;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.Keyring;
import io.weft.common.security.Token;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ContainerServiceGrpc;
import io.weft.proto.ContainerServiceGrpc.ContainerServiceStub;
import io.weft.proto.ContainerStatus;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.FinishMasterResponse;
import io.weft.proto.FreePort;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.MasterServiceGrpc.MasterServiceStub;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.Renewal;
import io.weft.proto.ResolveImageRequest;
import io.weft.proto.ResolvedImage;
import io.weft.proto.SignedProto;
import io.weft.proto.StartContainerRequest;
import io.weft.proto.StartContainerResponse;
import io.weft.proto.StopContainerRequest;
import io.weft.proto.StopContainerResponse;
import io.weft.sdk.connection.NodeChannels;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * An ApplicationMaster's connections, which last as long as its process, and the tokens for them.
 */
final class GrpcTransport implements MasterTransport {
  private static final long ANSWER_SECONDS = 30;

  private final ResourceManagerConnections resourceManagers;
  private final NodeChannels nodes;
  private final Keyring clients;
  private volatile Map<NodeId, SignedProto> nodeTokens = Map.of();

  GrpcTransport(ResourceManagerConnections resourceManagers, Keyring clients) {
    this.nodes = new NodeChannels(resourceManagers.trust());
    this.clients = clients;
    this.resourceManagers = resourceManagers;
  }

  @Override
  public CompletableFuture<RegisterMasterResponse> register(RegisterMasterRequest request) {
    return GrpcFutures.<RegisterMasterResponse>call(
            answer -> resourceManager().register(request, answer))
        .thenApply(
            response -> {
              if (response.hasRenewal()) {
                renewTokens(response.getRenewal());
              }
              return response;
            });
  }

  @Override
  public Negotiation negotiate(
      Consumer<AllocateResponse> onResponse, Consumer<WeftException> onBreak) {
    Consumer<AllocateResponse> onMessage =
        response -> {
          if (response.hasRenewal()) {
            renewTokens(response.getRenewal());
          }
          onResponse.accept(response);
        };
    Runnable onEnd =
        () -> onBreak.accept(new WeftException(ErrorCode.UNAVAILABLE, "it ended the stream"));
    StreamObserver<AllocateRequest> requests =
        MasterServiceGrpc.newStub(resourceManagers.leader())
            .negotiate(GrpcFutures.observer(onMessage, onBreak, onEnd));
    return new Negotiation() {
      @Override
      public void send(AllocateRequest request) {
        requests.onNext(request);
      }

      @Override
      public void close() {
        requests.onCompleted();
      }
    };
  }

  @Override
  public CompletableFuture<FinishMasterResponse> finish(FinishMasterRequest request) {
    return GrpcFutures.call(answer -> resourceManager().finish(request, answer));
  }

  @Override
  public void tryNextResourceManager() {
    resourceManagers.tryNext();
  }

  @Override
  public void onNewTerm(Runnable listener) {
    resourceManagers.onNewTerm(listener);
  }

  @Override
  public CompletableFuture<ContainerStatus> getContainer(Grant grant) {
    return GrpcFutures.call(answer -> nodeOf(grant).getContainer(grant.getContainer(), answer));
  }

  @Override
  public CompletableFuture<FreePort> findFreePort(Grant grant) {
    return GrpcFutures.call(answer -> nodeOf(grant).findFreePort(grant.getContainer(), answer));
  }

  @Override
  public CompletableFuture<ResolvedImage> resolveImage(Grant grant, Image image) {
    ResolveImageRequest request =
        ResolveImageRequest.newBuilder().setGrant(grant.getSigned()).setImage(image).build();
    return GrpcFutures.call(answer -> nodeOf(grant).resolveImage(request, answer));
  }

  @Override
  public CompletableFuture<StartContainerResponse> startContainer(Grant grant, LaunchSpec spec) {
    StartContainerRequest request =
        StartContainerRequest.newBuilder().setGrant(grant.getSigned()).setSpec(spec).build();
    return GrpcFutures.call(answer -> nodeOf(grant).startContainer(request, answer));
  }

  @Override
  public CompletableFuture<StopContainerResponse> stopContainer(Grant grant, String reason) {
    StopContainerRequest request =
        StopContainerRequest.newBuilder()
            .setContainer(grant.getContainer())
            .setDiagnostics(reason)
            .build();
    return GrpcFutures.call(answer -> nodeOf(grant).stopContainer(request, answer));
  }

  /**
   * The latest renewal covers every node of an earlier grant, and no later grant has other keys.
   * Their generation tells nothing, since restoring the store can lower it.
   */
  SignedProto nodeTokenFor(Grant grant) {
    return nodeTokens.getOrDefault(NodeId.from(grant.getNode().getId()), grant.getNodeToken());
  }

  /** Keeps the tokens current as keys rotate, without the ApplicationMaster's noticing. */
  void renewTokens(Renewal renewal) {
    resourceManagers.useToken(new Token(renewal.getToken()));
    Map<NodeId, SignedProto> renewed = new HashMap<>();
    renewal
        .getNodeTokensList()
        .forEach(each -> renewed.put(NodeId.from(each.getNode()), each.getToken()));
    nodeTokens = renewed;
    clients.update(renewal);
  }

  private MasterServiceStub resourceManager() {
    return MasterServiceGrpc.newStub(resourceManagers.leader())
        .withDeadlineAfter(ANSWER_SECONDS, TimeUnit.SECONDS);
  }

  private ContainerServiceStub nodeOf(Grant grant) {
    NodeId node = NodeId.from(grant.getNode().getId());
    return ContainerServiceGrpc.newStub(nodes.to(node, nodeTokenFor(grant)))
        .withDeadlineAfter(ANSWER_SECONDS, TimeUnit.SECONDS);
  }
}
