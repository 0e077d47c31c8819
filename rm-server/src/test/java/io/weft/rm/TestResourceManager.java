package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Channel;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.proto.AdminServiceGrpc;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NewApplicationRequest;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeServiceGrpc;
import io.weft.proto.Role;
import io.weft.proto.Standing;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.simulation.Submissions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real ResourceManager in this process, with its own home and configuration folder. */
final class TestResourceManager implements AutoCloseable {
  static final NodeId NODE = new NodeId(Endpoint.LOOPBACK, 1);
  static final String HOME = "a home";

  final WeftHome home;
  final Path folder;
  private final Map<String, String> overrides;
  private ResourceManager running;
  private RpcChannel channel;

  TestResourceManager(Path folder) {
    this(folder, Map.of(ClusterKeys.RESOURCE_MANAGER_ADDRESS.name(), "127.0.0.1:0"));
  }

  TestResourceManager(Path folder, Map<String, String> overrides) {
    this.overrides = overrides;
    this.folder = folder;
    this.home = new WeftHome(folder.resolve(HOME));
    home.credentials().initialize("root");
  }

  Settings settings() {
    return SettingsFiles.readFolder(folder).with(overrides);
  }

  Standing standing() {
    return running.standing();
  }

  /** Stops it first, if it runs. */
  void start() {
    close();
    running = ResourceManager.start(settings(), home, List.of());
    channel = new RpcChannel(running.endpoint(), Trust.NONE);
  }

  /** Throws what has stopped it, once something has. */
  void awaitFault() {
    ResourceManager failing = running;
    running = null;
    channel.close();
    failing.stopped().join();
  }

  Token token(Role role, String subject) {
    return home.credentials()
        .rootKey()
        .issue(TokenIdentifier.newBuilder().setRole(role).setSubject(subject).build());
  }

  Endpoint endpoint() {
    return running.endpoint();
  }

  Channel as(Token token) {
    return channel.as(token);
  }

  ClientServiceGrpc.ClientServiceBlockingStub client(String user) {
    return ClientServiceGrpc.newBlockingStub(as(token(Role.USER, user)));
  }

  AdminServiceGrpc.AdminServiceBlockingStub administrator() {
    return AdminServiceGrpc.newBlockingStub(as(home.credentials().userToken()));
  }

  ApplicationReport submit(String user, String queue) {
    ApplicationIdProto id =
        client(user).newApplication(NewApplicationRequest.getDefaultInstance()).getId();
    return client(user)
        .submitApplication(Submissions.of(ApplicationId.from(id)).setQueue(queue).build());
  }

  StreamPeer<NodeMessage, NodeOrder> attach(Token token, List<GrantIdentifier> containers) {
    return attach(token, NodeRegistration.newBuilder().addAllContainers(containers));
  }

  StreamPeer<NodeMessage, NodeOrder> attachHavingObeyed(long epoch) {
    return attach(home.credentials().nodeToken(), NodeRegistration.newBuilder().setEpoch(epoch));
  }

  private StreamPeer<NodeMessage, NodeOrder> attach(
      Token token, NodeRegistration.Builder registration) {
    StreamPeer<NodeMessage, NodeOrder> node =
        new StreamPeer<>(NodeServiceGrpc.newStub(as(token))::attach);
    node.send(
        NodeMessage.newBuilder()
            .setSequence(1)
            .setRegistration(
                registration
                    .setAddress(NodeAddress.newBuilder().setId(NODE.toProto()))
                    .setCapacity(Resources.of(4096, 4).toProto()))
            .build());
    // It turns healthy only after more than a stream's window, so that reading must resume.
    for (int sequence = 2; sequence <= 20; sequence++) {
      NodeHeartbeat.Builder heartbeat =
          NodeHeartbeat.newBuilder().setHealthProblem(sequence < 20 ? "starting" : "");
      node.send(NodeMessage.newBuilder().setSequence(sequence).setHeartbeat(heartbeat).build());
    }
    return node;
  }

  @Override
  public void close() {
    if (running != null) {
      channel.close();
      running.close();
      assertThat(running.stopped()).isCompletedWithValue(null);
      running = null;
    }
  }
}
