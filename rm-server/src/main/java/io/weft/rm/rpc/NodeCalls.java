package io.weft.rm.rpc;

import io.grpc.stub.StreamObserver;
import io.weft.common.rpc.Calls;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeServiceGrpc;
import java.util.concurrent.CompletableFuture;

/** NodeManagers' streams. */
public final class NodeCalls extends NodeServiceGrpc.NodeServiceImplBase {
  private final CoreAccess access;

  public NodeCalls(CoreAccess access) {
    this.access = access;
  }

  @Override
  public StreamObserver<NodeMessage> attach(StreamObserver<NodeOrder> orders) {
    String allowedHost = Calls.caller().getSubject();
    return new Duplex<>(
        access,
        orders,
        (core, outlet) -> core.nodes().attach(allowedHost, outlet),
        CompletableFuture::completedFuture);
  }
}
