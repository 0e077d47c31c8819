package io.weft.rm.rpc;

import io.grpc.stub.StreamObserver;
import io.weft.common.errors.WeftException;
import io.weft.proto.AdminServiceGrpc;
import io.weft.proto.ErrorCode;
import io.weft.proto.LabelNodesRequest;
import io.weft.proto.ListNodesResponse;
import io.weft.proto.NodeReport;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.RefreshQueuesRequest;
import io.weft.proto.RefreshQueuesResponse;
import io.weft.proto.UpdateNodeResourceRequest;
import io.weft.rm.core.Core;
import io.weft.rm.users.UserKeys;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Administrators' calls. */
public final class AdminCalls extends AdminServiceGrpc.AdminServiceImplBase {
  private final UserCalls calls;
  private final Reloader reloader;

  public AdminCalls(UserCalls calls, Reloader reloader) {
    this.calls = calls;
    this.reloader = reloader;
  }

  @Override
  public void refreshQueues(
      RefreshQueuesRequest request, StreamObserver<RefreshQueuesResponse> reply) {
    asAdministrator(reply, core -> reloader.refreshQueues());
  }

  @Override
  public void refreshNodes(RefreshNodesRequest request, StreamObserver<ListNodesResponse> reply) {
    asAdministrator(reply, core -> reloader.refreshNodes(request));
  }

  @Override
  public void updateNodeResource(
      UpdateNodeResourceRequest request, StreamObserver<NodeReport> reply) {
    asAdministrator(reply, core -> core.nodeAdministration().resize(request));
  }

  @Override
  public void labelNodes(LabelNodesRequest request, StreamObserver<ListNodesResponse> reply) {
    asAdministrator(reply, core -> core.nodeAdministration().label(request.getLabelsMap()));
  }

  private <T> void asAdministrator(
      StreamObserver<T> reply, Function<Core, CompletableFuture<T>> handler) {
    calls.answerLater(
        reply,
        (core, user) -> {
          if (!user.administrator()) {
            throw new WeftException(
                ErrorCode.ACCESS_DENIED,
                "%s is not an administrator. That takes a token from 'weft token --admin', or a place in %s."
                    .formatted(user.name(), UserKeys.ADMINISTRATORS.name()));
          }
          return handler.apply(core);
        });
  }
}
