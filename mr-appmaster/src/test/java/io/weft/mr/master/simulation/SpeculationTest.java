package io.weft.mr.master.simulation;

import static io.weft.mr.master.simulation.Simulation.map;
import static io.weft.mr.master.simulation.Simulation.reducer;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.master.job.JobPlan.Split;
import io.weft.mr.master.simulation.Script.Fate;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;

class SpeculationTest {
  private static final long SLOW_MS = 300_000;

  @Test
  void tasksOnASlowNodeGetBackupsElsewhere() {
    Simulation job = withSlowNode();

    JobSummary summary = job.succeed();

    assertThat(job.loop.monotonicMs()).isLessThan(SLOW_MS / 5);
    assertThat(job.starts()).anyMatch(AttemptStarted::getSpeculative);
    assertThat(summary.getMaps().getFailedAttempts()).isZero();
    assertThat(summary.getNoticesList()).isEmpty();
    assertThat(job.counter(TaskCounter.MAP_OUTPUT_RECORDS)).isEqualTo(8_000_000);
    assertThat(job.counter(TaskCounter.REDUCE_INPUT_RECORDS)).isEqualTo(6_000_000);
  }

  @Test
  void aJobThatTurnsSpeculationOffNeverRunsATaskTwice() {
    Simulation job = withSlowNode();
    job.speculative = false;

    assertThat(job.succeed().getCompletions()).isEqualTo(14);
  }

  @Test
  void aReducerWithAHotKeyIsReportedAndGetsNoBackup() {
    Simulation job = new Simulation(2, 4, 4);
    job.author =
        (attempt, node) ->
            attempt.task().equals(reducer(2))
                ? Script.taking(81_000).withRecords(27_000_000)
                : Script.taking(3_000);

    JobSummary summary = job.succeed();

    assertThat(job.placesOf(reducer(2))).hasSize(1);
    assertThat(summary.getNoticesList())
        .singleElement()
        .asString()
        .contains("skewed", reducer(2).toString());
  }

  @Test
  void aMapWithALargeSplitGetsNoBackup() {
    Simulation job = new Simulation(2, 4, 0);
    job.splits = index -> new Split(0, index == 0 ? 1L << 32 : 1 << 26, List.of());
    job.author = (attempt, node) -> Script.taking(attempt.task().equals(map(0)) ? SLOW_MS : 3_000);

    assertThat(job.succeed().getCompletions()).isEqualTo(4);
  }

  @Test
  void ofTwoAttemptsThatReachCommitTogetherOneCommitsAndCountsOnce() {
    Simulation job = withRivalsAtCommit(Fate.SUCCEED);

    JobSummary summary = job.succeed();

    assertThat(summary.getMaps().getKilledAttempts()).isOne();
    assertThat(job.counter(TaskCounter.MAP_OUTPUT_RECORDS)).isEqualTo(2_000_000);
    assertThat(job.disk.uncommitted).isEmpty();
  }

  @Test
  void ifTheAttemptThatMayCommitDiesItsRivalCommits() {
    Simulation job = withRivalsAtCommit(Fate.DIE_ONCE_PERMITTED_TO_COMMIT);

    job.succeed();

    assertThat(job.placesOf(map(0))).hasSize(2);
    assertThat(job.disk.output).containsEntry(map(0), map(0).attempt(1));
    assertThat(job.disk.uncommitted).isEmpty();
  }

  private static Simulation withSlowNode() {
    Simulation job = new Simulation(3, 8, 6);
    job.author =
        (attempt, node) -> Script.taking(node.equals(job.nodes.get(1).id) ? SLOW_MS : 3_000);
    return job;
  }

  /** The master is cut off for a while, which holds both attempts at the point of committing. */
  private static Simulation withRivalsAtCommit(Fate ofTheFirst) {
    Simulation job = new Simulation(2, 2, 0);
    job.author =
        (attempt, node) ->
            attempt.task().equals(map(0))
                ? Script.taking(30_000).then(attempt.number() == 0 ? ofTheFirst : Fate.SUCCEED)
                : Script.taking(1_000);
    job.runUntil(() -> job.placesOf(map(0)).size() == 2);
    job.master.cutOff();
    job.loop.advance(Duration.ofSeconds(40));
    assertThat(job.disk.uncommitted).hasSize(2);
    job.master.reconnect();
    return job;
  }
}
