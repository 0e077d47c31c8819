package io.weft.mr.master.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.containers.TaskDurations;
import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.master.job.JobPlan.Split;
import io.weft.mr.master.simulation.Script.Fate;
import io.weft.proto.TracedStage;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.mapreduce.JobCounter;
import org.junit.jupiter.api.Test;

class WorkerPoolTest {
  private static final Split SMALL = new Split(0, 40_000, List.of());

  @Test
  void busyTasksGetOneWorkerForEachProcessorWhichRunsMapsAndThenReducers() {
    Simulation job = new Simulation(2, 40, 4);

    job.succeed();

    assertThat(job.master.launches).isEqualTo(4);
    assertThat(job.starts()).hasSize(44);
  }

  @Test
  void theReportForReplayHasTasksAndNotWorkers() {
    Simulation job = new Simulation(2, 40, 4);

    job.succeed();

    TracedStage maps = job.work.getStages(0);
    assertThat(TaskDurations.countOf(maps.getTasksList())).isEqualTo(40);
    assertThat(maps.getTasksList())
        .allSatisfy(group -> assertThat(group.getMs()).isBetween(3000L, 3500L));
    assertThat(maps.getMaxParallel()).isEqualTo(4);
    assertThat(maps.getReusesContainers()).isTrue();
    assertThat(maps.getStartMs()).isPositive();
    TracedStage reducers = job.work.getStages(1);
    assertThat(TaskDurations.countOf(reducers.getTasksList())).isEqualTo(4);
    assertThat(reducers.getAfterTasks()).isEqualTo(2);
    assertThat(reducers.getNeedsOutput()).isTrue();
  }

  @Test
  void reducersWithOtherSettingsGetWorkersOfTheirOwn() {
    Simulation job = new Simulation(1, 8, 2);
    job.reuse = Reuse.SAME_KIND;

    job.succeed();

    assertThat(job.master.launches).isEqualTo(4);
  }

  @Test
  void withoutReuseEveryAttemptHasANewWorker() {
    Simulation job = new Simulation(2, 10, 2);
    job.reuse = Reuse.NOTHING;

    job.succeed();

    assertThat(job.starts()).extracting(AttemptStarted::getContainer).doesNotHaveDuplicates();
  }

  @Test
  void littleWorkDoesNotRepayASecondWorker() {
    Simulation job = new Simulation(10, 20, 1);
    job.splits = index -> SMALL;
    job.author = (attempt, node) -> Script.taking(20);

    job.succeed();

    assertThat(job.master.launches).isOne();
  }

  @Test
  void tasksThatWaitOnSomethingGetMoreWorkersThanThereAreProcessors() {
    Simulation job = new Simulation(2, 400, 0);
    job.author = (attempt, node) -> Script.taking(800).mostlyWaiting();

    job.succeed();

    assertThat(job.master.launches).isEqualTo(8);
  }

  @Test
  void busyTasksThatWaitForOneAnotherAllGetToRun() {
    Simulation job = new Simulation(2, 8, 0);
    job.isSmall = true;
    job.splits = index -> SMALL;
    job.author = (attempt, node) -> Script.taking(Duration.ofDays(1).toMillis());

    job.runUntil(() -> job.now().getMaps().getRunning() == 8);

    assertThat(job.loop.monotonicMs()).isLessThan(15_000);
  }

  @Test
  void theReportForReplaySaysHowLongTheMasterWorkedAlone() {
    Simulation job = new Simulation(2, 8, 0);
    job.isSmall = true;
    job.splits = index -> SMALL;

    job.succeed();

    assertThat(job.work.getStages(0).getRunsInMaster()).isTrue();
    assertThat(job.work.getStages(0).getHeadStartMs()).isBetween(1000L, 2000L);
  }

  @Test
  void aSmallJobRunsInsideItsMasterAtNoRiskToItsAttempts() {
    Simulation job = new Simulation(2, 100, 2);
    job.isSmall = true;
    job.splits = index -> SMALL;
    job.author = (attempt, node) -> Script.taking(attempt.task().index() % 70 == 0 ? 400 : 25);

    assertThat(job.succeed().getRanInMaster()).isTrue();
    assertThat(job.master.launches).isZero();
    assertThat(job.master.lossIsForgiven).isTrue();
  }

  @Test
  void longMapsOfASmallJobDoNotWaitForTheMasterToTryOne() {
    Simulation job = new Simulation(1, 2, 1);
    job.isSmall = true;
    job.author = (attempt, node) -> Script.taking(5_000);

    job.runUntil(() -> job.master.launches == 1);

    assertThat(job.loop.monotonicMs()).isLessThan(1_000);
    job.succeed();
    assertThat(job.starts()).extracting(AttemptStarted::getInMaster).startsWith(true, false);
  }

  @Test
  void afterAFailureInsideTheMasterTasksRunInWorkers() {
    Simulation job = new Simulation(1, 3, 1);
    job.isSmall = true;
    job.author =
        (attempt, node) ->
            Script.taking(10)
                .then(attempt.equals(Simulation.map(1).attempt(0)) ? Fate.THROW : Fate.SUCCEED);

    job.succeed();

    assertThat(job.starts())
        .extracting(AttemptStarted::getInMaster)
        .containsExactly(true, true, false, false, false);
  }

  @Test
  void mapsRunWhereTheirInputIs() {
    Simulation job = new Simulation(6, 24, 0);
    job.splits = index -> new Split(0, 1 << 26, List.of("node" + (1 + index % 3)));

    job.succeed();

    assertThat(job.counter(JobCounter.DATA_LOCAL_MAPS)).isEqualTo(24);
  }

  @Test
  void surplusIsGivenBackAtTheNextTaskBoundary() {
    Simulation job = new Simulation(2, 100, 0);
    job.runUntil(() -> job.now().getMaps().getRunning() == 4);

    job.shareMb = 1024;
    job.nodes.get(0).memoryMb = 0;
    job.nodes.get(1).memoryMb = 1024;
    job.master.schedule();
    job.loop.advance(Duration.ofMillis(3_100));

    assertThat(job.master.workers).hasSize(1);
    assertThat(job.succeed().getMaps().getKilledAttempts()).isZero();
  }

  @Test
  void idleWorkersAreGivenBackWhileTheLastTaskRuns() {
    Simulation job = new Simulation(2, 4, 0);
    job.speculative = false;
    job.author = (attempt, node) -> Script.taking(attempt.task().index() == 0 ? 30_000 : 3_000);

    job.runUntil(() -> job.now().getMaps().getSucceeded() == 3);
    job.loop.advance(Duration.ofMillis(20));

    assertThat(job.master.workers).hasSize(1);
  }

  @Test
  void reducersWaitForTheirShareOfMapsAndForEveryMapToHaveStarted() {
    assertThat(mapsDoneAtFirstReducer(1)).isEqualTo(10);
    assertThat(mapsDoneAtFirstReducer(0)).isBetween(6, 9);
  }

  @Test
  void theLimitOnRunningTasksHolds() {
    Simulation job = new Simulation(4, 12, 0);
    job.maxRunning = 3;

    job.runUntil(() -> job.now().getMaps().getRunning() > 3 || job.master.job.over().isDone());

    assertThat(job.now().getMaps().getSucceeded()).isEqualTo(12);
    assertThat(job.master.launches).isEqualTo(3);
  }

  @Test
  void aJobWithNoTasksCommits() {
    JobSummary summary = new Simulation(1, 0, 0).succeed();

    assertThat(summary.getCompletions()).isZero();
  }

  @Test
  void aJobOfManyTasksAsksForNoMoreThanAJobOfFew() {
    Simulation job = new Simulation(2, 20_000, 1);
    job.splits = index -> SMALL;
    job.author = (attempt, node) -> Script.taking(10);

    assertThat(job.succeed().getMaps().getSucceeded()).isEqualTo(20_000);
    assertThat(job.master.launches).isEqualTo(4);
    assertThat(job.asksSent).isLessThan(5);
  }

  private static int mapsDoneAtFirstReducer(float slowStart) {
    Simulation job = new Simulation(2, 10, 1);
    job.slowStart = slowStart;
    job.author = (attempt, node) -> Script.taking(3_000 + 100L * attempt.task().index());
    job.runUntil(() -> job.now().getReduces().getRunning() == 1);
    return job.now().getMaps().getSucceeded();
  }
}
