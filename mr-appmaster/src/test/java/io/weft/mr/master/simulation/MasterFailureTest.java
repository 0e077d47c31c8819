package io.weft.mr.master.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.counters.CounterTotals;
import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.master.simulation.Script.Fate;
import io.weft.proto.ExitReason;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import java.io.IOError;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MasterFailureTest {
  @Test
  void anEncryptedJobWhoseMasterGetsNoKeyRunsNoTask() {
    Simulation job = new Simulation(1, 1, 1);
    job.encrypts = true;
    job.isSmall = true;

    assertThat(job.fail()).contains("encrypted-intermediate-data", "has no key");
    assertThat(job.starts()).isEmpty();
  }

  @Test
  void aNewMasterRunsOnlyWhatWasUnfinished() {
    Simulation job = withEightOfTwelveMapsDone(2);

    job.crashAndReplaceMaster();

    job.succeed();
    assertThat(startsBy(job, 2)).isEqualTo(4 + 2);
    assertThat(job.starts()).extracting(AttemptStarted::getAttempt).doesNotHaveDuplicates();
  }

  @Test
  void aSuccessThatNeverReachedTheJournalIsRunAgain() {
    Simulation job = withEightOfTwelveMapsDone(0);
    List<JournalRecord> journal = job.disk.journal(1);

    journal.remove(journal.size() - 1);
    job.crashAndReplaceMaster();

    assertThat(job.succeed().getMaps().getSucceeded()).isEqualTo(12);
    assertThat(startsBy(job, 2)).isEqualTo(5);
  }

  @Test
  void aSecondCrashHalfwayThroughRecoveryLosesNoOutput() {
    Simulation job = withEightOfTwelveMapsDone(0);
    job.disk.duringRecovery = () -> crash(job);
    job.crashAndReplaceMaster();
    job.runUntil(job.master.loop::isDead);

    job.disk.duringRecovery = () -> {};
    job.start();

    assertThat(job.succeed().getMaps().getSucceeded()).isEqualTo(12);
  }

  @Test
  void aThirdMasterKeepsWhatTheSecondRecovered() {
    Simulation job = withEightOfTwelveMapsDone(0);
    job.crashAndReplaceMaster();
    job.runUntil(() -> startsBy(job, 2) > 0);

    job.crashAndReplaceMaster();

    job.succeed();
    assertThat(startsBy(job, 3)).isEqualTo(4);
  }

  @Test
  void aCommitterThatCannotRecoverStartsAgainFromNothing() {
    Simulation job = withEightOfTwelveMapsDone(0);
    job.disk.recoveryIsSupported = false;

    job.crashAndReplaceMaster();

    job.succeed();
    assertThat(job.disk.aborts).isOne();
    assertThat(startsBy(job, 2)).isEqualTo(12);
  }

  @Test
  void theTasksRunAgainThoughTheOldOutputCannotBeAborted() {
    Simulation job = withEightOfTwelveMapsDone(0);
    job.disk.recoveryIsSupported = false;
    job.disk.duringAbort = MasterFailureTest::refuse;
    job.crashAndReplaceMaster();
    job.runUntil(() -> startsBy(job, 2) > 0);

    job.crashAndReplaceMaster();

    job.succeed();
    assertThat(job.disk.output.values()).allMatch(attempt -> attempt.number() == 2000);
  }

  @Test
  void anAttemptThatCannotBeRecoveredIsAbortedAndRunsAgain() {
    Simulation job = withEightOfTwelveMapsDone(0);
    job.disk.duringRecovery = MasterFailureTest::refuse;

    job.crashAndReplaceMaster();

    job.succeed();
    assertThat(job.disk.abortedAttempts).hasSize(8).allMatch(attempt -> attempt.number() == 0);
    assertThat(startsBy(job, 2)).isEqualTo(12);
  }

  @Test
  void afterAnUnreadableJournalTheOldOutputIsAbortedAndEveryTaskRunsAgain() {
    Simulation job = withEightOfTwelveMapsDone(0);
    job.disk.makeJournalUnreadable(1);

    job.crashAndReplaceMaster();

    job.succeed();
    assertThat(job.disk.aborts).isOne();
    assertThat(startsBy(job, 2)).isEqualTo(12);
  }

  @Test
  void noTaskRunsAgainOnTopOfACommitWhoseJournalIsUnreadable() {
    Simulation job = new Simulation(1, 3, 0);
    job.disk.commitIsRepeatable = true;
    job.disk.duringCommit = () -> crash(job);
    job.runUntil(() -> job.master.loop.isDead());
    job.disk.makeJournalUnreadable(1);

    job.start();

    assertThat(job.fail()).contains("lost while it committed");
    assertThat(startsBy(job, 2)).isZero();
  }

  @Test
  void aMasterThatIsCutOffCommitsNothingUntilItIsHeardAgain() {
    Simulation job = new Simulation(1, 2, 0);
    job.author = (attempt, node) -> Script.taking(15_000);
    job.runUntil(() -> job.now().getMaps().getRunning() == 2);

    job.master.cutOff();
    job.loop.advance(Duration.ofMinutes(5));
    assertThat(job.disk.uncommitted).hasSize(2);

    job.master.reconnect();
    assertThat(job.succeed().getCompletions()).isEqualTo(2);
  }

  @Test
  void aMasterThatWakesAfterItsTimeCheckCannotCommit() {
    Simulation job = new Simulation(1, 2, 0);
    job.runUntil(() -> job.master.job.history().commitStarted());
    SimulatedMaster sleeper = job.master;
    sleeper.loop.pause();
    job.start();
    job.succeed();

    sleeper.loop.resume();
    job.runUntil(() -> sleeper.job.over().isDone());

    assertThat(sleeper.job.over()).isCompletedExceptionally();
    assertThat(job.disk.successMarks).isOne();
  }

  @Test
  void aMasterThatHasBeenReplacedCannotAbortItsSuccessorsWork() {
    Simulation job = withEightOfTwelveMapsDone(0);
    SimulatedMaster replaced = job.master;
    replaced.cutOff();
    job.start();

    replaced.job.kill("Too late.");

    job.succeed();
    assertThat(replaced.job.over()).isCompletedExceptionally();
    assertThat(job.disk.aborts).isZero();
  }

  @Test
  void anInterruptedCommitIsFinishedWithEveryTasksCountersAndAtNoCostInAttempts() {
    Simulation job = withCommitInterrupted(false);

    assertThat(job.succeed().getMaps().getSucceeded()).isEqualTo(3);
    assertThat(job.counter(TaskCounter.MAP_OUTPUT_RECORDS)).isEqualTo(3_000_000);
    assertThat(startsBy(job, 2)).isZero();
  }

  @Test
  void aThirdMasterFinishesTheCommitThatTheSecondCouldNot() {
    Simulation job = withCommitInterrupted(false);
    job.disk.duringCommit = () -> crash(job);
    job.runUntil(() -> job.master.loop.isDead());
    job.disk.duringCommit = () -> {};

    job.start();

    assertThat(job.succeed().getMaps().getSucceeded()).isEqualTo(3);
  }

  @Test
  void anInterruptedCommitThatCannotBeFinishedIsUndone() {
    Simulation job = withCommitInterrupted(false);
    job.disk.commitCanBeFinished = false;

    assertThat(job.fail()).contains("lost while it committed", "_SUCCESS");
    assertThat(job.disk.output).isEmpty();
  }

  @Test
  void aCommitThatFailedAndWasAbortedIsNotTakenForOneToFinish() {
    Simulation job = new Simulation(1, 3, 0);
    job.disk.duringCommit = MasterFailureTest::refuse;
    job.runUntil(() -> job.disk.aborts == 1);
    job.disk.duringCommit = () -> {};

    job.crashAndReplaceMaster();

    assertThat(job.fail()).contains("Permission denied");
    assertThat(job.disk.output).isEmpty();
  }

  @Test
  void aMasterWhoseCommitFailsAfterItWasReplacedUndoesNothing() {
    Simulation job = new Simulation(1, 3, 0);
    job.disk.duringCommit =
        () -> {
          job.disk.duringCommit = () -> {};
          job.start();
          refuse();
        };

    job.succeed();

    assertThat(job.disk.aborts).isZero();
  }

  @Test
  void anInterruptedCommitThatIsRepeatableIsRepeated() {
    Simulation job = withCommitInterrupted(true);

    job.succeed();

    assertThat(startsBy(job, 2)).isZero();
  }

  @Test
  void aCommitThatThrowsFailsTheJobWithItsException() {
    Simulation job = new Simulation(1, 2, 0);
    job.disk.duringCommit =
        () -> {
          throw new IOException("Disk quota exceeded");
        };

    assertThat(job.fail()).contains("Cannot commit", "Disk quota exceeded");
    assertThat(job.disk.aborts).isOne();
  }

  /** Hadoop's local file system reports a full disk as an Error. */
  @Test
  void anErrorInBothTheCommitAndTheAbortStillEndsTheJobWithTheCause() {
    Simulation job = new Simulation(1, 2, 0);
    job.disk.duringCommit =
        () -> {
          throw new IOError(new IOException("No space left on device"));
        };
    job.disk.duringAbort = job.disk.duringCommit;

    assertThat(job.fail()).contains("No space left on device");
  }

  @Test
  void aMasterThatFollowsAFinishedJobOnlyReportsItsResult() {
    Simulation job = new Simulation(1, 2, 0);
    job.runUntil(() -> job.master.job.history().hasEnded());

    job.crashAndReplaceMaster();

    job.succeed();
    assertThat(startsBy(job, 2)).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMasterThatFollowsAnAbortFinishesIt(boolean abortThrows) {
    Simulation job = withEightOfTwelveMapsDone(0);
    job.master.job.kill("Wrong input.");
    job.runUntil(() -> job.disk.aborts == 1);
    if (abortThrows) {
      job.disk.duringAbort = MasterFailureTest::refuse;
    }

    job.crashAndReplaceMaster();

    JobSummary summary = job.finish();
    assertThat(summary.getState()).isEqualTo(JobState.JOB_KILLED);
    assertThat(summary.getDiagnostics()).isEqualTo("Wrong input.");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whateverFailsTheJobEndsWithOneWholeOutput(int seed) {
    survive(seed, true, Fate.values());
  }

  /** These seeds have found faults. With any other list of fates they would draw other cases. */
  @ParameterizedTest
  @ValueSource(ints = {803, 915, 1031, 1345, 1407})
  void whateverFailsAJobThatKeepsItsSizesEndsWithOneWholeOutput(int seed) {
    survive(
        seed,
        false,
        Fate.SUCCEED,
        Fate.THROW,
        Fate.HANG,
        Fate.EXCEED_MEMORY,
        Fate.DIE_ONCE_PERMITTED_TO_COMMIT,
        Fate.THROW_IF_SHARED,
        Fate.DECLINE_IF_SHARED);
  }

  private static void survive(int seed, boolean grows, Fate... fates) {
    Random random = new Random(seed);
    Simulation job = new Simulation(4, random.nextInt(20), random.nextInt(5));
    job.maxAttempts = 100;
    job.isSmall = random.nextBoolean();
    job.reuse = anyOf(Reuse.values(), random);
    job.slowStart = random.nextFloat();
    job.nodes.forEach(node -> node.memoryMb = 1024L * (1 + random.nextInt(3)));
    job.memorySettings.setGrows(grows);
    // A task that only faulty nodes can hold cannot succeed, so each fits on the sound one.
    job.largestContainerMb = job.nodes.get(0).memoryMb;
    job.author =
        (attempt, node) ->
            Script.taking(random.nextInt(10) == 0 ? 30_000 : 1 + random.nextInt(3_000))
                .then(random.nextInt(5) == 0 ? anyOf(fates, random) : Fate.SUCCEED);
    job.start();

    for (int i = 0; i < 12; i++) {
      job.loop.advance(Duration.ofMillis(random.nextInt(6_000)));
      if (!job.master.job.history().commitStarted()) {
        injectFault(job, random);
      }
      // From here on the master keeps its totals up as it goes.
      var unused = job.master.job.history().counters();
    }

    JobSummary summary = job.succeed();
    assertThat(summary.getMaps().getSucceeded()).isEqualTo(job.maps);
    assertThat(summary.getReduces().getSucceeded()).isEqualTo(job.reducers);
    assertThat(CounterTotals.toHadoop(job.now().getCounters()))
        .isEqualTo(CounterTotals.toHadoop(summary.getCounters()));
  }

  static IntStream seeds() {
    return IntStream.range(0, 150);
  }

  private static void injectFault(Simulation job, Random random) {
    // The first node is the master's, and stays.
    SimulatedNode node = job.nodes.get(1 + random.nextInt(job.nodes.size() - 1));
    switch (random.nextInt(6)) {
      case 0 -> job.loseNode(node);
      case 1 -> node.mapOutputs.clear();
      case 2 -> node.servesShuffle = false;
      case 3 -> {
        List<JournalRecord> journal = job.disk.journal(job.master.number);
        journal.subList(Math.max(0, journal.size() - random.nextInt(4)), journal.size()).clear();
        job.crashAndReplaceMaster();
      }
      case 4 -> {
        job.master.cutOff();
        job.loop.advance(Duration.ofMillis(random.nextInt(20_000)));
        job.master.reconnect();
      }
      default ->
          job.master.workers.values().stream()
              .filter(worker -> worker.node.equals(node))
              .findFirst()
              .ifPresent(
                  worker ->
                      job.master.containerEnded(worker.container(), ExitReason.PREEMPTED, ""));
    }
  }

  private static <T> T anyOf(T[] choices, Random random) {
    return choices[random.nextInt(choices.length)];
  }

  private static Simulation withEightOfTwelveMapsDone(int reducers) {
    Simulation job = new Simulation(2, 12, reducers);
    job.runUntil(() -> job.now().getMaps().getSucceeded() == 8);
    return job;
  }

  private static Simulation withCommitInterrupted(boolean repeatable) {
    Simulation job = new Simulation(1, 3, 0);
    job.disk.commitIsRepeatable = repeatable;
    job.disk.duringCommit = () -> crash(job);
    job.runUntil(() -> job.master.loop.isDead());
    assertThat(job.master.lossIsForgiven).isTrue();
    job.disk.duringCommit = () -> {};
    job.start();
    return job;
  }

  private static void refuse() throws IOException {
    throw new IOException("Permission denied");
  }

  private static void crash(Simulation job) throws IOException {
    job.master.crash();
    throw new IOException("The process is gone");
  }

  private static long startsBy(Simulation job, int master) {
    return job.disk.journal(master).stream().filter(JournalRecord::hasAttemptStarted).count();
  }
}
