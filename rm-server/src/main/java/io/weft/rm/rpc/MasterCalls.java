package io.weft.rm.rpc;

import io.grpc.stub.StreamObserver;
import io.weft.common.ids.AttemptId;
import io.weft.common.rpc.Calls;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.FinishMasterResponse;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import java.util.concurrent.CompletableFuture;

/** ApplicationMasters' calls. The token names the attempt. */
public final class MasterCalls extends MasterServiceGrpc.MasterServiceImplBase {
  private final CoreAccess access;

  public MasterCalls(CoreAccess access) {
    this.access = access;
  }

  @Override
  public void register(
      RegisterMasterRequest request, StreamObserver<RegisterMasterResponse> reply) {
    AttemptId caller = caller();
    Calls.reply(reply, () -> access.query(core -> core.masters().register(caller, request)));
  }

  @Override
  public StreamObserver<AllocateRequest> negotiate(StreamObserver<AllocateResponse> responses) {
    AttemptId caller = caller();
    return new Duplex<>(
        access,
        responses,
        first ->
            CompletableFuture.completedFuture(
                (core, outlet) -> core.masters().negotiate(caller, outlet)));
  }

  @Override
  public void allocate(AllocateRequest request, StreamObserver<AllocateResponse> reply) {
    AttemptId caller = caller();
    Calls.reply(reply, () -> access.request(core -> core.masters().allocate(caller, request)));
  }

  @Override
  public void finish(FinishMasterRequest request, StreamObserver<FinishMasterResponse> reply) {
    AttemptId caller = caller();
    Calls.reply(reply, () -> access.request(core -> core.masters().finish(caller, request)));
  }

  private static AttemptId caller() {
    return AttemptId.from(Calls.caller().getAttempt());
  }
}
