package io.weft.nm.rig;

import io.grpc.Channel;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.SigningKey;
import io.weft.proto.ContainerServiceGrpc;
import io.weft.proto.ExecServiceGrpc;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LogServiceGrpc;
import io.weft.proto.NodeOrder;
import io.weft.proto.Role;
import io.weft.proto.StartContainerRequest;
import io.weft.proto.TokenIdentifier;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Calls a node as one application's ApplicationMaster would. */
public record TestApplication(
    ApplicationId id, String user, ScriptedResourceManager resourceManager, RpcChannel channel) {
  public static final Resources USUAL = Resources.of(256, 1);
  private static final AtomicLong CONTAINERS = new AtomicLong();

  public static LaunchSpec.Builder shell(String command) {
    return LaunchSpec.newBuilder().setShell(command);
  }

  public TestContainer start(String command) {
    return start(shell(command));
  }

  public TestContainer start(LaunchSpec.Builder spec) {
    return start(spec, USUAL);
  }

  public TestContainer start(LaunchSpec.Builder spec, Resources resources) {
    return start(grant(resources).build(), spec);
  }

  public TestContainer start(GrantIdentifier grant, LaunchSpec.Builder spec) {
    var unused =
        containers()
            .startContainer(
                StartContainerRequest.newBuilder()
                    .setGrant(key().sign(grant))
                    .setSpec(spec)
                    .build());
    return new TestContainer(ContainerId.from(grant.getContainer()), this);
  }

  public GrantIdentifier.Builder grant(Resources resources) {
    return GrantIdentifier.newBuilder()
        .setContainer(ContainerId.of(id.attempt(1), 1, CONTAINERS.incrementAndGet()).toProto())
        .setNode(node().toProto())
        .setResources(resources.toProto())
        .setUser(user)
        .setExpiresAtMs(System.currentTimeMillis() + 600_000);
  }

  public void finish() {
    resourceManager.order(NodeOrder.newBuilder().addFinishedApplications(id.toProto()));
  }

  public ContainerServiceGrpc.ContainerServiceBlockingStub containers() {
    return containersAs(1);
  }

  public ContainerServiceGrpc.ContainerServiceBlockingStub containersAs(int attempt) {
    return ContainerServiceGrpc.newBlockingStub(authenticated(attempt));
  }

  public LogServiceGrpc.LogServiceBlockingStub logs() {
    return LogServiceGrpc.newBlockingStub(authenticated(1));
  }

  /** With the token that the ResourceManager gives the owner, or else with one for the logs. */
  public ExecServiceGrpc.ExecServiceBlockingStub exec(Optional<ContainerId> container) {
    TokenIdentifier.Builder claims =
        TokenIdentifier.newBuilder()
            .setRole(Role.USER)
            .setSubject(user)
            .setApplication(id.toProto());
    container.map(ContainerId::toProto).ifPresent(claims::setContainer);
    return ExecServiceGrpc.newBlockingStub(channel.as(key().issue(claims.build())));
  }

  private Channel authenticated(int attempt) {
    return channel.as(
        key()
            .issue(
                TokenIdentifier.newBuilder()
                    .setRole(Role.APPLICATION_MASTER)
                    .setSubject(user)
                    .setAttempt(id.attempt(attempt).toProto())
                    .build()));
  }

  private NodeId node() {
    return new NodeId(channel.peer().host(), channel.peer().port());
  }

  private SigningKey key() {
    return resourceManager.keyOf(node());
  }
}
