package io.weft.nm.rig;

import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Rules;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.rpc.RpcServer;
import io.weft.common.rpc.TokenVerifier;
import io.weft.common.security.SigningKey;
import io.weft.proto.ContainerExit;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeServiceGrpc;
import io.weft.proto.NodeWelcome;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import io.weft.proto.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The far end of a node's stream: it welcomes, takes notes, and gives the orders of a test. */
public final class ScriptedResourceManager extends NodeServiceGrpc.NodeServiceImplBase
    implements AutoCloseable {
  private final SigningKey rootKey = SigningKey.generate();
  private final Map<ContainerId, CompletableFuture<ContainerExit>> exits =
      new ConcurrentHashMap<>();
  private final Map<ContainerId, Usage> usage = new ConcurrentHashMap<>();
  private final Map<ContainerId, GrantIdentifier> grants = new ConcurrentHashMap<>();
  private final Path clusterDir;
  private final RpcServer server;
  private StreamObserver<NodeOrder> orders;
  private volatile NodeRegistration registration;
  private volatile String healthProblem;
  private volatile String clusterFolderProblem = "";
  private volatile String clusterUri;

  public ScriptedResourceManager(Path clusterDir) throws IOException {
    this.clusterDir = clusterDir;
    this.clusterUri = clusterDir.toUri().toString();
    Files.setPosixFilePermissions(
        Files.createDirectories(clusterDir.resolve("users")),
        PosixFilePermissions.fromString("rwxrwxrwx"));
    Files.createFile(marker());
    this.server =
        RpcServer.on(Binding.loopback(Endpoint.ANY_LOOPBACK_PORT))
            .serve(
                this,
                TokenVerifier.signedBy(rootKey),
                Rules.DENY_ALL.changes(Set.of(Role.NODE), "Attach"))
            .start();
  }

  public ClusterAccess access() {
    return new ClusterAccess(
        List.of(server.endpoint()),
        rootKey.issue(TokenIdentifier.newBuilder().setRole(Role.NODE).setSubject("*").build()));
  }

  public SigningKey keyOf(NodeId node) {
    return rootKey.forNode(node);
  }

  /** Names the cluster's folder to nodes by another URI. */
  public void presentClusterDirAs(String uri) {
    clusterUri = uri;
  }

  public Path marker() {
    return clusterDir.resolve("cluster-test");
  }

  public NodeRegistration registration() {
    return registration;
  }

  /** Null before the first heartbeat. */
  public String healthProblem() {
    return healthProblem;
  }

  public String clusterFolderProblem() {
    return clusterFolderProblem;
  }

  /** As the node last reported it, or null. */
  public GrantIdentifier grant(ContainerId container) {
    return grants.get(container);
  }

  public Usage usage(ContainerId container) {
    return usage.getOrDefault(container, Usage.getDefaultInstance());
  }

  public CompletableFuture<ContainerExit> exit(ContainerId container) {
    return exits.computeIfAbsent(container, id -> new CompletableFuture<>());
  }

  public synchronized void order(NodeOrder.Builder order) {
    orders.onNext(order.setEpoch(1).build());
  }

  public synchronized void breakStream(Throwable cause) {
    orders.onError(RpcErrors.toWire(cause));
  }

  @Override
  public synchronized StreamObserver<NodeMessage> attach(StreamObserver<NodeOrder> stream) {
    orders = stream;
    return new StreamObserver<>() {
      @Override
      public void onNext(NodeMessage message) {
        if (message.hasRegistration()) {
          welcome(message.getRegistration());
        } else if (message.hasHeartbeat()) {
          note(message.getHeartbeat());
        }
      }

      @Override
      public void onError(Throwable failure) {}

      @Override
      public void onCompleted() {
        stream.onCompleted();
      }
    };
  }

  @Override
  public void close() {
    server.close();
  }

  private void welcome(NodeRegistration node) {
    registration = node;
    node.getExitsList().forEach(this::note);
    order(
        NodeOrder.newBuilder()
            .setWelcome(
                NodeWelcome.newBuilder()
                    .setNodeKey(keyOf(NodeId.from(node.getAddress().getId())).toProto())
                    .setHeartbeatIntervalMs(50)
                    .setClusterId("test")
                    .setClusterDir(clusterUri)));
  }

  private void note(NodeHeartbeat heartbeat) {
    healthProblem = heartbeat.getHealthProblem();
    clusterFolderProblem = heartbeat.getClusterFolderProblem();
    heartbeat
        .getUsageList()
        .forEach(u -> usage.put(ContainerId.from(u.getContainer()), u.getUsage()));
    heartbeat.getStartedList().forEach(it -> grants.put(ContainerId.from(it.getContainer()), it));
    heartbeat.getExitsList().forEach(this::note);
  }

  private void note(ContainerExit end) {
    exit(ContainerId.from(end.getContainer())).complete(end);
  }
}
