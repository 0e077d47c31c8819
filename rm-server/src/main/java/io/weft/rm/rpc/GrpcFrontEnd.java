package io.weft.rm.rpc;

import io.grpc.MethodDescriptor;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServiceDescriptor;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Rules;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.rpc.RpcServer;
import io.weft.common.rpc.TokenVerifier;
import io.weft.proto.AdminServiceGrpc;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ElectionServiceGrpc;
import io.weft.proto.KeyServiceGrpc;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeServiceGrpc;
import io.weft.proto.Standing;
import io.weft.proto.UsageServiceGrpc;
import io.weft.proto.WatchStandingRequest;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.election.KnownLeader;
import io.weft.rm.service.Operation;
import io.weft.rm.service.Operations;
import io.weft.rm.service.ResourceManagerService;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Serves the {@link Operations} over gRPC. A method that has no operation fails the start. */
public final class GrpcFrontEnd {
  private final ResourceManagerService service;
  private final CoreAccess access;
  private final KnownLeader knownLeader;
  private final Map<ServiceDescriptor, ServerServiceDefinition.Builder> services = new HashMap<>();
  private Rules rules = Rules.DENY_ALL;

  public GrpcFrontEnd(ResourceManagerService service, CoreAccess access, KnownLeader knownLeader) {
    this.knownLeader = knownLeader;
    this.service = service;
    this.access = access;
    Stream.of(
            ClientServiceGrpc.getServiceDescriptor(),
            AdminServiceGrpc.getServiceDescriptor(),
            ElectionServiceGrpc.getServiceDescriptor(),
            KeyServiceGrpc.getServiceDescriptor(),
            MasterServiceGrpc.getServiceDescriptor(),
            NodeServiceGrpc.getServiceDescriptor(),
            UsageServiceGrpc.getServiceDescriptor())
        .forEach(each -> services.put(each, ServerServiceDefinition.builder(each)));
    Operations.all().forEach(this::bind);
    bind(
        ClientServiceGrpc.getWatchApplicationMethod(),
        Operations.WATCH_APPLICATION,
        ServerCalls.asyncServerStreamingCall(this::watchApplication));
    bind(
        ElectionServiceGrpc.getWatchStandingMethod(),
        Operations.WATCH_STANDING,
        ServerCalls.asyncServerStreamingCall(this::watchStanding));
    bind(
        MasterServiceGrpc.getNegotiateMethod(),
        Operations.NEGOTIATE,
        ServerCalls.asyncBidiStreamingCall(this::negotiate));
    bind(
        NodeServiceGrpc.getAttachMethod(),
        Operations.ATTACH_NODE,
        ServerCalls.asyncBidiStreamingCall(this::attachNode));
  }

  public RpcServer.Builder addTo(RpcServer.Builder server, TokenVerifier verifier) {
    services.values().forEach(definition -> server.serve(definition::build, verifier, rules));
    return server;
  }

  private <Q, A> void bind(Operation<Q, A> operation) {
    bind(
        operation.method(),
        operation.rule(),
        ServerCalls.asyncUnaryCall(
            (request, reply) ->
                GrpcFutures.serve(reply, caller -> service.call(operation, caller, request))));
  }

  private <Q, A> void bind(
      MethodDescriptor<Q, A> method, Rule rule, ServerCallHandler<Q, A> handler) {
    rules = rules.with(rule);
    services.forEach(
        (descriptor, definition) -> {
          if (descriptor.getMethods().contains(method)) {
            definition.addMethod(method, handler);
          }
        });
  }

  private void watchApplication(ApplicationIdProto id, StreamObserver<ApplicationReport> reports) {
    ReportStream stream = new ReportStream(access.loop(), reports);
    var unused =
        service
            .watchApplication(GrpcFutures.caller(), ApplicationId.from(id), stream)
            .whenCompleteAsync(
                (unwatch, failure) -> {
                  if (failure == null) {
                    stream.whenOver(unwatch);
                  } else {
                    stream.fail(RpcErrors.fromWire(failure));
                  }
                },
                access.loop());
  }

  private void watchStanding(WatchStandingRequest request, StreamObserver<Standing> peer) {
    CompletableFuture<Void> cancelled = new CompletableFuture<>();
    ((ServerCallStreamObserver<Standing>) peer).setOnCancelHandler(() -> cancelled.complete(null));
    var unused =
        knownLeader
            .whenAdvertised()
            .thenCompose(ready -> access.loop().query(() -> knownLeader.watch(peer::onNext)))
            .whenComplete(
                (unwatch, failure) -> {
                  if (failure == null) {
                    var unusedToo = cancelled.thenRunAsync(unwatch, access.loop());
                  } else {
                    peer.onError(RpcErrors.toWire(failure));
                  }
                });
  }

  private StreamObserver<AllocateRequest> negotiate(StreamObserver<AllocateResponse> responses) {
    Caller caller = GrpcFutures.caller();
    return new DuplexStream<>(access, responses, first -> service.negotiate(caller));
  }

  private StreamObserver<NodeMessage> attachNode(StreamObserver<NodeOrder> orders) {
    Caller caller = GrpcFutures.caller();
    return new DuplexStream<>(
        access, orders, first -> service.attachNode(caller, first.getRegistration()));
  }
}
