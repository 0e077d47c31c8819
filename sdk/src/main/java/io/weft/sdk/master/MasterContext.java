package io.weft.sdk.master;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.ids.AttemptId;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.Endpoint;
import io.weft.common.rpc.TokenVerifier;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.MasterEndpoint;
import io.weft.proto.RegisterMasterRequest;
import io.weft.sdk.connection.ResourceManagers;
import io.weft.sdk.container.ContainerContext;
import java.util.List;

/** What the cluster tells an ApplicationMaster as it starts. */
public record MasterContext(ContainerContext container, MasterBootstrap bootstrap) {
  public static MasterContext current() {
    ContainerContext container = ContainerContext.current();
    return new MasterContext(
        container, container.secret(ContainerVariables.MASTER_SECRET, MasterBootstrap.parser()));
  }

  /** The registration of an ApplicationMaster that serves its clients there. */
  public static RegisterMasterRequest servingAt(Endpoint endpoint) {
    return RegisterMasterRequest.newBuilder()
        .setEndpoint(MasterEndpoint.newBuilder().setHost(endpoint.host()).setPort(endpoint.port()))
        .build();
  }

  public AttemptId attempt() {
    return AttemptId.from(bootstrap.getAttempt());
  }

  /** Where to listen: any port on this node's host. */
  public Endpoint listenAddress() {
    return new Endpoint(bootstrap.getNode().getId().getHost(), 0);
  }

  /** Admits the USER and ADMINISTRATOR tokens that clients find in the application's report. */
  public TokenVerifier clientVerifier() {
    return TokenVerifier.signedBy(SigningKey.from(bootstrap.getAttemptKey()));
  }

  /** Starts connecting. It may be called on any thread. */
  public MasterSession connect(EventLoop loop) {
    List<Endpoint> addresses =
        bootstrap.getResourceManagersList().stream().map(Endpoint::parse).toList();
    ResourceManagers resourceManagers =
        new ResourceManagers(new ClusterAccess(addresses, new Token(bootstrap.getToken())));
    resourceManagers.leader();
    return new Negotiator(loop, new GrpcTransport(resourceManagers));
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return attempt().toString();
  }
}
