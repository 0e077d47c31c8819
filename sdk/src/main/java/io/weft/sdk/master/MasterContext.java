package io.weft.sdk.master;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ResourceManagerConnections;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.Endpoint;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.Keyring;
import io.weft.common.rpc.ListenerCheck;
import io.weft.common.rpc.RpcServer;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.tls.ServerIdentity;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.MasterEndpoint;
import io.weft.proto.RegisterMasterRequest;
import io.weft.sdk.container.ContainerContext;
import java.util.List;

/**
 * What the cluster tells an ApplicationMaster as it starts.
 *
 * @param clientVerifier admits the USER and ADMINISTRATOR tokens that clients find in the
 *     application's report
 */
public record MasterContext(
    ContainerContext container, MasterBootstrap bootstrap, Keyring clientVerifier) {
  public static MasterContext current() {
    ContainerContext container = ContainerContext.current();
    MasterBootstrap bootstrap =
        container.secret(ContainerVariables.MASTER_SECRET, MasterBootstrap.parser());
    return new MasterContext(
        container, bootstrap, Keyring.of(SigningKey.from(bootstrap.getAttemptKey())));
  }

  /** The registration of an ApplicationMaster that serves its clients there. */
  public static RegisterMasterRequest servingAt(RpcServer server) {
    return RegisterMasterRequest.newBuilder()
        .setEndpoint(
            MasterEndpoint.newBuilder()
                .setHost(server.endpoint().host())
                .setPort(server.endpoint().port())
                .setUserId(ListenerCheck.ownUserId())
                .setFingerprint(
                    server.binding().identity().map(ServerIdentity::fingerprint).orElse("")))
        .build();
  }

  public AttemptId attempt() {
    return AttemptId.from(bootstrap.getAttempt());
  }

  /** Any port on this node's host. Off loopback, with a new certificate that its clients pin. */
  public Binding newBinding() {
    return Binding.of(
        new Endpoint(bootstrap.getNode().getId().getHost(), 0),
        container.bindHost(),
        ServerIdentity::throwAway);
  }

  /** Starts connecting. It may be called on any thread. */
  public MasterSession connect(EventLoop loop) {
    List<Endpoint> addresses =
        bootstrap.getResourceManagersList().stream().map(Endpoint::parse).toList();
    ResourceManagerConnections resourceManagers =
        new ResourceManagerConnections(
            new ClusterAccess(addresses, new Token(bootstrap.getToken()), container.trust()));
    resourceManagers.leader();
    return new Negotiator(loop, new GrpcTransport(resourceManagers, clientVerifier));
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return attempt().toString();
  }
}
