package io.weft.rm.core;

import static io.weft.rm.core.Scenario.ask;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import io.weft.common.containers.TaskDurations;
import io.weft.proto.ExitReason;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.Grant;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.TaskGroup;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedStage;
import io.weft.proto.WorkReport;
import io.weft.rm.scheduler.replay.TraceRules;
import io.weft.rm.simulation.SimulatedNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the ResourceManager makes of an application's asks and containers, for replay. */
class RecordedStagesTest {
  private final Scenario scenario = new Scenario(Map.of());
  private final SimulatedNode node = scenario.addNode(4);
  private final Scenario.Master master = scenario.run(scenario.submission().setPriority(3));

  @Test
  void aStageHasWhatWasWantedAtOnceAndNotWhatThereWasRoomFor() {
    scenario.pass(Duration.ofSeconds(4));
    List<Grant> grants = master.start(10);
    scenario.pass(Duration.ofSeconds(20));

    TracedApplication recorded = recorded();
    TracedStage stage = Iterables.getOnlyElement(recorded.getStagesList());
    assertThat(recorded.getPriority()).isEqualTo(3);
    assertThat(stage.getMaxParallel()).isEqualTo(10);
    assertThat(stage.getDelayMs() / 1000).isEqualTo(4);
    assertThat(seconds(stage)).hasSameSizeAs(grants).hasSizeLessThan(10).containsOnly(20L);
  }

  @Test
  void whatIsAskedForAfterABreakFollowsTheEarlierStageAcrossARestart() {
    List<Grant> first = master.start(2);
    scenario.pass(Duration.ofSeconds(10));
    end(first.get(0), ExitReason.EXITED);
    scenario.pass(Duration.ofSeconds(5));
    scenario.restart();
    master.register(first.subList(1, 2));
    scenario.pass(Duration.ofSeconds(5));
    end(first.get(1), ExitReason.EXITED);
    scenario.pass(Duration.ofSeconds(30));
    master.send(master.request().addAsks(ask(2).setGang(true)));

    List<TracedStage> stages = recorded().getStagesList();
    assertThat(stages)
        .extracting(
            TracedStage::getAfter,
            TracedStage::getAfterTasks,
            stage -> stage.getDelayMs() / 1000,
            TracedStage::getGang)
        .containsExactly(tuple(0, 0L, 0L, false), tuple(1, 2L, 30L, true));
    assertThat(seconds(stages.get(0))).containsExactly(10L, 20L);
  }

  @Test
  void aPreemptedContainerIsNoTaskAndTheMastersLastMomentsCount() {
    List<Grant> grants = master.start(2);
    scenario.pass(Duration.ofSeconds(10));
    end(grants.get(0), ExitReason.PREEMPTED);
    end(grants.get(1), ExitReason.EXITED);
    scenario.pass(Duration.ofSeconds(7));
    finish(WorkReport.newBuilder());

    assertThat(seconds(recorded().getStages(0))).containsExactly(10L);
    assertThat(recorded().getMaster().getEndMs() / 1000).isEqualTo(7);
  }

  @Test
  void thereAreOnlySoManyStages() {
    for (int priority = 0; priority < 40; priority++) {
      master.send(master.request().addAsks(ask(1).setPriority(priority)));
      Grant grant = Iterables.getLast(master.grants());
      node.launch(grant);
      end(grant, ExitReason.EXITED);
    }

    List<TracedStage> stages = recorded().getStagesList();
    assertThat(stages).hasSize(16).flatMap(RecordedStagesTest::seconds).hasSize(40);
    assertThat(TraceRules.allows(stages)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"50, 1000, 0, 50", "50, 999999, 0, 1", "99999999, 1000, 0, 1", "50, 1000, 1, 1"})
  void aMastersOwnReportCountsOnlyIfItCouldBeTrue(int count, long ms, int after, long tasks) {
    master.start(1);
    scenario.pass(Duration.ofSeconds(60));

    finish(
        WorkReport.newBuilder()
            .addPriorities(0)
            .addStages(
                TracedStage.newBuilder()
                    .setResources(Scenario.TASK.toProto())
                    .setAfter(after)
                    .addTasks(TaskGroup.newBuilder().setCount(count).setMs(ms))));

    assertThat(TaskDurations.countOf(recorded().getStages(0).getTasksList())).isEqualTo(tasks);
  }

  private static List<Long> seconds(TracedStage stage) {
    return stage.getTasksList().stream().map(group -> group.getMs() / 1000).toList();
  }

  private void end(Grant grant, ExitReason reason) {
    node.exit(idOf(grant), reason, 0);
    scenario.settle();
  }

  private void finish(WorkReport.Builder work) {
    FinishMasterRequest request = FinishMasterRequest.newBuilder().setWork(work).build();
    scenario.await(scenario.cluster.core().masters().finish(master.attempt, request));
    scenario.masterExits(master.application, ExitReason.EXITED);
    scenario.pass(Duration.ofSeconds(5));
  }

  private TracedApplication recorded() {
    ListSummariesRequest all = ListSummariesRequest.getDefaultInstance();
    return scenario
        .await(scenario.cluster.core().summaries(Scenario.OWNER, all, Runnable::run))
        .getSummaries(0)
        .getReplay();
  }
}
