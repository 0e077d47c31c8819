package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterators;
import io.grpc.Channel;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.testing.StoredFormats;
import io.weft.common.tls.Trust;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.Ask;
import io.weft.proto.ClusterReport;
import io.weft.proto.ElectionServiceGrpc;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.GetLeaderRequest;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.Role;
import io.weft.proto.Standing;
import io.weft.proto.StartMaster;
import io.weft.proto.WatchStandingRequest;
import io.weft.rm.service.FrontEnd;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole daemon, over real gRPC and its embedded ZooKeeper. */
class ResourceManagerTest {
  private static TestResourceManager daemon;

  @BeforeAll
  static void start(@TempDir Path folder) {
    daemon = new TestResourceManager(folder);
    daemon.start();
  }

  @AfterAll
  static void stop() {
    daemon.close();
  }

  @Test
  void oneWhoAsksDuringTheStartIsToldEveryAddress(@TempDir Path folder) {
    TestResourceManager starting = new TestResourceManager(folder);
    CompletableFuture<Standing> told = new CompletableFuture<>();
    FrontEnd bridge =
        started -> {
          RpcChannel channel = new RpcChannel(started.endpoint(), Trust.NONE);
          Channel user = channel.as(starting.token(Role.USER, "ada"));
          ElectionServiceGrpc.newStub(user)
              .watchStanding(
                  WatchStandingRequest.getDefaultInstance(),
                  GrpcFutures.observer(told::complete, told::completeExceptionally, () -> {}));
          // Once these two have been answered, the first call has gone as far as it can.
          assertThatThrownBy(
                  () ->
                      ElectionServiceGrpc.newBlockingStub(user)
                          .getLeader(GetLeaderRequest.getDefaultInstance()))
              .hasMessageContaining("starting");
          started.access().loop().query(() -> true).join();
          started.knownLeader().advertise(self -> self.setBridgeAddress("127.0.0.1:8030"));
          return channel;
        };

    try (ResourceManager unused =
        ResourceManager.start(starting.settings(), starting.home, List.of(bridge))) {
      assertThat(told.join().getSelf().getBridgeAddress()).isEqualTo("127.0.0.1:8030");
    }
  }

  @Test
  void aJobRunsAndItsMasterCarriesOnThroughARestart() throws Exception {
    Token nodeToken = daemon.home.credentials().nodeToken();
    StreamPeer<NodeMessage, NodeOrder> node = daemon.attach(nodeToken, List.of());
    ApplicationIdProto id = daemon.submit("ada", "").getId();
    StartMaster start = node.next(order -> order.getStartsCount() > 0).getStarts(0);
    Token token =
        new Token(
            MasterBootstrap.parseFrom(start.getSpec().getSecretsOrThrow("master")).getToken());
    assertThat(negotiateOne(token).epoch()).isEqualTo(1);

    daemon.start();
    Iterator<ApplicationReport> reports = daemon.client("ada").watchApplication(id);
    assertThat(reports.next().getState()).isEqualTo(ApplicationState.ACCEPTED);
    daemon.attach(nodeToken, List.of(start.getGrant()));
    assertThat(negotiateOne(token).epoch()).isEqualTo(2);
    var unused =
        MasterServiceGrpc.newBlockingStub(daemon.as(token))
            .finish(
                FinishMasterRequest.newBuilder().setStatus(FinalStatus.FINAL_SUCCEEDED).build());

    ApplicationReport last = Iterators.getLast(reports);
    assertThat(last.getFinalStatus()).isEqualTo(FinalStatus.FINAL_SUCCEEDED);
    assertThat(last.getAttempt().getNumber()).isEqualTo(1);
  }

  @Test
  void eachTokenOpensOnlyItsOwnDoor() {
    Token elsewhere = daemon.token(Role.NODE, "other");
    Token foreign = SigningKey.generate().issue(elsewhere.claims());

    assertThat(daemon.attach(elsewhere, List.of()).failure())
        .hasMessageContaining("token is for other");
    assertThat(daemon.attach(daemon.token(Role.USER, "ada"), List.of()).failure().code())
        .isEqualTo(ErrorCode.ACCESS_DENIED);
    assertThat(daemon.attach(foreign, List.of()).failure().code())
        .isEqualTo(ErrorCode.UNAUTHENTICATED);
  }

  @Test
  void watchingAnUnknownApplicationFails() {
    assertThatThrownBy(
            () -> daemon.client("ada").watchApplication(new ApplicationId(1, 1).toProto()).next())
        .hasMessageContaining("There is no application_1_0001");
  }

  @Test
  void aSharedFolderInANewerLayoutIsRefusedUntouched(@TempDir Path root) throws IOException {
    Files.writeString(root.resolve("cluster-abc"), "2");
    Settings settings = Settings.of(Map.of(ClusterKeys.CLUSTER_DIR.name(), root.toString()));

    assertThatThrownBy(() -> ClusterDirectoryCreator.prepare(settings, daemon.home, "abc"))
        .hasMessageContainingAll("cluster-abc", "newer weft");
    assertThat(root.toFile().list()).containsExactly("cluster-abc");
  }

  @Test
  void aSharedFolderOfTheFirstReleaseKeepsItsMarker(@TempDir Path root) throws IOException {
    StoredFormats.copy("cluster-dir-1", root);
    Settings settings = Settings.of(Map.of(ClusterKeys.CLUSTER_DIR.name(), root.toString()));

    ClusterDirectoryCreator.prepare(settings, daemon.home, "331db3062aae");

    assertThat(root.toFile().list()).containsExactlyInAnyOrder("cluster-331db3062aae", "users");
    assertThat(root.resolve("cluster-331db3062aae")).isEmptyFile();
  }

  @Test
  void twoThatStartAtOnceBothPrepareANewSharedFolder(@TempDir Path folder) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      for (int round = 0; round < 200; round++) {
        Path root = folder.resolve("shared-" + round);
        Settings settings = Settings.of(Map.of(ClusterKeys.CLUSTER_DIR.name(), root.toString()));
        Callable<URI> start = () -> ClusterDirectoryCreator.prepare(settings, daemon.home, "abc");

        for (Future<URI> prepared : threads.invokeAll(List.of(start, start))) {
          assertThat(Path.of(prepared.get()).resolve("cluster-abc")).exists();
        }
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void itPreparesTheSharedFolder() throws IOException {
    ClusterReport cluster = daemon.client("ada").getCluster(GetClusterRequest.getDefaultInstance());
    Path shared = Path.of(URI.create(cluster.getClusterDir()));

    assertThat(shared.resolve("cluster-" + daemon.home.credentials().rootKey().fingerprint()))
        .exists();
    assertThat((int) Files.getAttribute(shared.resolve("users"), "unix:mode") & 07777)
        .isEqualTo(01777);
  }

  @Test
  void aSecondOneInTheSameHomeIsRefused() {
    assertThatThrownBy(() -> ResourceManager.start(daemon.settings(), daemon.home, List.of()))
        .isInstanceOf(WeftException.class)
        .hasMessageContaining("already running in " + daemon.home.root());
  }

  @Test
  void kerberosTakesAPrincipal() {
    Settings kerberos = Settings.of(Map.of("hadoop.security.authentication", "kerberos"));

    assertThatThrownBy(() -> ResourceManager.start(kerberos, daemon.home, List.of()))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll(
            "hadoop.security.authentication", "yarn.resourcemanager.principal");
  }

  private static ContainerId negotiateOne(Token token) throws InterruptedException {
    Channel calls = daemon.as(token);
    var unused =
        MasterServiceGrpc.newBlockingStub(calls)
            .register(RegisterMasterRequest.getDefaultInstance());
    StreamPeer<AllocateRequest, AllocateResponse> master =
        new StreamPeer<>(MasterServiceGrpc.newStub(calls)::negotiate);
    Ask.Builder ask = Ask.newBuilder().setResources(Resources.of(1024, 1).toProto()).setCount(1);
    master.send(AllocateRequest.newBuilder().setSequence(1).addAsks(ask).build());
    return ContainerId.from(
        master.next(news -> news.getGrantsCount() > 0).getGrants(0).getContainer());
  }
}
