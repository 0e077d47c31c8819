package io.weft.rm;

import static io.weft.rm.HaGroup.awaitLead;
import static io.weft.rm.HaGroup.eventually;
import static io.weft.rm.HaGroup.requestHandOver;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.ResourceManagerConnections;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ApplicationReport;
import io.weft.proto.Candidate;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ClusterReport;
import io.weft.proto.ElectionServiceGrpc;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.HandOverRequest;
import io.weft.proto.NewApplicationRequest;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.rm.election.KnownLeader;
import io.weft.rm.store.StoreKeys;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Who leads, and what the others and their callers see. */
class ElectionTest {
  private static final GetClusterRequest CLUSTER = GetClusterRequest.getDefaultInstance();

  @TempDir Path folder;
  private HaGroup group;
  private TestResourceManager first;
  private TestResourceManager second;

  @BeforeEach
  void start() throws Exception {
    group = new HaGroup(folder);
    first = group.start("rm1");
    second = group.start("rm2");
  }

  @AfterEach
  void stop() throws Exception {
    group.close();
  }

  @Test
  void aStandbyListensAndNamesTheLeader() {
    assertThatThrownBy(() -> second.client("ada").getCluster(CLUSTER))
        .hasMessageContaining("try rm1 at " + first.standing().getSelf().getAddress())
        .matches(failure -> RpcErrors.fromWire(failure).code() == ErrorCode.NOT_LEADER);
    assertThat(second.standing().getCandidatesList())
        .extracting(Candidate::getId)
        .containsExactly("rm1", "rm2");
  }

  @Test
  void aDemotedLeaderIsReplacedAndStandsByEachTime() {
    for (int round = 0; round < 2; round++) {
      group.handOver(first, second);
      assertThat(first.standing().getActive()).isFalse();
      group.handOver(second, first);
      assertThat(second.standing().getActive()).isFalse();
    }
    assertThat(first.client("ada").getCluster(CLUSTER).getEpoch()).isEqualTo(5);
  }

  @Test
  void aHandOverReachesTheOneNamedAndIsSafeToRepeat() {
    TestResourceManager third = group.start("rm3");
    group.handOver(first, third);
    eventually(() -> third.standing().getCandidatesCount() == 3);

    assertThat(requestHandOver(third, HandOverRequest.newBuilder().setTo("rm3"))).isEqualTo("rm3");
    assertThat(requestHandOver(third, HandOverRequest.newBuilder().setFrom("rm1")))
        .isEqualTo("rm3");
    assertThat(third.client("ada").getCluster(CLUSTER).getEpoch()).isEqualTo(2);
  }

  @Test
  void aHandOverNeedsAnAdministratorAndARunningSuccessor() {
    assertThatThrownBy(
            () ->
                ElectionServiceGrpc.newBlockingStub(first.client("ada").getChannel())
                    .handOver(HandOverRequest.getDefaultInstance()))
        .hasMessageContaining("not an administrator");
    assertThatThrownBy(() -> requestHandOver(first, HandOverRequest.newBuilder().setTo("rm3")))
        .hasMessageContaining("rm3 is not running");
    second.close();
    assertThatThrownBy(() -> requestHandOver(first, HandOverRequest.newBuilder()))
        .hasMessageContaining("No standby is running");

    assertThat(first.client("ada").getCluster(CLUSTER).getEpoch()).isEqualTo(1);
  }

  @Test
  void aLeaderCutOffFromZooKeeperEndsItsStreamsAcknowledgesNothingAndRejoins() throws Exception {
    StreamPeer<NodeMessage, NodeOrder> node =
        first.attach(first.home.credentials().nodeToken(), List.of());
    var unused = node.next(NodeOrder::hasWelcome);
    Iterator<ApplicationReport> watch =
        first.client("ada").watchApplication(first.submit("ada", "").getId());
    group.lineOf(first).holdBackAnswers();
    CompletableFuture<NewApplicationResponse> write =
        GrpcFutures.call(
            reply ->
                ClientServiceGrpc.newStub(first.client("ada").getChannel())
                    .newApplication(NewApplicationRequest.getDefaultInstance(), reply));
    // One user's calls are handled in order, so the write is under way once this is answered.
    assertThat(first.client("ada").getCluster(CLUSTER).getEpoch()).isEqualTo(1);

    group.lineOf(first).goDown();
    assertThatThrownBy(write::join).hasMessageContaining("rm1 is not the leader");
    assertThat(node.failure().code()).isEqualTo(ErrorCode.NOT_LEADER);
    assertThatThrownBy(() -> watch.forEachRemaining(report -> {}))
        .hasMessageContaining("rm1 is not the leader");

    group.lineOf(first).comeUp();
    awaitLead(second);
    eventually(() -> first.standing().getLeader().getId().equals("rm2"));
  }

  @Test
  void oneThatStartsWhileZooKeeperIsAwayWaitsForIt() throws Exception {
    TestResourceManager late = group.member("rm3");
    group.lineOf(late).goDown();
    Settings impatient = late.settings().with(Map.of(StoreKeys.SESSION_TIMEOUT.name(), "1000"));

    try (ResourceManager waiting = ResourceManager.start(impatient, late.home, List.of())) {
      assertThat(waiting.standing().hasLeader()).isFalse();
      group.lineOf(late).comeUp();
      eventually(() -> waiting.standing().getLeader().getId().equals("rm1"));
    }
  }

  @Test
  void aLossOfZooKeeperThatLastsIsExplained() throws Exception {
    TestResourceManager late = group.member("rm3");
    Settings impatient = late.settings().with(Map.of(StoreKeys.SESSION_TIMEOUT.name(), "1000"));
    Logger log = (Logger) LoggerFactory.getLogger(KnownLeader.class.getPackageName());
    ListAppender<ILoggingEvent> logged = new ListAppender<>();
    logged.list = new CopyOnWriteArrayList<>();
    logged.start();

    try (ResourceManager standby = ResourceManager.start(impatient, late.home, List.of())) {
      eventually(() -> standby.standing().hasLeader());
      log.addAppender(logged);
      group.lineOf(late).goDown();

      eventually(
          () ->
              logged.list.stream()
                  .anyMatch(line -> line.getFormattedMessage().contains("did not answer within")));
    } finally {
      log.detachAppender(logged);
    }
  }

  @Test
  void aCallerLeavesAnAddressThatNeverAnswersAsSoonAsAnotherLeads() throws Exception {
    try (ServerSocket mute = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        ResourceManagerConnections cluster =
            new ResourceManagerConnections(
                new ClusterAccess(
                    List.of(
                        new Endpoint(Endpoint.LOOPBACK, mute.getLocalPort()),
                        Endpoint.parse(second.standing().getSelf().getAddress()),
                        Endpoint.parse(first.standing().getSelf().getAddress())),
                    first.home.credentials().userToken()))) {
      assertThatThrownBy(ask(cluster)::join)
          .matches(failure -> RpcErrors.fromWire(failure).isRetryable());
      cluster.tryNext();

      assertThat(ask(cluster).join().getEpoch()).isEqualTo(1);
    }
  }

  @Test
  void oneWithAnotherRootSecretIsRefusedInOneLineEvenWhileTheOthersAreDown() {
    first.close();
    second.close();
    WeftHome stranger = new WeftHome(folder.resolve("another home"));
    stranger.credentials().initialize("root");

    assertThatThrownBy(
            () -> ResourceManager.start(group.member("rm3").settings(), stranger, List.of()))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll("root secret", first.home.credentials().rootKey().fingerprint())
        .hasMessageNotContaining("\n");
  }

  @Test
  void oneWithAnotherClusterFolderIsRefused() {
    Settings astray =
        group
            .member("rm3")
            .settings()
            .with(Map.of(ClusterKeys.CLUSTER_DIR.name(), folder + "/own"));

    assertThatThrownBy(() -> ResourceManager.start(astray, first.home, List.of()))
        .hasMessageContainingAll("weft.cluster.dir", "/own", "rm1");
  }

  private static CompletableFuture<ClusterReport> ask(ResourceManagerConnections cluster) {
    return GrpcFutures.call(
        reply -> ClientServiceGrpc.newStub(cluster.leader()).getCluster(CLUSTER, reply));
  }
}
