package io.weft.mr.master.simulation;

import static io.weft.mr.master.simulation.Simulation.map;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.master.simulation.Script.Fate;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JvmReuseTest {
  @ParameterizedTest
  @CsvSource({
    "THROW_IF_SHARED, false, succeeded in a new one",
    "THROW_IF_SHARED, true, succeeded in a new one",
    "DECLINE_IF_SHARED, false, java.sql.DriverManager",
    "DECLINE_IF_SHARED, true, java.sql.DriverManager"
  })
  void aJobThatCanTellLosesNoAttemptAndStopsSharing(Fate fate, boolean isSmall, String reason) {
    Simulation job = new Simulation(1, 40, 2);
    job.maxAttempts = 1;
    job.isSmall = isSmall;
    job.author =
        (attempt, node) ->
            Script.taking(300).then(attempt.task().index() < 5 ? Fate.SUCCEED : fate);

    JobSummary summary = job.succeed();

    assertThat(summary.getMaps().getFailedAttempts()).isZero();
    assertThat(summary.getMaps().getKilledAttempts()).isBetween(1, 8);
    assertThat(summary.getNoticesList()).singleElement().asString().contains(reason);
    List<AttemptStarted> starts = job.starts();
    assertThat(starts.subList(starts.size() - 20, starts.size()))
        .extracting(AttemptStarted::getContainer)
        .doesNotHaveDuplicates();
  }

  @Test
  void aTaskThatFailsAnywhereKeepsAllItsAttemptsAndTheOthersGoOnSharing() {
    Simulation job = new Simulation(1, 40, 0);
    job.allowedFailurePercent = 10;
    job.author =
        (attempt, node) ->
            Script.taking(300).then(attempt.task().equals(map(20)) ? Fate.THROW : Fate.SUCCEED);

    JobSummary summary = job.succeed();

    assertThat(summary.getMaps().getFailedAttempts()).isEqualTo(4);
    assertThat(summary.getNoticesList()).isEmpty();
    assertThat(job.master.launches).isLessThan(15);
  }

  @Test
  void theFailureOfAJvmsFirstTaskCountsAsItDoesOnHadoop() {
    Simulation job = new Simulation(1, 1, 0);
    job.author = (attempt, node) -> Script.taking(300).then(Fate.THROW);

    job.fail();

    assertThat(job.starts()).hasSize(job.maxAttempts);
  }

  @ParameterizedTest
  @CsvSource({"20, 20", "3600, 60"})
  void theJobWaitsForShutdownHooksUpToTheExitTimeout(long hookSeconds, long waitSeconds) {
    Simulation job = new Simulation(1, 1, 0);
    job.reuse = Reuse.NOTHING;
    job.shutdownHooksMs = Duration.ofSeconds(hookSeconds).toMillis();
    job.runUntil(() -> job.now().getMaps().getSucceeded() == 1);
    long endedAtMs = job.loop.monotonicMs();

    job.succeed();

    assertThat((job.loop.monotonicMs() - endedAtMs) / 1000).isEqualTo(waitSeconds);
  }
}
