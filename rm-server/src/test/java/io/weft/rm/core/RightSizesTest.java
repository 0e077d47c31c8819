package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.STRANGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.SizedKind;
import io.weft.proto.Sizing;
import io.weft.proto.Sizing.Mode;
import io.weft.proto.Submission;
import io.weft.proto.TracedStage;
import io.weft.proto.Usage;
import io.weft.rm.scheduler.User;
import io.weft.rm.simulation.SimulatedNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RightSizesTest {
  private static final long ASKED_MB = 8192;

  private final Scenario scenario =
      Scenario.withQueues(
          "root.queues=plain,etl",
          "root.plain.capacity=50",
          "root.etl.capacity=50",
          "root.etl.right-size=true",
          "root.etl.queues=nightly",
          "root.etl.nightly.capacity=100");
  private final SimulatedNode node = scenario.addNode(64);
  private final SizedKind.Builder tasks =
      SizedKind.newBuilder()
          .setName("tasks")
          .addPriorities(0)
          .setAskedMb(ASKED_MB)
          .setOption("size={}");
  private int day;
  private SizedKind chosen = SizedKind.getDefaultInstance();

  @Test
  void adviceComesWithTheSecondRunAndOnlyToTheOwner() {
    assertThat(advice(OWNER, run(OWNER, job(OWNER, "plain"), 1100))).isEmpty();
    ApplicationId second = run(OWNER, job(OWNER, "plain").setViewAcl("*"), 900);

    assertThat(chosen.getGivenMb()).isEqualTo(ASKED_MB);
    assertThat(advice(OWNER, second))
        .containsExactly(
            "Its tasks asked for 8 GiB, and never used over 1.07 GiB in 2 runs. Set size=1408.");
    assertThat(advice(STRANGER, second)).isEmpty();
  }

  @Test
  void aQueueAppliesTheSizeToTheSameUsersSameWorkAcrossARestart() {
    run(OWNER, job(OWNER, "plain"), 1100);
    scenario.restart();
    scenario.pass(Duration.ofSeconds(5));

    ApplicationId sized = run(OWNER, job(OWNER, "nightly"), 500);
    assertThat(chosen.getGivenMb()).isEqualTo(1408);
    assertThat(advice(OWNER, sized)).singleElement().asString().contains("right size of 1.38 GiB");

    run(STRANGER, job(STRANGER, "nightly"), 500);
    assertThat(chosen.getGivenMb()).isEqualTo(ASKED_MB);
    run(OWNER, job(OWNER, "nightly").setName("another"), 500);
    assertThat(chosen.getGivenMb()).isEqualTo(ASKED_MB);
    run(OWNER, with(Mode.NEVER, job(OWNER, "nightly")), 500);
    assertThat(chosen.getGivenMb()).isEqualTo(ASKED_MB);
    run(OWNER, with(Mode.ALWAYS, job(OWNER, "plain")), 500);
    assertThat(chosen.getGivenMb()).isEqualTo(1408);
  }

  @Test
  void aFallBackDoublesTheNextSize() {
    run(OWNER, job(OWNER, "nightly"), 800);
    run(OWNER, job(OWNER, "nightly"), 1100);
    assertThat(chosen.getGivenMb()).isEqualTo(1024);

    run(OWNER, job(OWNER, "nightly"), 1100);
    assertThat(chosen.getGivenMb()).isEqualTo(2048);
  }

  @Test
  void aFixedHeapHoldsTheSizeUpAndIsAdvisedAgainst() {
    tasks.setLeastMb(384).setLeastGivenMb(4000);
    run(OWNER, job(OWNER, "nightly"), 100);

    assertThat(advice(OWNER, run(OWNER, job(OWNER, "nightly"), 100)))
        .last()
        .asString()
        .endsWith("Set size=384.");
    assertThat(chosen.getGivenMb()).isEqualTo(4096);
  }

  @Test
  void workThatNamesNoSizeFallsBackToWhatItHadBefore() {
    run(OWNER, job(OWNER, "plain"), 3000);
    tasks.setAskedMb(2048);
    run(OWNER, with(Mode.OPEN_ENDED, job(OWNER, "plain")), 3000);

    assertThat(chosen.getGivenMb()).isEqualTo(3840);
    assertThat(chosen.getAskedMb()).isEqualTo(ASKED_MB);
  }

  @Test
  void aSummarySaysWhatKeepsAReplayFromGivingLess() {
    tasks.setLeastGivenMb(4000);
    run(OWNER, with(Mode.NEVER, job(OWNER, "plain")), 100);

    Sizing recorded = lastSummary().getSizing();
    assertThat(recorded.getMode()).isEqualTo(Mode.NEVER);
    assertThat(recorded.getKinds(0).getLeastGivenMb()).isEqualTo(4000);
  }

  @Test
  void aSizeIsRecordedBesideTheOneAskedForOnlyIfTheQueueChoseIt() {
    run(OWNER, job(OWNER, "nightly"), 1100);
    run(OWNER, job(OWNER, "nightly"), 1100);
    TracedStage byQueue = lastSummary().getReplay().getStages(0);
    run(OWNER, with(Mode.ALWAYS, job(OWNER, "nightly")), 1100);
    TracedStage byUser = lastSummary().getReplay().getStages(0);

    assertThat(List.of(byQueue, byUser))
        .extracting(stage -> stage.getResources().getMemoryMb(), TracedStage::getRightSizeMb)
        .containsExactly(tuple(ASKED_MB, 1408L), tuple(1408L, 0L));
  }

  @Test
  void aNegativeSizeIsRefused() {
    tasks.setOverheadPercent(-100);
    Submission.Builder wrong = job(OWNER, "plain");

    Scenario.assertRefused(ErrorCode.INVALID_REQUEST, () -> scenario.submit(wrong), "negative");
  }

  private Submission.Builder job(User user, String queue) {

    return scenario
        .submission(user)
        .setName("load 2027-01-" + ++day)
        .setQueue(queue)
        .setSizing(Sizing.newBuilder().addKinds(tasks));
  }

  private static Submission.Builder with(Mode mode, Submission.Builder job) {
    return job.setSizing(job.getSizing().toBuilder().setMode(mode));
  }

  /** Its one task starts with the size that its master is told, and falls back if it needs more. */
  private ApplicationId run(User user, Submission.Builder job, long needsMb) {
    ApplicationId id = scenario.submit(user, job);
    Scenario.Master master = scenario.register(id);
    chosen = node.masters().get(node.masters().size() - 1).getSizing().getKinds(0);
    if (needsMb > chosen.getGivenMb()) {
      node.exit(start(master, chosen.getGivenMb()), ExitReason.MEMORY_LIMIT, 137);
    }
    node.exitHavingUsed(
        start(master, needsMb > chosen.getGivenMb() ? chosen.getAskedMb() : chosen.getGivenMb()),
        Usage.newBuilder().setPeakMemoryBytes(needsMb * Sizes.MEBIBYTE).build());
    scenario.settle();
    scenario.await(master.finish(""));
    scenario.masterExits(id, ExitReason.EXITED);
    return id;
  }

  private ContainerId start(Scenario.Master master, long memoryMb) {
    master.send(
        master
            .request()
            .addAsks(Scenario.ask(1).setResources(Resources.of(memoryMb, 1).toProto())));
    Grant grant = master.grants().get(master.grants().size() - 1);
    node.launch(grant);
    scenario.settle();
    return Scenario.idOf(grant);
  }

  private ApplicationSummary lastSummary() {
    ListSummariesRequest all = ListSummariesRequest.getDefaultInstance();
    return Iterables.getLast(
        scenario
            .await(scenario.cluster.core().summaries(OWNER, all, Runnable::run))
            .getSummariesList());
  }

  private List<String> advice(User viewer, ApplicationId id) {
    return scenario.applications().get(viewer, id).getSizeAdviceList();
  }
}
