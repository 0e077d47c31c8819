package io.weft.rm;

import static io.weft.rm.HaGroup.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.common.testing.SiteFiles;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ChangeQueuesRequest;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.DescribeKeysRequest;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.KeyServiceGrpc;
import io.weft.proto.KeyState;
import io.weft.proto.LabelNodesRequest;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.ListNodesRequest;
import io.weft.proto.ListQueuesRequest;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.NewApplicationRequest;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.QueueEdit;
import io.weft.proto.QueueStatus;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.RefreshQueuesRequest;
import io.weft.proto.Revocation;
import io.weft.proto.RotateKeysRequest;
import io.weft.proto.StartMaster;
import io.weft.proto.Submission;
import io.weft.rm.simulation.Submissions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a successor finds. */
class FailoverTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  @TempDir Path folder;
  private HaGroup group;
  private TestResourceManager first;
  private TestResourceManager second;

  @BeforeEach
  void start() throws Exception {
    SiteFiles.write(
        folder.resolve("yarn-site.xml"), "yarn.resourcemanager.nodes.exclude-path=excluded");
    Files.writeString(folder.resolve("excluded"), "");
    writeQueues(40, 60);
    group = new HaGroup(folder);
    first = group.start("rm1");
    second = group.start("rm2");
  }

  @AfterEach
  void stop() throws Exception {
    group.close();
  }

  @Test
  void aSubmissionRetriedAcrossAFailoverMakesOneApplication() {
    Submission arrived = submission().build();
    Submission neverArrived = submission().build();
    long submittedAtMs = first.client("ada").submitApplication(arrived).getSubmittedAtMs();
    group.handOver(first, second);

    assertThat(second.client("ada").submitApplication(arrived).getSubmittedAtMs())
        .isEqualTo(submittedAtMs);
    var unused = second.client("ada").submitApplication(neverArrived);
    assertThat(applicationsAt(second)).containsExactly(arrived.getId(), neverArrived.getId());
  }

  @Test
  void aQueueEditRetriedAcrossAFailoverSucceedsAndIsMadeOnce() {
    ChangeQueuesRequest addition =
        ChangeQueuesRequest.newBuilder()
            .addEdits(capacity("root.adhoc", 0).setKind(QueueEdit.Kind.ADD))
            .setRequestId(1)
            .build();
    var added =
        ClientServiceGrpc.newBlockingStub(first.administrator().getChannel())
            .changeQueues(addition);
    group.handOver(first, second);
    var successor = ClientServiceGrpc.newBlockingStub(second.administrator().getChannel());

    assertThat(successor.changeQueues(addition).getQueuesCount()).isEqualTo(added.getQueuesCount());
    assertThatThrownBy(() -> successor.changeQueues(addition.toBuilder().setRequestId(2).build()))
        .hasMessageContaining("root.adhoc");
  }

  @Test
  void queueChangesLabelsAndDrainsSurvive() throws Exception {
    StartMaster running = startMaster();
    var unused =
        ClientServiceGrpc.newBlockingStub(first.administrator().getChannel())
            .changeQueues(
                ChangeQueuesRequest.newBuilder()
                    .addEdits(capacity("root.etl", 25))
                    .addEdits(capacity("root.default", 75))
                    .build());
    var unusedToo =
        first
            .administrator()
            .labelNodes(
                LabelNodesRequest.newBuilder()
                    .putLabels(TestResourceManager.NODE.host(), "gpu")
                    .build());
    Files.writeString(folder.resolve("excluded"), TestResourceManager.NODE.host());
    var unusedAgain =
        first
            .administrator()
            .refreshNodes(RefreshNodesRequest.newBuilder().setGraceful(true).build());

    group.handOver(first, second);
    var welcome = attach(second, running).next(NodeOrder::hasWelcome);

    assertThat(welcome.getStopsList()).isEmpty();
    assertThat(sharesOfEtlAt(second)).contains("25%");
    assertThat(second.client("ada").listNodes(ListNodesRequest.getDefaultInstance()).getNodesList())
        .singleElement()
        .returns("gpu", NodeReport::getLabel)
        .returns(NodeState.NODE_DECOMMISSIONING, NodeReport::getState);
  }

  @Test
  void keysSurviveAndAStandbyKnowsWhatIsRevoked() {
    KeyState rotated = keysAt(first).rotateKeys(RotateKeysRequest.getDefaultInstance());
    ClientServiceGrpc.ClientServiceBlockingStub eve = second.client("eve");
    KeyState revoked = keysAt(first).revoke(Revocation.newBuilder().setSubject("eve").build());
    HaGroup.eventually(
        () ->
            RpcErrors.fromWire(
                        catchThrowable(
                            () -> eve.getCluster(GetClusterRequest.getDefaultInstance())))
                    .code()
                == ErrorCode.UNAUTHENTICATED);

    group.handOver(first, second);

    assertThat(keysAt(second).describeKeys(DescribeKeysRequest.getDefaultInstance()))
        .isEqualTo(revoked)
        .returns(rotated.getGeneration(), KeyState::getGeneration);
    assertThat(rotated.getGeneration()).isEqualTo(2);
  }

  @Test
  void aCorruptCopyOfTheKeysLosesNoRevocationAndIsReplaced() throws Exception {
    KeyState revoked = keysAt(first).revoke(Revocation.newBuilder().setSubject("eve").build());

    group.zooKeeper.truncate(first.home, "keys");
    group.handOver(first, second);
    assertThat(keysAt(second).describeKeys(DescribeKeysRequest.getDefaultInstance()))
        .isEqualTo(revoked);

    // Writes are made in order, so once this one is stored, the new copy is too.
    var unused = second.submit("ada", "");
    group.zooKeeper.truncate(first.home, "keys-spare");
    group.handOver(second, first);
    assertThat(keysAt(first).describeKeys(DescribeKeysRequest.getDefaultInstance()))
        .isEqualTo(revoked);
  }

  @Test
  void aFailoverAfterABadRefreshStillYieldsALeader() throws IOException {
    writeQueues(60, 60);
    assertThatThrownBy(
            () -> first.administrator().refreshQueues(RefreshQueuesRequest.getDefaultInstance()))
        .hasMessageContainingAll("root", "120");

    group.handOver(first, second);
    assertThat(sharesOfEtlAt(second)).contains("40%");

    writeQueues(70, 30);
    group.handOver(second, first);
    assertThat(sharesOfEtlAt(first)).contains("70%");
  }

  @Test
  void oneJobsHugeErrorTextIsCutAndAHugeSubmissionIsRefusedAloneWithNoFailover() throws Exception {
    StartMaster master = startMaster();
    Token token =
        new Token(
            MasterBootstrap.parseFrom(master.getSpec().getSecretsOrThrow("master")).getToken());
    var unused =
        MasterServiceGrpc.newBlockingStub(first.as(token))
            .finish(
                FinishMasterRequest.newBuilder()
                    .setStatus(FinalStatus.FINAL_FAILED)
                    .setDiagnostics("cause " + "x".repeat(15 << 20) + " end")
                    .build());
    Submission.Builder huge = submission();
    huge.setMaster(huge.getMaster().toBuilder().putEnvironment("A", "x".repeat(5 << 20)));
    assertThatThrownBy(() -> first.client("ada").submitApplication(huge.build()))
        .hasMessageContaining("over the limit");
    assertThat(first.client("ada").getCluster(GetClusterRequest.getDefaultInstance()).getEpoch())
        .isEqualTo(1);

    group.handOver(first, second);
    ApplicationIdProto id = master.getGrant().getContainer().getAttempt().getApplication();
    assertThat(second.client("ada").getApplication(id).getDiagnostics())
        .startsWith("cause ")
        .endsWith(" end")
        .hasSizeLessThan(33_000);
  }

  @Test
  void oneCorruptRecordOfAHundredIsSetAsideAndItsSpareTakesItsPlace() throws Exception {
    List<ApplicationIdProto> ids =
        Stream.generate(() -> first.submit("ada", "").getId()).limit(100).toList();
    String name = ApplicationId.from(ids.get(0)).toString();
    group.zooKeeper.truncate(first.home, name);

    group.handOver(first, second);

    assertThat(applicationsAt(second)).isEqualTo(ids);
    eventually(
        () ->
            second
                .client("ada")
                .getApplication(ids.get(0))
                .getDiagnostics()
                .contains("spare copy"));
    assertThat(group.zooKeeper.setAside(first.home)).singleElement().asString().contains(name);
  }

  @Test
  @Tag("slow")
  void aHundredThousandLabelChangesLeaveNoMoreToLoadThanTheLabelsInForce() {
    for (int round = 0; round < 100; round++) {
      LabelNodesRequest.Builder request = LabelNodesRequest.newBuilder();
      for (int host = 0; host < 1000; host++) {
        request.putLabels("host" + host, "label" + round);
      }
      var unused = first.administrator().labelNodes(request.build());
    }
    group.handOver(first, second);

    StoreAdministration store = new StoreAdministration(group.zooKeeper.settings(), first.home);
    assertThat(store.export(folder.resolve("export")).records())
        .isEqualTo(1000 + StoreAdministrationTest.COPIES_OF_KEYS);
  }

  private Submission.Builder submission() {
    return Submissions.of(
        ApplicationId.from(
            first
                .client("ada")
                .newApplication(NewApplicationRequest.getDefaultInstance())
                .getId()));
  }

  private StartMaster startMaster() throws InterruptedException {
    StreamPeer<NodeMessage, NodeOrder> node = attach(first);
    var unused = first.submit("ada", "");
    return node.next(order -> order.getStartsCount() > 0).getStarts(0);
  }

  private static StreamPeer<NodeMessage, NodeOrder> attach(
      TestResourceManager leader, StartMaster... running) {
    return leader.attach(
        leader.home.credentials().nodeToken(),
        Stream.of(running).map(StartMaster::getGrant).toList());
  }

  private static List<ApplicationIdProto> applicationsAt(TestResourceManager leader) {
    return leader
        .client("ada")
        .listApplications(ListApplicationsRequest.getDefaultInstance())
        .getApplicationsList()
        .stream()
        .map(ApplicationReport::getId)
        .toList();
  }

  private static String sharesOfEtlAt(TestResourceManager leader) {
    return leader
        .client("ada")
        .listQueues(ListQueuesRequest.getDefaultInstance())
        .getQueuesList()
        .stream()
        .filter(queue -> queue.getPath().equals("root.etl"))
        .map(QueueStatus::getShares)
        .findAny()
        .orElseThrow();
  }

  private static KeyServiceGrpc.KeyServiceBlockingStub keysAt(TestResourceManager leader) {
    return KeyServiceGrpc.newBlockingStub(leader.administrator().getChannel());
  }

  private static QueueEdit.Builder capacity(String path, int percent) {
    return QueueEdit.newBuilder()
        .setKind(QueueEdit.Kind.UPDATE)
        .setPath(path)
        .putProperties("capacity", "" + percent);
  }

  private void writeQueues(int etl, int other) throws IOException {
    SiteFiles.write(
        folder.resolve("capacity-scheduler.xml"),
        ROOT + "queues=etl,default",
        ROOT + "default.capacity=" + other,
        ROOT + "etl.capacity=" + etl);
  }
}
