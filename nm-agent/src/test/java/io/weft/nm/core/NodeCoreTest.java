package io.weft.nm.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LaunchSpec;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeWelcome;
import io.weft.proto.StartMaster;
import io.weft.proto.StopOrder;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Orderings that real processes cannot be made to show, under a simulated clock. */
class NodeCoreTest {
  private static final Duration GRACE = Duration.ofSeconds(2);
  private static final ApplicationId APPLICATION = new ApplicationId(1, 1);
  private static final ContainerId CONTAINER = ContainerId.of(APPLICATION.attempt(1), 2, 1);
  private static final ContainerPlan PLAN =
      new ContainerPlan(
          GrantIdentifier.newBuilder().setContainer(CONTAINER.toProto()).setUser("ann").build(),
          LaunchSpec.newBuilder().setShell("true").build());

  private static final GrantIdentifier RESIZED =
      PLAN.grant().toBuilder().setResources(Resources.of(512, 1).toProto()).setVersion(1).build();

  private SimulatedLoop loop;
  private FakeNodeServices world = new FakeNodeServices();
  private NodeCore core;

  @BeforeEach
  void register() {
    restart();
    world.welcome(2);
    loop.settle();
  }

  @Test
  void aStopDuringLocalizationLaunchesNothing() {
    core.containers().start(PLAN);
    loop.settle();

    stop(ExitReason.PREEMPTED);
    world.finishLocalizing();
    loop.settle();

    assertThat(world.calls).containsExactly("localize", "release");
    assertThat(world.exits())
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.PREEMPTED);
  }

  @Test
  void aStopDuringTheLaunchKillsTheProcessAndReportsOnlyOnceItIsGone() {
    core.containers().start(PLAN);
    world.finishLocalizing();
    loop.settle();

    stop(ExitReason.RELEASED);
    world.finishLaunching();
    loop.settle();
    assertThat(world.calls).containsExactly("localize", "launch", "kill");
    assertThat(world.exits()).isEmpty();

    exit(137);
    assertThat(world.exits())
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.RELEASED);
  }

  @Test
  void theKillComesAfterTheGracePeriodAndTheFirstReasonStands() {
    run();

    stop(ExitReason.PREEMPTED);
    stop(ExitReason.RELEASED);
    loop.advance(GRACE.minusMillis(1));
    assertThat(world.calls).endsWith("launch", "terminate");
    loop.advance(Duration.ofMillis(1));
    assertThat(world.calls).endsWith("terminate", "kill");

    exit(137);
    assertThat(world.exits())
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.PREEMPTED);
  }

  @Test
  void aLongerGraceOutlastsARestartButNotTheOperatorsLimit() {
    Duration grace = Duration.ofMinutes(1);
    LaunchSpec.Builder spec = PLAN.spec().toBuilder().setGraceMs(grace.multipliedBy(3).toMillis());
    assertThatThrownBy(() -> core.containers().start(new ContainerPlan(PLAN.grant(), spec.build())))
        .hasMessageContaining("at most 120 s");

    core.containers()
        .start(new ContainerPlan(PLAN.grant(), spec.setGraceMs(grace.toMillis()).build()));
    world.finishLocalizing();
    world.finishLaunching();
    loop.settle();
    restart();
    world.welcome(2);
    loop.settle();
    stop(ExitReason.PREEMPTED);

    loop.advance(grace.minusMillis(1));
    assertThat(world.calls).contains("terminate").doesNotContain("kill");
    loop.advance(Duration.ofMillis(1));
    assertThat(world.calls).endsWith("kill");
  }

  @Test
  void anExitIsRepeatedOnEachNewStreamUntilItIsAcknowledged() {
    run();
    reconnect();
    assertThat(world.registration().getContainersList()).containsExactly(PLAN.grant());

    exit(0);
    reconnect();
    assertThat(world.registration().getExitsList()).hasSize(1);
    assertThat(world.registration().getApplicationsList()).containsExactly(APPLICATION.toProto());

    order(NodeOrder.newBuilder().addAcknowledgedExits(CONTAINER.toProto()));
    reconnect();
    assertThat(world.registration().getExitsList()).isEmpty();
  }

  @Test
  void aNewSizeIsRecordedThenAppliedThenReportedAndASuccessorHasIt() {
    run();
    CompletableFuture<Void> slowDisk = new CompletableFuture<>();
    world.disk = slowDisk;
    order(NodeOrder.newBuilder().addResizes(RESIZED));
    assertThat(world.calls).endsWith("launch");
    assertThat(world.started()).doesNotContain(RESIZED);

    slowDisk.complete(null);
    loop.settle();
    assertThat(world.calls).endsWith("resize to 512");
    assertThat(world.started()).endsWith(RESIZED);

    restart();
    assertThat(world.calls).containsExactly("resize to 512");
    assertThat(world.registration().getContainersList()).containsExactly(RESIZED);
  }

  @Test
  void aSizeThatChangesDuringTheLaunchIsAppliedAfterIt() {
    core.containers().start(PLAN);
    world.finishLocalizing();
    loop.settle();

    order(NodeOrder.newBuilder().addResizes(RESIZED));
    assertThat(world.records.get(CONTAINER).getSpec()).isEqualTo(PLAN.spec());
    world.finishLaunching();
    loop.settle();

    assertThat(world.calls).containsExactly("localize", "launch", "resize to 512");
  }

  @Test
  void aStopOrderForAnUnseenContainerVoidsItsGrant() {
    stop(ExitReason.GRANT_EXPIRED);

    assertThat(world.exits()).hasSize(1);
    assertThatThrownBy(() -> core.containers().start(PLAN)).hasMessageContaining("withdrawn");
  }

  @Test
  void anOrderFromAReplacedResourceManagerIsIgnored() {
    world.order(NodeOrder.newBuilder().setEpoch(1).addStarts(startMaster(PLAN.spec())));
    loop.advance(Duration.ofSeconds(1));

    assertThat(world.calls).isEmpty();
    assertThat(world.streamsOpened).isEqualTo(2);
    assertThat(world.registration().getEpoch()).isEqualTo(2);
  }

  @Test
  void aMasterOrderedTwiceStartsOnce() {
    order(NodeOrder.newBuilder().addStarts(startMaster(PLAN.spec())));
    order(NodeOrder.newBuilder().addStarts(startMaster(PLAN.spec())));

    assertThat(world.calls).containsExactly("localize");
    assertThat(world.exits()).isEmpty();
  }

  @Test
  void aMasterThatIsRefusedComesBackAsAnExit() {
    order(NodeOrder.newBuilder().addStarts(startMaster(LaunchSpec.getDefaultInstance())));

    assertThat(world.exits()).singleElement().asString().contains("no command");
  }

  @Test
  void anApplicationsFilesGoOnlyAfterItsLastContainer() {
    run();

    order(NodeOrder.newBuilder().addFinishedApplications(APPLICATION.toProto()));
    assertThat(world.calls).endsWith("terminate");

    exit(143);
    assertThat(world.calls).endsWith("release", "finish");
  }

  @Test
  void afterALongOutageTheNodeStillTriesSeveralTimesASecond() {
    for (int attempt = 1; attempt <= 100; attempt++) {
      world.breakStream(new WeftException(ErrorCode.UNAVAILABLE, "away"));
      loop.advance(Duration.ofMillis(250));
      assertThat(world.streamsOpened).isEqualTo(attempt + 1);
    }
  }

  @Test
  void aStartIsAnsweredAndAnExitReportedOnlyOnceASuccessorWouldKnow() {
    CompletableFuture<Void> disk = new CompletableFuture<>();
    world.disk = disk;

    CompletableFuture<?> answer = core.containers().start(PLAN);
    stop(ExitReason.PREEMPTED);
    assertThat(answer).isNotDone();
    assertThat(world.exits()).isEmpty();

    disk.complete(null);
    loop.settle();
    assertThat(answer).isCompleted();
    assertThat(world.exits()).hasSize(1);
    assertThat(world.calls).doesNotContain("localize");
  }

  @Test
  void aContainerThatWasLocalizingIsLaunchedOnlyAfterTheNextWelcome() {
    core.containers().start(PLAN);
    loop.settle();

    restart();
    assertThat(world.registration().getContainersList()).containsExactly(PLAN.grant());
    assertThat(world.calls).isEmpty();

    world.welcome(2);
    world.finishLocalizing();
    loop.settle();
    assertThat(world.calls).containsExactly("localize", "launch");
  }

  @Test
  void aCommandThatBeganUnrecordedIsAdoptedAndNotLaunchedAgain() {
    core.containers().start(PLAN);
    world.finishLocalizing();
    loop.settle();
    world.finishLaunching();

    restart();
    world.welcome(2);
    exit(3);

    assertThat(world.calls).containsExactly("release");
    assertThat(world.exits()).extracting(ContainerExit::getExitCode).containsExactly(3);
  }

  @Test
  void aCommandThatEndedOnAFullDiskIsNotLaunchedAgain() {
    core.containers().start(PLAN);
    world.finishLocalizing();
    loop.settle();
    world.disk = CompletableFuture.failedFuture(new IOException("No space left on device"));
    world.finishLaunching();
    exit(3);

    restart();
    world.welcome(2);
    loop.settle();

    assertThat(world.calls).doesNotContain("localize");
  }

  @Test
  void aNodeThatCannotRecordAContainerTakesNoWorkUntilItsNextGoodCheck() {
    world.disk = CompletableFuture.failedFuture(new IOException("No space left on device"));

    assertThat(core.containers().start(PLAN).join().getTurnedAway()).isTrue();
    loop.settle();
    assertThat(world.reportedHealthProblem()).contains("No space left");

    loop.advance(Duration.ofSeconds(2));
    assertThat(world.reportedHealthProblem()).isEmpty();
  }

  @Test
  void aStopThatWasUnderWayIsFinishedWithItsReason() {
    run();
    stop(ExitReason.PREEMPTED);

    restart();
    world.welcome(2);
    loop.advance(GRACE);
    exit(137);

    assertThat(world.calls).startsWith("terminate", "kill");
    assertThat(world.exits())
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.PREEMPTED);
  }

  @Test
  void noSignalIsSentBeforeASuccessorWouldKnowItsReason() {
    run();
    CompletableFuture<Void> disk = new CompletableFuture<>();
    world.disk = disk;
    stop(ExitReason.PREEMPTED);
    assertThat(world.calls).endsWith("launch");

    disk.complete(null);
    loop.settle();
    assertThat(world.calls).endsWith("terminate");

    restart();
    world.welcome(3);
    exit(143);
    assertThat(world.exits())
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.PREEMPTED);
  }

  @Test
  void aStateFolderThatHangsDoesNotSaveAContainer() {
    run();
    world.disk = new CompletableFuture<>();
    stop(ExitReason.PREEMPTED);
    loop.advance(GRACE.multipliedBy(2));

    assertThat(world.calls).endsWith("terminate", "kill");
  }

  @Test
  void anExitOutlastsRestartsUntilItIsAcknowledgedAndItsGrantHasExpired() {
    run();
    exit(0);

    restart();
    assertThat(world.registration().getExitsList()).hasSize(1);
    world.welcome(2);
    order(NodeOrder.newBuilder().addAcknowledgedExits(CONTAINER.toProto()));

    restart();
    assertThat(world.registration().getExitsList()).isEmpty();
    assertThatThrownBy(() -> core.containers().start(PLAN)).hasMessageContaining("has been used");
    loop.advance(Duration.ofHours(1));
    assertThat(world.records).isEmpty();
  }

  @Test
  void aVoidGrantAndTheHighestEpochOutlastARestart() {
    stop(ExitReason.GRANT_EXPIRED);

    restart();

    assertThat(world.registration().getEpoch()).isEqualTo(2);
    assertThatThrownBy(() -> core.containers().start(PLAN)).hasMessageContaining("withdrawn");
  }

  @Test
  void anAcknowledgedExitsRecordGoesOnceItsGrantHasExpired() {
    stop(ExitReason.GRANT_EXPIRED);
    world.order(NodeOrder.newBuilder().setEpoch(2).addAcknowledgedExits(PLAN.id().toProto()));
    loop.settle();
    assertThat(world.records).containsOnlyKeys(PLAN.id());

    loop.advance(EndedContainers.UNSEEN_GRANT_LIFE.plusSeconds(1));

    assertThat(world.records).isEmpty();
  }

  @Test
  void aGrantThatTheNewLeaderHasNotHeardOfIsVoid() {
    world.welcome(3);
    loop.settle();

    assertThatThrownBy(() -> core.containers().start(PLAN)).hasMessageContaining("withdrawn");
    loop.settle();
    assertThat(world.exits())
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.GRANT_EXPIRED);
  }

  @Test
  void aContainerTakenOnDuringARegistrationIsInTheFirstHeartbeatEvenIfTheDiskIsSlow() {
    world.breakStream(new WeftException(ErrorCode.NOT_LEADER, "It stepped down."));
    loop.advance(Duration.ofSeconds(1));
    world.disk = new CompletableFuture<>();
    core.containers().start(PLAN);

    world.welcome(3);
    loop.settle();

    assertThat(world.registration().getContainersList()).isEmpty();
    assertThat(world.firstHeartbeat().getStartedList()).containsExactly(PLAN.grant());
  }

  @Test
  void anExpiredGrantStartsNothingButAStartCanBeRepeatedWithIt() {
    assertThatThrownBy(() -> core.containers().startUnlessExpired(PLAN))
        .hasMessageContaining("expired");
    core.containers().start(PLAN);
    loop.settle();

    assertThat(core.containers().startUnlessExpired(PLAN)).isCompleted();
    assertThat(world.calls).containsExactly("localize");
  }

  @Test
  void aSuccessorGetsTheKeysAndRevocationsThatCameLast() {
    NodeWelcome amended = NodeWelcome.newBuilder().setClusterId("amended").build();

    order(NodeOrder.newBuilder().setAmendedWelcome(amended));

    assertThat(world.recovered().terms().getWelcome()).isEqualTo(amended);
  }

  /** As after SIGKILL. The new node has yet to be welcomed. */
  private void restart() {
    loop = new SimulatedLoop();
    world = world.afterCrash();
    core =
        new NodeCore(
            loop,
            new NodeTimeouts(
                GRACE,
                Duration.ofMinutes(2),
                Duration.ofSeconds(1),
                Duration.ofSeconds(10),
                Duration.ofMinutes(15)),
            new NodeCore.NodeServices(world, world, world, world, world, world));
    core.inherit(world.recovered());
    core.start(NodeRegistration.getDefaultInstance());
    loop.settle();
  }

  private void run() {
    core.containers().start(PLAN);
    world.finishLocalizing();
    world.finishLaunching();
    loop.settle();
  }

  private void exit(int code) {
    world.exit.complete(ContainerExit.newBuilder().setExitCode(code).build());
    loop.settle();
  }

  private void stop(ExitReason reason) {
    order(
        NodeOrder.newBuilder()
            .addStops(StopOrder.newBuilder().setContainer(CONTAINER.toProto()).setReason(reason)));
  }

  private void reconnect() {
    world.breakStream(new WeftException(ErrorCode.UNAVAILABLE, "away"));
    loop.advance(Duration.ofSeconds(1));
    world.welcome(2);
    loop.settle();
  }

  private void order(NodeOrder.Builder order) {
    world.order(order.setEpoch(2));
    loop.settle();
  }

  private static StartMaster.Builder startMaster(LaunchSpec spec) {
    return StartMaster.newBuilder().setGrant(PLAN.grant()).setSpec(spec);
  }
}
