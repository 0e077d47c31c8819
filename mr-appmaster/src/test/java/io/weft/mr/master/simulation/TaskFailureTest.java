package io.weft.mr.master.simulation;

import static io.weft.mr.master.simulation.Simulation.map;
import static io.weft.mr.master.simulation.Simulation.reducer;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.master.simulation.Script.Fate;
import io.weft.proto.ExitReason;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TaskFailureTest {
  @Test
  void aFailedTaskIsRetriedOnAnotherNode() {
    Simulation job = new Simulation(3, 1, 0);
    job.author = ending(Fate.THROW, attempt -> attempt.number() < 2);

    assertThat(job.succeed().getMaps().getFailedAttempts()).isEqualTo(2);
    assertThat(job.placesOf(map(0))).hasSize(3).doesNotHaveDuplicates();
  }

  @Test
  void aRetryReturnsToItsNodeIfNoOtherHasRoom() {
    Simulation job = new Simulation(2, 1, 0);
    job.nodes.get(1).memoryMb = 0;
    job.author = ending(Fate.THROW, attempt -> attempt.number() == 0);

    job.succeed();

    assertThat(job.placesOf(map(0))).containsExactly(job.nodes.get(0).id, job.nodes.get(0).id);
  }

  @Test
  void aTaskThatKeepsFailingFailsTheJobWithItsException() {
    Simulation job = new Simulation(2, 30, 2);
    job.author = ending(Fate.THROW, attempt -> attempt.task().equals(map(1)));

    assertThat(job.fail()).contains(map(1) + " failed 4 times", "java.io.IOException: boom");
    assertThat(job.disk.aborts).isOne();
    assertThat(job.placesOf(reducer(0))).isEmpty();
  }

  @Test
  void aWorkerKilledAtItsMemoryLimitFailsItsTaskWithTheNodesReason() {
    Simulation job = new Simulation(1, 1, 0);
    job.memorySettings.setGrows(false);
    job.author = ending(Fate.EXCEED_MEMORY, attempt -> true);

    assertThat(job.fail()).contains("Over its memory limit");
  }

  @Test
  void workersThatCannotStartFailTheJobWithTheirReason() {
    Simulation job = new Simulation(2, 1_000, 1);
    job.nodes.forEach(node -> node.startsWorkers = false);

    assertThat(job.fail()).contains("Unrecognized option");
    assertThat(job.master.launches).isLessThan(30);
  }

  @Test
  void aWorkerThatNeverReportsIsGivenUp() {
    Simulation job = new Simulation(1, 1, 0);
    job.nodes.get(0).workerStartMs = Duration.ofDays(1).toMillis();

    assertThat(job.fail()).contains("mapreduce.task.stuck.timeout-ms");
  }

  @Test
  void oneNodeThatCannotStartWorkersDoesNotFailTheJob() {
    Simulation job = new Simulation(2, 20, 1);
    job.nodes.get(0).startsWorkers = false;

    job.succeed();
  }

  @Test
  void anAskThatCanNeverBeMetFailsTheJobAndNamesTheKey() {
    Simulation job = new Simulation(1, 1, 0);
    job.mapMemoryMb = 2 * job.largestContainerMb;

    assertThat(job.fail()).contains("Too big.", "mapreduce.map.memory.mb");
  }

  @Test
  void anAttemptThatMakesNoProgressTimesOut() {
    Simulation job = new Simulation(1, 1, 0);
    job.author = ending(Fate.HANG, attempt -> true);

    assertThat(job.fail()).contains("mapreduce.task.timeout");
  }

  @ParameterizedTest
  @EnumSource(names = {"THROW", "HANG", "EXCEED_MEMORY", "DIE_ONCE_PERMITTED_TO_COMMIT"})
  void howeverAnAttemptFailsItIsAbortedOnce(Fate fate) {
    Simulation job = new Simulation(1, 1, 0);
    job.author = ending(fate, attempt -> attempt.number() == 0);

    job.succeed();

    assertThat(job.disk.abortedAttempts).containsExactly(Simulation.map(0).attempt(0));
    assertThat(job.disk.uncommitted).isEmpty();
  }

  @Test
  void aLongAttemptThatMakesProgressDoesNot() {
    Simulation job = new Simulation(1, 1, 0);
    job.author = (attempt, node) -> Script.taking(200_000);

    assertThat(job.succeed().getCompletions()).isOne();
  }

  @Test
  void aPreemptedAttemptIsNotCountedAsFailed() {
    Simulation job = new Simulation(1, 1, 0);
    job.maxAttempts = 1;
    job.runUntil(() -> job.now().getMaps().getRunning() == 1);

    List.copyOf(job.master.workers.keySet())
        .forEach(container -> job.master.containerEnded(container, ExitReason.PREEMPTED, ""));

    assertThat(job.succeed().getMaps().getKilledAttempts()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPreemptionWhoseNewsIsHeldUpIsNotCountedAsFailedEither(boolean wasWarned) {
    Simulation job = new Simulation(1, 1, 0);
    job.runUntil(() -> job.now().getMaps().getRunning() == 1);
    SimulatedWorker worker = job.master.workers.values().iterator().next();
    if (wasWarned) {
      job.master.warnOfPreemption(worker.container());
    } else {
      job.master.cutOff();
    }

    worker.loop.kill();
    job.master.job.disconnected(worker);
    job.runUntil(() -> job.now().getMaps().getRunning() == 0);
    job.master.reconnect();

    assertThat(job.succeed().getMaps().getFailedAttempts()).isZero();
  }

  @Test
  void aWorkerThatEndsUnexplainedIsNotBlamedIfTheResourceManagerHasOnlyJustComeBack() {
    Simulation job = new Simulation(1, 1, 0);
    job.runUntil(() -> job.now().getMaps().getRunning() == 1);
    SimulatedWorker worker = job.master.workers.values().iterator().next();
    job.master.cutOff();
    job.master.beyondReach.add(worker.container());
    worker.loop.kill();
    job.master.job.disconnected(worker);
    job.loop.advance(Duration.ofSeconds(9));
    job.master.reconnect();

    assertThat(job.succeed().getMaps().getFailedAttempts()).isZero();
  }

  @Test
  void aNodeOnWhichTasksKeepFailingIsAvoided() {
    Simulation job = new Simulation(3, 60, 0);
    job.reuse = Reuse.NOTHING;
    job.nodes.forEach(node -> node.memoryMb = 2048);
    SimulatedNode bad = job.nodes.get(1);
    job.author =
        (attempt, node) -> Script.taking(500).then(node.equals(bad.id) ? Fate.THROW : Fate.SUCCEED);

    JobSummary summary = job.succeed();

    assertThat(summary.getMaps().getFailedAttempts()).isBetween(3, 5);
    assertThat(summary.getNoticesList()).singleElement().asString().contains(bad.id.toString());
  }

  @Test
  void anAvoidedNodeIsUsedAgainIfNoOtherCanTakeTheJob() {
    Simulation job = new Simulation(2, 6, 0);
    job.nodes.get(1).memoryMb = 0;
    job.author = ending(Fate.THROW, attempt -> attempt.number() == 0);

    assertThat(job.succeed().getNoticesList()).anyMatch(notice -> notice.contains("again"));
  }

  @Test
  void aTaskDoesNotWaitForItsOnlyOtherNodeOnceTheJobAvoidsThat() {
    Simulation job = new Simulation(2, 4, 0);
    job.reuse = Reuse.NOTHING;
    job.speculative = false;
    job.nodes.get(0).memoryMb = 1024;
    job.nodes.get(1).memoryMb = 3072;
    NodeId small = job.nodes.get(0).id;
    // The small node's task fails first, and waits for the other node, whose three tasks then fail.
    job.author =
        (attempt, node) ->
            Script.taking(node.equals(small) ? 1_000 : 2_000)
                .then(attempt.number() == 0 ? Fate.THROW : Fate.SUCCEED);

    JobSummary summary = job.succeed();

    assertThat(summary.getNoticesList())
        .satisfiesExactly(
            notice -> assertThat(notice).contains("now avoids it"),
            notice -> assertThat(notice).contains("again"));
    assertThat(job.loop.monotonicMs()).isLessThan(10_000);
  }

  @Test
  void aJobMayLoseTheShareOfTasksThatItAllowsButNoMore() {
    assertThat(withFailingMaps(2).succeed().getMaps().getSucceeded()).isEqualTo(8);
    assertThat(withFailingMaps(3).fail()).contains("boom");
  }

  @Test
  void aWorkerThatIsStillStartingWhenTheWorkRunsOutIsGivenBack() {
    Simulation job = new Simulation(1, 2, 0);
    job.runUntil(() -> job.master.launches == 2);

    job.master.job.kill("");
    job.loop.advance(Duration.ofMillis(50));

    assertThat(job.master.workers).isEmpty();
  }

  @Test
  void aKilledJobStopsItsTasksBeforeItRemovesTheirOutput() {
    Simulation job = new Simulation(2, 4, 0);
    job.runUntil(() -> job.disk.uncommitted.size() == 4);

    job.master.job.kill("Wrong input.");
    job.runUntil(() -> job.disk.aborts == 1);

    assertThat(job.now().getMaps().getKilledAttempts()).isEqualTo(4);
    JobSummary summary = job.finish();
    assertThat(summary.getState()).isEqualTo(JobState.JOB_KILLED);
    assertThat(summary.getDiagnostics()).isEqualTo("Wrong input.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMapThatRunsAgainAfterTheShuffleIsWaitedForUnlessTheJobSaysNotTo(boolean endsWithReducers) {
    Simulation job = new Simulation(2, 2, 1);
    job.endsWithReducers = endsWithReducers;
    job.author =
        (attempt, node) -> Script.taking(attempt.equals(map(0).attempt(1)) ? 30_000 : 3_000);
    job.runUntil(() -> job.now().getReduces().getProgress() > 0.1);

    assertThat(job.master.job.endAttempt(map(0).attempt(0), false)).isTrue();

    assertThat(job.succeed().getMaps().getSucceeded()).isEqualTo(endsWithReducers ? 1 : 2);
  }

  @Test
  void killingAnAttemptCostsItsTaskNothingButFailingItDoes() {
    Simulation job = new Simulation(1, 1, 0);
    job.maxAttempts = 1;
    job.runUntil(() -> job.starts().size() == 1);

    assertThat(job.master.job.endAttempt(map(0).attempt(7), false)).isFalse();
    assertThat(job.master.job.endAttempt(map(0).attempt(0), false)).isTrue();
    job.runUntil(() -> job.starts().size() == 2);
    assertThat(job.master.job.endAttempt(map(0).attempt(1), true)).isTrue();

    assertThat(job.fail()).contains("Failed on request");
  }

  @Test
  void finishedMapsAreKeptWhenTheirNodesTurnUnhealthy() {
    Simulation job = new Simulation(2, 12, 2);
    job.slowStart = 1;
    job.runUntil(() -> job.now().getMaps().getSucceeded() == 8);

    job.nodes.forEach(job.master::nodeTurnedUnhealthy);

    job.succeed();
    assertThat(job.starts()).hasSize(14);
  }

  @Test
  void mapsRunAgainWhenTheirNodeIsLost() {
    Simulation job = new Simulation(2, 12, 2);
    job.slowStart = 1;
    job.runUntil(() -> job.now().getMaps().getSucceeded() == 8);

    job.loseNode(job.nodes.get(1));

    JobSummary summary = job.succeed();
    assertThat(summary.getMaps().getFailedAttempts()).isZero();
    assertThat(job.nodes.get(0).mapOutputs).hasSize(12);
  }

  @Test
  void mapsDoNotRunAgainOnceEveryReducerHasTheirOutput() {
    Simulation job = new Simulation(2, 4, 1);
    job.runUntil(() -> job.now().getReduces().getProgress() > 0);

    job.loseNode(
        job.nodes.stream()
            .filter(node -> !job.placesOf(reducer(0)).contains(node.id))
            .findFirst()
            .orElseThrow());

    assertThat(job.succeed().getCompletions()).isEqualTo(5);
  }

  @Test
  void mapsBehindAnUnreachableShuffleRunElsewhereAndNoReducerIsBlamed() {
    Simulation job = new Simulation(2, 8, 2);
    SimulatedNode deaf = job.nodes.get(1);
    deaf.servesShuffle = false;

    assertThat(job.succeed().getReduces().getFailedAttempts()).isZero();
    assertThat(job.disk.records())
        .anyMatch(
            record -> record.getAttemptFinished().getDiagnostics().contains(deaf.id.toString()));
  }

  @Test
  void aMapThatHasFailedEverywhereDoesNotKeepReturningToAnUnreachableNode() {
    Simulation job = new Simulation(2, 1, 1);
    job.slowStart = 0;
    job.nodes.forEach(node -> node.memoryMb = 1024);
    job.nodes.get(1).servesShuffle = false;
    job.author = ending(Fate.THROW, attempt -> attempt.equals(map(0).attempt(0)));

    job.succeed();

    assertThat(job.nodes.get(0).mapOutputs).hasSize(1);
  }

  @Test
  void aReducerThatCanReachNoOtherNodeMovesBeforeItsMapsRunOutOfAttempts() {
    Simulation job = new Simulation(8, 1, 1);
    job.reuse = Reuse.NOTHING;
    job.slowStart = 0;
    job.nodes.forEach(node -> node.memoryMb = 1024);
    job.runUntil(() -> job.now().getReduces().getRunning() == 1);

    job.node(job.placesOf(reducer(0)).get(0)).reachesOthers = false;

    assertThat(job.succeed().getReduces().getFailedAttempts()).isZero();
    assertThat(job.placesOf(reducer(0))).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void reducersYieldToALostMapWhenFreeSpaceIsInPiecesTooSmallForIt() {
    Simulation job = new Simulation(4, 1, 9);
    job.reuse = Reuse.NOTHING;
    job.slowStart = 0;

    job.author = (attempt, node) -> Script.taking(attempt.task().isMap() ? 20_000 : 1_000);
    job.runUntil(() -> job.now().getReduces().getRunning() == 9);

    job.nodes.forEach(node -> node.memoryMb = 2 * 1024 + 512);
    job.loseNode(job.node(job.placesOf(map(0)).get(0)));

    JobSummary summary = job.succeed();
    assertThat(summary.getReduces().getFailedAttempts()).isZero();
    assertThat(job.disk.records())
        .anyMatch(record -> record.getAttemptFinished().getDiagnostics().contains("gave way"));
  }

  private static Simulation withFailingMaps(int count) {
    Simulation job = new Simulation(1, 10, 1);
    job.allowedFailurePercent = 20;
    job.author =
        ending(Fate.THROW, attempt -> attempt.task().isMap() && attempt.task().index() < count);
    return job;
  }

  private static Script.Author ending(Fate fate, Predicate<TaskAttemptId> which) {
    return (attempt, node) -> Script.taking(1_000).then(which.test(attempt) ? fate : Fate.SUCCEED);
  }
}
