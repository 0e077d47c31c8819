package io.weft.shell.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.containers.ContainerIndex;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.Ask;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.WorkReport;
import io.weft.proto.shell.JournalEntry;
import io.weft.proto.shell.ShellEvent;
import io.weft.proto.shell.ShellEvents;
import io.weft.proto.shell.ShellJob;
import io.weft.proto.shell.ShellResult;
import io.weft.sdk.master.MasterListener;
import io.weft.sdk.master.MasterSession;
import io.weft.shell.MemberIndexes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShellMasterTest {
  private final SimulatedLoop loop = new SimulatedLoop();
  private final Cluster cluster = new Cluster();
  private final List<ShellResult> results = new ArrayList<>();
  private final Map<ContainerId, String> index = new LinkedHashMap<>();
  private final List<JournalEntry> journal = new ArrayList<>();
  private CompletableFuture<Void> disk = CompletableFuture.completedFuture(null);
  private ProgressFeed feed;
  private ShellMaster master;

  @Test
  void eachMemberLearnsItsIndexAndTheCount() {
    start(job(3));
    cluster.grantAll();

    assertThat(cluster.variable("WEFT_INDEX")).containsExactly("0", "1", "2");
    assertThat(cluster.variable("WEFT_COUNT")).containsOnly("3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyRunGetsTheDigestThatWasFoundFirstEvenUnderTheNextMaster(boolean gang) {
    ShellJob.Builder job = job(2).setGang(gang).setRetries(1);
    job.setLaunch(job.getLaunch().toBuilder().setImage(Image.newBuilder().setReference("moving")));
    start(job);
    cluster.grantAll();
    start(job);
    cluster.exit(0, 1);
    cluster.exit(1, 1);
    cluster.grantAll();

    List<String> images = cluster.variable("WEFT_IMAGE");
    assertThat(images).hasSize(4).containsOnly(images.get(0));
    assertThat(images.get(0)).startsWith("moving@");
  }

  @Test
  void aMemberThatRunsOutOfMemoryGrowsAtNoRetryEvenUnderTheNextMaster() {
    ShellJob.Builder job = sized(job(3), 512).setRetries(1).setMaxParallel(2);
    start(job);
    cluster.grantAll();
    cluster.killForMemory(1);
    start(job);
    cluster.grantAll();
    cluster.exit(
        2,
        ContainerExit.newBuilder()
            .setExitCode(1)
            .setDiagnostics("java.lang.OutOfMemoryError: Java heap space"));
    cluster.grantAll();
    cluster.exit(3, 1);
    start(job);
    cluster.grantAll();
    cluster.exit(4, 0);
    cluster.grantAll();
    cluster.exit(0, 0);
    cluster.exit(5, 0);

    assertThat(cluster.variable("WEFT_INDEX")).containsExactly("0", "1", "1", "1", "1", "2");
    assertThat(cluster.grantedMb).containsExactly(512L, 512L, 1024L, 2048L, 2048L, 512L);
    assertThat(result().getExitCode()).isZero();
    assertThat(result().getAdvice()).endsWith("use --memory 2048m.");
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, '512', let it grow with --retries",
    "0, 128, '128,512', let it grow with --retries",
    "1, 128, '128,512,1024,2048,2048', four times"
  })
  void aMemberGrowsPastTheSizeAskedForOnlyWithRetries(
      int retries, long startMb, String sizes, String advice) {
    start(sized(job(1), 512).setRetries(retries).setStartMemoryMb(startMb));
    for (int run = 0; results.isEmpty(); run++) {
      cluster.grantAll();
      cluster.killForMemory(run);
    }

    assertThat(cluster.grantedMb).map(String::valueOf).containsExactly(sizes.split(","));
    assertThat(result().getExitCode()).isEqualTo(137);
    assertThat(result().getAdvice()).contains("Raise --memory", advice);
  }

  @Test
  void laterMembersStartLargerOnceRunningOutIsCommon() {
    start(sized(job(7), 512).setRetries(1).setMaxParallel(3));
    cluster.grantAll();
    List.of(0, 1, 2).forEach(cluster::killForMemory);
    cluster.grantAll();
    cluster.exit(3, 0);
    cluster.grantAll();

    assertThat(cluster.variable("WEFT_INDEX")).containsExactly("0", "1", "2", "0", "1", "2", "3");
    assertThat(cluster.grantedMb).endsWith(512L, 1024L, 1024L, 1024L, 1024L);
  }

  @Test
  void aWholeGangGrowsToWhatTheClusterOffersThoughAnotherMemberCrashedFirst() {
    start(sized(job(2), 512).setGang(true).setRetries(1));
    cluster.grantAll();
    cluster.exit(0, 1);
    cluster.killForMemory(1);
    assertThat(cluster.ask.getResources().getMemoryMb()).isEqualTo(1024);
    master.refused(
        RefusedAsk.newBuilder()
            .setRequestId(cluster.ask.getRequestId())
            .setLargestMemoryMb(768)
            .build());
    cluster.grantAll();
    for (int first : List.of(2, 4)) {
      assertThat(results).isEmpty();
      cluster.killForMemory(first);
      cluster.exit(first + 1, 1);
      cluster.grantAll();
    }

    assertThat(cluster.grantedMb).containsExactly(512L, 512L, 768L, 768L, 768L, 768L);
    assertThat(result().getAdvice()).contains("allow no larger container");
  }

  @Test
  void aFailureStopsNoOtherMemberAndTheLowestIndexGivesTheExitCode() {
    start(job(3));
    cluster.grantAll();
    cluster.exit(2, 7);
    cluster.exit(1, 3);
    assertThat(results).isEmpty();
    assertThat(cluster.stopped).isEmpty();

    cluster.exit(0, 0);
    assertThat(result().getExitCode()).isEqualTo(3);
    assertThat(result().getSummary()).isEqualTo("2 of 3 failed; member 1 exited with 3");
    assertThat(result().getAdvice()).endsWith("--only 1-2");
  }

  @Test
  void onlyTheChosenMembersRunAndTheyKeepTheirIndexes() {
    start(job(30).setOnly("17-19, 3,18"));
    cluster.grantAll();
    List.of(0, 1, 3).forEach(run -> cluster.exit(run, 1));
    cluster.exit(2, 0);

    assertThat(cluster.variable("WEFT_INDEX")).containsExactly("3", "17", "18", "19");
    assertThat(cluster.variable("WEFT_COUNT")).containsOnly("30");
    assertThat(result().getSummary()).startsWith("3 of 4 failed");
    assertThat(result().getAdvice()).endsWith("--only 3,17,19");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"30 | the last index is 29", "5-2 | lower end", "1,,2 | such as", "-1 | such as"})
  void aListOfMembersThatMakesNoSenseIsRefused(String only, String cause) {
    assertThatThrownBy(() -> MemberIndexes.of(job(30).setOnly(only).build()))
        .hasMessageContaining(cause);
  }

  @Test
  void theFirstOfAGangToFailStopsTheRestAndGivesTheExitCode() {
    start(job(3).setGang(true));
    cluster.grantAll();

    cluster.exit(2, 3);
    assertThat(cluster.stopped).containsExactly(Cluster.id(0), Cluster.id(1));
    cluster.exit(0, 1);
    cluster.exit(1, ContainerExit.newBuilder().setReason(ExitReason.RELEASED).setExitCode(143));

    assertThat(result().getExitCode()).isEqualTo(3);
  }

  @Test
  void aRetryStartsTheWholeGangAgainOnceAllOfItHasEndedEvenUnderTheNextMaster() {
    ShellJob.Builder job = job(2).setGang(true).setRetries(1);
    start(job);
    cluster.grantAll();
    cluster.exit(1, 3);
    start(job);
    assertThat(cluster.ask.getCount()).isZero();

    cluster.exit(0, ContainerExit.newBuilder().setReason(ExitReason.RELEASED).setExitCode(143));
    cluster.grantAll();
    cluster.exit(2, 0);
    cluster.exit(3, 4);

    assertThat(cluster.variable("RANK")).containsExactly("0", "1", "0", "1");
    assertThat(cluster.variable("MASTER_ADDR")).containsExactly("host0", "host0", "host2", "host2");
    assertThat(cluster.variable("MASTER_PORT")).containsExactly("20000", "20000", "20002", "20002");
    assertThat(cluster.launches)
        .extracting(LaunchSpec::getLeased)
        .containsExactly(true, true, false, false);
    assertThat(result().getExitCode()).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void preemptionCostsAGangNoRetryEvenIfAPeerDiesOfItFirst(boolean peerFirst) {
    start(job(2).setGang(true));
    cluster.grantAll();

    if (peerFirst) {
      cluster.exit(0, 1);
    }
    cluster.exit(1, ContainerExit.newBuilder().setReason(ExitReason.PREEMPTED).setExitCode(0));
    if (!peerFirst) {
      cluster.exit(0, 1);
    }
    cluster.grantAll();
    cluster.exit(2, 0);
    cluster.exit(3, 0);

    assertThat(result().getExitCode()).isZero();
  }

  @Test
  void noMoreRunAtOnceThanAllowed() {
    start(job(5).setMaxParallel(2));
    cluster.grantAll();
    assertThat(cluster.launches).hasSize(2);

    cluster.exit(0, 0);
    cluster.grantAll();
    assertThat(cluster.launches).hasSize(3);
  }

  @Test
  void aFailedMemberIsRetriedAsOftenAsAllowed() {
    start(job(1).setRetries(2));
    for (int run = 0; run < 3; run++) {
      cluster.grantAll();
      cluster.exit(run, 10 + run);
    }

    assertThat(cluster.variable("WEFT_INDEX")).containsExactly("0", "0", "0");
    assertThat(result().getExitCode()).isEqualTo(12);
  }

  @Test
  void preemptionCostsNoRetryButALostNodeDoes() {
    start(job(1));
    cluster.grantAll();
    cluster.exit(0, ContainerExit.newBuilder().setReason(ExitReason.PREEMPTED).setExitCode(143));
    cluster.grantAll();
    cluster.exit(1, ContainerExit.newBuilder().setReason(ExitReason.NODE_LOST));

    assertThat(result().getExitCode()).isEqualTo(125);
  }

  @Test
  void aMemberWhoseOutputWasLostHasNotSucceeded() {
    start(job(1));
    cluster.grantAll();
    cluster.exit(
        0, ContainerExit.newBuilder().setExitCode(0).setOutputLost(true).setDiagnostics("Gone."));

    assertThat(result().getExitCode()).isEqualTo(125);
    assertThat(result().getSummary()).contains("Gone.");
  }

  @Test
  void aNodeThatCouldNotStartAMemberCostsNoRetry() {
    start(job(1));
    cluster.grantAll();
    cluster.exit(0, ContainerExit.newBuilder().setReason(ExitReason.DISKS_FAILED));
    cluster.grantAll();
    cluster.exit(1, 0);

    assertThat(result().getExitCode()).isZero();
  }

  @Test
  void aMemberThatRunsTooLongIsStoppedAndFailsEvenIfItExitsWithZero() {
    start(job(2).setTimeoutMs(5000));
    cluster.grantAll();
    cluster.exit(0, 0);
    loop.advance(Duration.ofSeconds(5));
    assertThat(cluster.stopped).containsExactly(Cluster.id(1));

    cluster.exit(1, 0);
    assertThat(result().getExitCode()).isEqualTo(124);
  }

  @Test
  void aGangStartsOnlyWhenWholeAndKnowsItsHosts() {
    start(job(3).setGang(true));
    assertThat(cluster.ask.getGang()).isTrue();
    cluster.grant();
    cluster.grant();
    loop.settle();
    assertThat(cluster.launches).isEmpty();

    cluster.grantAll();
    assertThat(cluster.variable("WEFT_HOSTS")).hasSize(3).containsOnly("host0,host1,host2");
  }

  @Test
  void aGangWhoseMemberCouldNotStartIsStoppedAndPlacedAgainEvenByTheNextMaster() {
    start(job(3).setGang(true));
    cluster.grantAll();
    cluster.exit(0, 0);
    cluster.exit(1, ContainerExit.newBuilder().setReason(ExitReason.DISKS_FAILED));
    assertThat(cluster.stopped).containsExactly(Cluster.id(2));

    start(job(3).setGang(true));
    assertThat(cluster.ask.getCount()).isZero();
    cluster.exit(2, ContainerExit.newBuilder().setReason(ExitReason.RELEASED).setExitCode(143));
    cluster.grantAll();

    assertThat(cluster.variable("WEFT_HOSTS")).endsWith("host3,host4,host5").hasSize(6);
    List.of(3, 4, 5).forEach(run -> cluster.exit(run, 0));
    assertThat(result().getExitCode()).isZero();
  }

  @Test
  void aGangGivesBackItsRoomWhenANodeFallsSilentBeforeItsMemberHasStarted() {
    disk = new CompletableFuture<>();
    start(job(2).setGang(true));
    cluster.grantAll();
    master.nodeUpdated(
        NodeUpdate.newBuilder()
            .setNode(new NodeId("host1", 1).toProto())
            .setSilentMs(10_000)
            .build());
    disk.complete(null);
    loop.settle();

    assertThat(cluster.stopped).containsExactly(Cluster.id(0), Cluster.id(1));
    assertThat(cluster.launches).isEmpty();
    List.of(0, 1)
        .forEach(
            run -> cluster.exit(run, ContainerExit.newBuilder().setReason(ExitReason.RELEASED)));
    assertThat(cluster.ask.getCount()).isEqualTo(2);
  }

  @Test
  void aGangIsNotPlacedAgainWhileAMemberMayStillRunOnALostNode() {
    start(job(2).setGang(true));
    cluster.grantAll();
    cluster.exit(1, ContainerExit.newBuilder().setReason(ExitReason.DISKS_FAILED));
    cluster.exit(
        0,
        ContainerExit.newBuilder()
            .setReason(ExitReason.NODE_LOST)
            .setMayStillRun(true)
            .setDiagnostics("Its node was silent."));

    assertThat(result().getSummary())
        .isEqualTo("1 of 2 failed; member 0 failed: Its node was silent.");
    assertThat(cluster.launches).hasSize(2);
  }

  @Test
  void aGangWithARetryLeftOutlivesTheLossOfANode() {
    start(job(2).setGang(true).setRetries(1));
    cluster.grantAll();

    cluster.exit(
        0, ContainerExit.newBuilder().setReason(ExitReason.NODE_LOST).setMayStillRun(true));
    cluster.exit(1, ContainerExit.newBuilder().setReason(ExitReason.RELEASED).setExitCode(143));

    assertThat(cluster.ask.getCount()).isEqualTo(2);
  }

  @Test
  void aGangWhoseMemberCanNeverStartIsStoppedAndFailsWithTheCause() {
    start(job(2).setGang(true));
    cluster.grantAll();
    cluster.exit(
        1,
        ContainerExit.newBuilder()
            .setReason(ExitReason.LOCALIZATION_FAILED)
            .setDiagnostics("No such file"));
    assertThat(cluster.stopped).containsExactly(Cluster.id(0));
    cluster.exit(0, ContainerExit.newBuilder().setReason(ExitReason.RELEASED).setExitCode(143));

    assertThat(result().getSummary()).isEqualTo("1 of 2 failed; member 1 failed: No such file");
  }

  @Test
  void eachMasterNamesEveryTryAndItsFailure() {
    start(job(2).setRetries(1));
    cluster.grantAll();
    cluster.exit(0, 0);
    cluster.exit(1, 3);
    cluster.grantAll();
    cluster.exit(2, 4);
    List<String> expected =
        List.of(
            "Member 0: OK ",
            "Member 1, try 1: RETRIED exited with 3; retry 1 of 1",
            "Member 1, try 2: FAILED exited with 4");
    assertThat(index.values()).containsExactlyElementsOf(expected);

    index.clear();
    start(job(2).setRetries(1));
    assertThat(index.values()).containsExactlyElementsOf(expected);
  }

  @Test
  void everyRunButTheLastThatIsAllowedIsLeased() {
    start(job(1).setRetries(1));
    cluster.grantAll();
    cluster.exit(0, 1);
    cluster.grantAll();

    assertThat(cluster.launches).extracting(LaunchSpec::getLeased).containsExactly(true, false);
  }

  @Test
  void anAskThatCanNeverBeMetEndsTheJobWithTheReason() {
    start(job(1));
    master.refused(RefusedAsk.newBuilder().setReason("No node has a GPU.").build());

    assertThat(result().getSummary()).isEqualTo("No node has a GPU.");
    assertThat(result().getExitCode()).isEqualTo(125);
  }

  @Test
  void theApplicationWaitsForALateClientButNotForEver() {
    start(job(1).setDetached(false));
    cluster.grantAll();
    cluster.exit(0, 0);
    loop.advance(ProgressFeed.WAIT_FOR_CLIENT.minusSeconds(1));
    ShellEvents told = feed.eventsAfter(0).join();

    assertThat(results).isEmpty();
    assertThat(told.getEventsList()).singleElement().matches(ShellEvent::hasLaunchedOn);
    assertThat(told.hasResult()).isTrue();

    loop.advance(Duration.ofSeconds(1));
    assertThat(result().getExitCode()).isZero();
  }

  @Test
  void nothingIsLaunchedBeforeTheJournalHasIt() {
    disk = new CompletableFuture<>();
    start(job(1));
    cluster.grantAll();
    assertThat(cluster.launches).isEmpty();

    disk.complete(null);
    loop.settle();
    assertThat(cluster.launches).hasSize(1);
  }

  @Test
  void aSuccessorKeepsWhatRunsAndRemembersFailuresAndRetries() {
    ShellJob.Builder job = job(4).setMaxParallel(3).setRetries(1);
    start(job);
    cluster.grantAll();
    cluster.exit(0, 0);
    cluster.exit(1, 5);
    List<ShellEvent> told = feed.eventsAfter(0).join().getEventsList();

    start(job);
    assertThat(cluster.inherited).containsExactly(Cluster.id(2));
    assertThat(feed.eventsAfter(0).join().getEventsList()).isEqualTo(told);
    cluster.grantAll();
    assertThat(cluster.variable("WEFT_INDEX")).containsExactly("0", "1", "2", "3", "1");

    cluster.exit(2, 0);
    cluster.exit(3, 0);
    cluster.exit(4, 6);
    assertThat(result().getSummary()).isEqualTo("1 of 4 failed; member 1 exited with 6");
  }

  @Test
  void aRunThatItsMasterNeverLaunchedCostsNoRetry() {
    disk = new CompletableFuture<>();
    start(job(1));
    cluster.grantAll();

    disk = CompletableFuture.completedFuture(null);
    start(job(1));
    cluster.exit(0, ContainerExit.newBuilder().setReason(ExitReason.STOPPED_BY_RESOURCE_MANAGER));
    cluster.grantAll();
    cluster.exit(1, 0);

    assertThat(cluster.launches).hasSize(1);
    assertThat(result().getExitCode()).isZero();
  }

  @Test
  void aGangThatWasNotYetWholeIsAskedForAgain() {
    start(job(3).setGang(true));
    cluster.grant();

    start(job(3).setGang(true));
    cluster.grantAll();

    assertThat(cluster.inherited).isEmpty();
    assertThat(cluster.variable("WEFT_HOSTS")).hasSize(3).containsOnly("host3,host1,host2");
  }

  @Test
  void aSuccessorStartsNothingWhileACutOffMasterCouldStillLaunchInRoomThatItDoesNotKnow() {
    start(job(2));
    cluster.grant();
    cluster.exit(0, ContainerExit.newBuilder().setReason(ExitReason.GRANT_EXPIRED));

    start(job(2), Cluster.id(0), Cluster.id(7));
    assertThat(cluster.stopped).containsExactly(Cluster.id(0), Cluster.id(7));
    assertThat(cluster.ask.getCount()).isZero();

    cluster.exit(7, ContainerExit.newBuilder().setReason(ExitReason.RELEASED));
    assertThat(cluster.ask.getCount()).isEqualTo(2);
  }

  @Test
  void aTimeOutCountsOnAcrossMasters() {
    disk = new CompletableFuture<>();
    start(job(1).setTimeoutMs(5000));
    cluster.grantAll();
    loop.advance(Duration.ofSeconds(3));

    start(job(1).setTimeoutMs(5000));
    loop.advance(Duration.ofSeconds(2));

    assertThat(cluster.stopped).containsExactly(Cluster.id(0));
  }

  private static ShellJob.Builder job(int count) {
    return ShellJob.newBuilder().setCount(count).setDetached(true);
  }

  private void start(ShellJob.Builder job, ContainerId... kept) {
    feed = new ProgressFeed(loop, job.getDetached(), results::add);
    master =
        new ShellMaster(
            job.build(), loop, cluster, feed, this::append, this::describe, Assertions::fail);
    List.copyOf(journal).forEach(master::replay);
    master.start(RegisterMasterRequest.getDefaultInstance());
    RegisterMasterResponse.Builder registration = RegisterMasterResponse.newBuilder();
    for (ContainerId container : kept) {
      registration.addContainers(Grant.newBuilder().setContainer(container.toProto()));
    }
    master.registered(registration.build());
  }

  private void describe(ContainerIndex.Entry entry) {
    index.put(entry.container(), entry.name() + ": " + entry.status() + " " + entry.detail());
  }

  private CompletableFuture<Void> append(JournalEntry entry) {
    journal.add(entry);
    return disk;
  }

  private static ShellJob.Builder sized(ShellJob.Builder job, long memoryMb) {
    return job.setResources(Resources.of(memoryMb, 1).toProto());
  }

  private ShellResult result() {
    assertThat(results).hasSize(1);
    return results.get(0);
  }

  /** Numbers its containers from zero. */
  private final class Cluster implements MasterSession {
    final List<LaunchSpec> launches = new ArrayList<>();
    final List<ContainerId> stopped = new ArrayList<>();
    final List<ContainerId> inherited = new ArrayList<>();
    final Map<Long, Ask> asks = new TreeMap<>();
    final List<Long> grantedMb = new ArrayList<>();

    /** The one that is served first, or else any. */
    Ask ask;

    private int granted;

    static ContainerId id(int number) {
      return ContainerId.of(new ApplicationId(1, 1).attempt(1), 1, number);
    }

    void grant() {
      Ask served = ask;
      ask(served.toBuilder().setCount(served.getCount() - 1).build());
      grantedMb.add(served.getResources().getMemoryMb());
      NodeAddress.Builder node =
          NodeAddress.newBuilder().setId(new NodeId("host" + granted, 1).toProto());
      master.granted(
          Grant.newBuilder()
              .setContainer(id(granted++).toProto())
              .setNode(node)
              .setRequestId(served.getRequestId())
              .setResources(served.getResources())
              .build());
    }

    void grantAll() {
      while (ask.getCount() > 0) {
        grant();
      }
      loop.settle();
    }

    void exit(int number, int exitCode) {
      exit(number, ContainerExit.newBuilder().setExitCode(exitCode));
    }

    void exit(int number, ContainerExit.Builder exit) {
      master.exited(exit.setContainer(id(number).toProto()).build());
    }

    void killForMemory(int number) {
      exit(number, ContainerExit.newBuilder().setReason(ExitReason.MEMORY_LIMIT).setExitCode(137));
    }

    List<String> variable(String name) {
      return launches.stream().map(launch -> launch.getEnvironmentOrThrow(name)).toList();
    }

    @Override
    public void ask(Ask latest) {
      asks.put(latest.getRequestId(), latest);
      ask = asks.values().stream().filter(each -> each.getCount() > 0).findFirst().orElse(latest);
    }

    @Override
    public void launch(Grant grant, LaunchSpec spec) {
      launches.add(spec);
      loop.execute(() -> master.launched(ContainerId.from(grant.getContainer())));
    }

    @Override
    public void findFreePort(Grant grant, Consumer<OptionalInt> onAnswer) {
      int port = 20_000 + (int) (grant.getContainer().getNumber() % 1024);
      loop.execute(() -> onAnswer.accept(OptionalInt.of(port)));
    }

    @Override
    public void resolveImage(Grant grant, Image image, Consumer<String> onAnswer) {
      String answer = image.getReference() + "@as-of-" + grant.getContainer().getNumber();
      loop.execute(() -> onAnswer.accept(answer));
    }

    @Override
    public void stop(ContainerId container, String reason) {
      stopped.add(container);
    }

    @Override
    public void release(ContainerId container) {
      stopped.add(container);
    }

    @Override
    public void inherit(Grant grant) {
      inherited.add(ContainerId.from(grant.getContainer()));
    }

    @Override
    public void register(RegisterMasterRequest request, MasterListener listener) {}

    @Override
    public void blacklist(String place) {}

    @Override
    public void removeFromBlacklist(String place) {}

    @Override
    public void setProgress(float progress) {}

    @Override
    public void notePeakMemory(long bytes) {}

    @Override
    public void reportWork(WorkReport work) {}

    @Override
    public void setForgiveLoss(boolean forgive) {}

    @Override
    public Duration sinceContact() {
      return Duration.ZERO;
    }

    @Override
    public void finish(FinalStatus status, String diagnostics, Runnable whenStored) {}
  }
}
