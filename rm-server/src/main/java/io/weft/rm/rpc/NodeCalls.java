package io.weft.rm.rpc;

import io.grpc.stub.StreamObserver;
import io.weft.common.rpc.Calls;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeServiceGrpc;
import io.weft.rm.hosts.Hosts;
import io.weft.rm.nodes.NodeRules;

/** NodeManagers' streams. */
public final class NodeCalls extends NodeServiceGrpc.NodeServiceImplBase {
  private final CoreAccess access;
  private final Hosts hosts;

  public NodeCalls(CoreAccess access, Hosts hosts) {
    this.access = access;
    this.hosts = hosts;
  }

  @Override
  public StreamObserver<NodeMessage> attach(StreamObserver<NodeOrder> orders) {
    String allowedHost = Calls.caller().getSubject();
    return new Duplex<>(
        access,
        orders,
        first ->
            hosts
                .locate(NodeRules.requireAllowed(first.getRegistration(), allowedHost).host())
                .thenApply(place -> (core, outlet) -> core.nodes().attach(place, outlet)));
  }
}
