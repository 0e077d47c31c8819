package io.weft.rm.rpc;

import io.grpc.stub.StreamObserver;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ClusterReport;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.KillApplicationRequest;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.ListApplicationsResponse;
import io.weft.proto.ListNodesRequest;
import io.weft.proto.ListNodesResponse;
import io.weft.proto.LogLocations;
import io.weft.proto.NewApplicationRequest;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.Submission;
import io.weft.rm.core.Core;

/** Clients' calls. */
public final class ClientCalls extends ClientServiceGrpc.ClientServiceImplBase {
  private final UserCalls calls;

  public ClientCalls(UserCalls calls) {
    this.calls = calls;
  }

  @Override
  public void newApplication(
      NewApplicationRequest request, StreamObserver<NewApplicationResponse> reply) {
    calls.answer(
        reply,
        (core, user) ->
            NewApplicationResponse.newBuilder()
                .setId(core.applications().newId().toProto())
                .setCluster(core.describe(user))
                .build());
  }

  @Override
  public void submitApplication(Submission submission, StreamObserver<ApplicationReport> reply) {
    calls.answerLater(reply, (core, user) -> core.applications().submit(user, submission));
  }

  @Override
  public void getApplication(ApplicationIdProto id, StreamObserver<ApplicationReport> reply) {
    calls.answer(reply, (core, user) -> core.applications().get(user, ApplicationId.from(id)));
  }

  @Override
  public void watchApplication(ApplicationIdProto id, StreamObserver<ApplicationReport> reports) {
    ReportStream stream = new ReportStream(calls.loop(), reports);
    var unused =
        calls
            .query(
                (core, user) ->
                    stream.whenOver(
                        core.applications().watch(user, ApplicationId.from(id), stream)))
            .whenComplete(
                (watching, failure) -> {
                  if (failure != null) {
                    calls.loop().execute(() -> stream.fail(RpcErrors.fromWire(failure)));
                  }
                });
  }

  @Override
  public void killApplication(
      KillApplicationRequest request, StreamObserver<ApplicationReport> reply) {
    calls.answerLater(reply, (core, user) -> core.applications().kill(user, request));
  }

  @Override
  public void listApplications(
      ListApplicationsRequest request, StreamObserver<ListApplicationsResponse> reply) {
    calls.answer(reply, (core, user) -> core.applications().list(user, request));
  }

  @Override
  public void listNodes(ListNodesRequest request, StreamObserver<ListNodesResponse> reply) {
    calls.answer(
        reply,
        (core, user) ->
            ListNodesResponse.newBuilder()
                .addAllNodes(core.nodes().list(request.getStatesList()))
                .build());
  }

  @Override
  public void getCluster(GetClusterRequest request, StreamObserver<ClusterReport> reply) {
    calls.answer(reply, Core::describe);
  }

  @Override
  public void locateLogs(ApplicationIdProto id, StreamObserver<LogLocations> reply) {
    calls.answer(
        reply, (core, user) -> core.applications().locateLogs(user, ApplicationId.from(id)));
  }
}
