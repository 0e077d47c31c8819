package io.weft.nm.services;

import static io.weft.common.authority.Rule.MASTERS;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rules;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.CallAuthorizer;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcErrors;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.core.ContainerRegistry;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.files.ImageResolver;
import io.weft.nm.state.CurrentRegistration;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ContainerServiceGrpc;
import io.weft.proto.ContainerStatus;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.FreePort;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.Image;
import io.weft.proto.ImageSource;
import io.weft.proto.LaunchSpec;
import io.weft.proto.ResolveImageRequest;
import io.weft.proto.ResolvedImage;
import io.weft.proto.SignedProto;
import io.weft.proto.StartContainerRequest;
import io.weft.proto.StartContainerResponse;
import io.weft.proto.StopContainerRequest;
import io.weft.proto.StopContainerResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Checks ApplicationMasters' calls, whatever carried them, and hands them to the loop. */
public final class ContainerService extends ContainerServiceGrpc.ContainerServiceImplBase {
  public static final Rules RULES =
      Rules.DENY_ALL
          .changes(MASTERS, "StartContainer", "StopContainer", "ResolveImage")
          .reads(MASTERS, "GetContainer", "FindFreePort");

  private static final int MAX_DIAGNOSTICS_CHARS = 4_096;
  private static final int MAX_APPLICATIONS = 10_000;

  private final CallAuthorizer authorizer;
  private final EventLoop loop;
  private final ContainerRegistry containers;
  private final CurrentRegistration registration;
  private final ImageResolver images;
  private final BlockingThreads workers;
  private final FreePorts ports = new FreePorts();

  /** The latest attempt that has called, for the applications that did so most recently. */
  private final Cache<ApplicationId, Integer> latestAttempts =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MAX_APPLICATIONS).build();

  public ContainerService(
      CallAuthorizer authorizer,
      EventLoop loop,
      ContainerRegistry containers,
      CurrentRegistration registration,
      ImageResolver images,
      BlockingThreads workers) {
    this.images = images;
    this.workers = workers;
    this.authorizer = authorizer;
    this.loop = loop;
    this.containers = containers;
    this.registration = registration;
  }

  @Override
  public void startContainer(
      StartContainerRequest request, StreamObserver<StartContainerResponse> reply) {
    GrpcFutures.serve(
        reply, caller -> startContainer(caller, request.getGrant(), request::getSpec));
  }

  @Override
  public void stopContainer(
      StopContainerRequest request, StreamObserver<StopContainerResponse> reply) {
    GrpcFutures.serve(reply, caller -> stopContainer(caller, request));
  }

  @Override
  public void getContainer(ContainerIdProto id, StreamObserver<ContainerStatus> reply) {
    GrpcFutures.serve(reply, caller -> getContainer(caller, ContainerId.from(id)));
  }

  @Override
  public void findFreePort(ContainerIdProto id, StreamObserver<FreePort> reply) {
    GrpcFutures.serve(
        reply,
        caller ->
            actOn(ContainerId.from(id), "FindFreePort", caller, () -> workers.supply(ports::next))
                .thenApply(port -> FreePort.newBuilder().setPort(port).build()));
  }

  @Override
  public void resolveImage(ResolveImageRequest request, StreamObserver<ResolvedImage> reply) {
    GrpcFutures.serve(
        reply,
        caller ->
            authorizer.pass(
                RULES.of("ResolveImage"),
                caller,
                claimedContainer(request.getGrant()),
                () -> {
                  GrantIdentifier grant = verify(caller, request.getGrant());
                  return workers.supply(() -> resolve(grant, request.getImage()));
                }));
  }

  private ResolvedImage resolve(GrantIdentifier grant, Image image) {
    try {
      ImageSource source = images.resolve(grant, image, List.of());
      return ResolvedImage.newBuilder().setReference(source.getImage().getReference()).build();
    } catch (IOException e) {
      throw new WeftException(ErrorCode.INVALID_REQUEST, FailureMessages.describe(e), e);
    }
  }

  /**
   * Whatever refuses the launch, the ResourceManager hears of it, and tells those who ask why.
   *
   * @param spec may throw a refusal of its own
   */
  public CompletableFuture<StartContainerResponse> startContainer(
      Caller caller, SignedProto signedGrant, Supplier<LaunchSpec> spec) {
    return authorizer.pass(
        RULES.of("StartContainer"),
        caller,
        claimedContainer(signedGrant),
        () ->
            CompletableFuture.completedFuture(signedGrant)
                .thenApply(signed -> new ContainerPlan(verify(caller, signed), spec.get()))
                .thenCompose(plan -> loop.request(() -> containers.startUnlessExpired(plan)))
                .whenComplete(
                    (started, failure) -> {
                      if (failure != null) {
                        noteRefusal(caller, RpcErrors.fromWire(failure));
                      }
                    }));
  }

  private GrantIdentifier verify(Caller caller, SignedProto signedGrant) {
    GrantIdentifier grant = registration.keyring().verifyGrant(signedGrant);
    requireOwn(caller, ContainerId.from(grant.getContainer()));
    if (grant.getMaster() || !NodeId.from(grant.getNode()).equals(registration.node())) {
      throw new WeftException(
          ErrorCode.INVALID_GRANT, "The grant is not for a container on this node.");
    }
    return grant;
  }

  /** Under the caller's application, since the grant may be forged or another's. */
  private void noteRefusal(Caller caller, WeftException refusal) {
    if (!refusal.isRetryable()) {
      ApplicationId application = ApplicationId.from(caller.token().getAttempt().getApplication());
      loop.execute(() -> containers.refusals().add(application, refusal.getMessage()));
    }
  }

  public CompletableFuture<StopContainerResponse> stopContainer(
      Caller caller, StopContainerRequest request) {
    ContainerId id = ContainerId.from(request.getContainer());
    String said = request.getDiagnostics();
    ExitCause why =
        new ExitCause(
            ExitReason.STOPPED_BY_MASTER,
            said.isEmpty()
                ? "The ApplicationMaster stopped the container."
                : said.substring(0, Math.min(said.length(), MAX_DIAGNOSTICS_CHARS)));
    return actOn(id, "StopContainer", caller, () -> containers.stopKnown(id, why))
        .thenApply(recorded -> StopContainerResponse.getDefaultInstance());
  }

  public CompletableFuture<ContainerStatus> getContainer(Caller caller, ContainerId id) {
    return actOn(
        id, "GetContainer", caller, () -> CompletableFuture.completedFuture(containers.status(id)));
  }

  private <T> CompletableFuture<T> actOn(
      ContainerId id, String operation, Caller caller, Supplier<CompletableFuture<T>> action) {
    return authorizer.pass(
        RULES.of(operation),
        caller,
        id,
        () -> {
          requireOwn(caller, id);
          return loop.request(action);
        });
  }

  /** An attempt's own containers, and those that it has inherited, until it is replaced. */
  private void requireOwn(Caller caller, ContainerId container) {
    caller.requireTokenFor(container.application());
    AttemptId attempt = AttemptId.from(caller.token().getAttempt());
    if (container.attempt().number() > attempt.number()
        || latestAttempts.asMap().merge(attempt.application(), attempt.number(), Math::max)
            > attempt.number()) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED, "The token is for " + attempt + ", which has been replaced.");
    }
  }

  /** For the audit log only, since the grant has yet to be verified. */
  private static Object claimedContainer(SignedProto grant) {
    try {
      return ContainerId.from(GrantIdentifier.parseFrom(grant.getIdentifier()).getContainer());
    } catch (InvalidProtocolBufferException unreadable) {
      return "";
    }
  }
}
