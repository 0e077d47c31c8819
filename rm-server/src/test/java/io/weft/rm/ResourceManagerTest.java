package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterators;
import io.grpc.Channel;
import io.grpc.stub.StreamObserver;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.Ask;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ClusterReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.NewApplicationRequest;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeServiceGrpc;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.Role;
import io.weft.proto.StartMaster;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.simulation.Submissions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole daemon, over real gRPC and its embedded ZooKeeper. */
class ResourceManagerTest {
  private static final Settings SETTINGS =
      Settings.of(Map.of(ClusterKeys.RESOURCE_MANAGER_ADDRESS.name(), "127.0.0.1:0"));
  private static final NodeId NODE = new NodeId("127.0.0.1", 1);

  private WeftHome home;
  private ResourceManager daemon;
  private RpcChannel channel;

  @BeforeEach
  void start(@TempDir Path folder) {
    home = new WeftHome(folder.resolve("a home"));
    home.credentials().initialize("ada");
    open();
  }

  @AfterEach
  void stop() {
    channel.close();
    daemon.close();
    assertThat(daemon.stopped()).isCompletedWithValue(null);
  }

  @Test
  void aJobRunsAndItsMasterCarriesOnThroughARestart() throws Exception {
    Peer<NodeMessage, NodeOrder> node = attach(home.credentials().nodeToken(), List.of());
    ApplicationIdProto id =
        client().newApplication(NewApplicationRequest.getDefaultInstance()).getId();
    var unused = client().submitApplication(Submissions.of(ApplicationId.from(id)).build());
    StartMaster start = node.next(order -> order.getStartsCount() > 0).getStarts(0);
    Token token =
        new Token(
            MasterBootstrap.parseFrom(start.getSpec().getSecretsOrThrow("master")).getToken());
    assertThat(negotiateOne(token).epoch()).isEqualTo(1);

    stop();
    open();
    Iterator<ApplicationReport> reports = client().watchApplication(id);
    assertThat(reports.next().getState()).isEqualTo(ApplicationState.ACCEPTED);
    attach(home.credentials().nodeToken(), List.of(start.getGrant()));
    assertThat(negotiateOne(token).epoch()).isEqualTo(2);
    var unusedReply =
        MasterServiceGrpc.newBlockingStub(channel.as(token))
            .finish(
                FinishMasterRequest.newBuilder().setStatus(FinalStatus.FINAL_SUCCEEDED).build());

    ApplicationReport last = Iterators.getLast(reports);
    assertThat(last.getFinalStatus()).isEqualTo(FinalStatus.FINAL_SUCCEEDED);
    assertThat(last.getAttempt().getNumber()).isEqualTo(1);
  }

  @Test
  void eachTokenOpensOnlyItsOwnDoor() {
    Token elsewhere =
        home.credentials()
            .rootKey()
            .issue(TokenIdentifier.newBuilder().setRole(Role.NODE).setSubject("other").build());
    assertThat(attach(elsewhere, List.of()).failure()).hasMessageContaining("token is for other");
    assertThat(attach(home.credentials().userToken(), List.of()).failure().code())
        .isEqualTo(ErrorCode.ACCESS_DENIED);
    Token foreign = SigningKey.generate().issue(elsewhere.claims());
    assertThat(attach(foreign, List.of()).failure().code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThatThrownBy(() -> client().watchApplication(new ApplicationId(1, 1).toProto()).next())
        .hasMessageContaining("There is no application_1_0001");
  }

  @Test
  void itPreparesTheSharedFolderAndKeepsItsHomeToItself() throws IOException {
    ClusterReport cluster = client().getCluster(GetClusterRequest.getDefaultInstance());
    Path shared = Path.of(URI.create(cluster.getClusterDir()));

    assertThat(shared.resolve("cluster-" + home.credentials().rootKey().fingerprint())).exists();
    assertThat((int) Files.getAttribute(shared.resolve("users"), "unix:mode") & 07777)
        .isEqualTo(01777);
    assertThatThrownBy(() -> ResourceManager.start(SETTINGS, home))
        .isInstanceOf(WeftException.class)
        .hasMessageContaining("already running in " + home.root());
  }

  private void open() {
    daemon = ResourceManager.start(SETTINGS, home);
    channel = new RpcChannel(daemon.endpoint());
  }

  private ClientServiceGrpc.ClientServiceBlockingStub client() {
    return ClientServiceGrpc.newBlockingStub(channel.as(home.credentials().userToken()));
  }

  private Peer<NodeMessage, NodeOrder> attach(Token token, List<GrantIdentifier> running) {
    Peer<NodeMessage, NodeOrder> node =
        new Peer<>(NodeServiceGrpc.newStub(channel.as(token))::attach);
    node.send(
        NodeMessage.newBuilder()
            .setSequence(1)
            .setRegistration(
                NodeRegistration.newBuilder()
                    .setAddress(NodeAddress.newBuilder().setId(NODE.toProto()))
                    .setCapacity(Resources.of(4096, 4).toProto())
                    .addAllContainers(running))
            .build());
    // More than a stream's window, so that reading must resume.
    for (int sequence = 2; sequence < 50; sequence++) {
      String health = sequence < 49 ? "starting" : "";
      node.send(
          NodeMessage.newBuilder()
              .setSequence(sequence)
              .setHeartbeat(NodeHeartbeat.newBuilder().setHealthProblem(health))
              .build());
    }
    return node;
  }

  private ContainerId negotiateOne(Token token) throws InterruptedException {
    Channel calls = channel.as(token);
    var unused =
        MasterServiceGrpc.newBlockingStub(calls)
            .register(RegisterMasterRequest.getDefaultInstance());
    Peer<AllocateRequest, AllocateResponse> master =
        new Peer<>(MasterServiceGrpc.newStub(calls)::negotiate);
    Ask.Builder ask = Ask.newBuilder().setResources(Resources.of(1024, 1).toProto()).setCount(1);
    master.send(AllocateRequest.newBuilder().setSequence(1).addAsks(ask).build());
    return ContainerId.from(
        master.next(news -> news.getGrantsCount() > 0).getGrants(0).getContainer());
  }

  /** The far end of a two-way stream. */
  private static final class Peer<Q, A> implements StreamObserver<A> {
    private final BlockingQueue<A> received = new LinkedBlockingQueue<>();
    private final CompletableFuture<WeftException> failure = new CompletableFuture<>();
    private final StreamObserver<Q> requests;

    Peer(Function<StreamObserver<A>, StreamObserver<Q>> opener) {
      requests = opener.apply(this);
    }

    void send(Q message) {
      requests.onNext(message);
    }

    A next(Predicate<A> wanted) throws InterruptedException {
      A message = received.take();
      return wanted.test(message) ? message : next(wanted);
    }

    WeftException failure() {
      return failure.join();
    }

    @Override
    public void onNext(A message) {
      received.add(message);
    }

    @Override
    public void onError(Throwable cause) {
      failure.complete(RpcErrors.fromWire(cause));
    }

    @Override
    public void onCompleted() {}
  }
}
