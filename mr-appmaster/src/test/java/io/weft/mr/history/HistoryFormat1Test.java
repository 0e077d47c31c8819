package io.weft.mr.history;

import static io.weft.proto.mr.RunState.RUN_FAILED;
import static io.weft.proto.mr.RunState.RUN_KILLED;
import static io.weft.proto.mr.RunState.RUN_SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.testing.StoredFormats;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord.TaskGrown;
import io.weft.proto.mr.Locality;
import io.weft.proto.mr.PhaseStart;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.TaskPhase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A job in the first release's history, with each kind of record. Under its first master a map
 * failed and then succeeded, and a reducer began. The second kept the map and finished the job.
 */
class HistoryFormat1Test {
  private static final long THEN_MS = 1_700_000_000_000L;
  private static final ApplicationId JOB = new ApplicationId(THEN_MS, 1);
  private static final TaskAttemptId GOOD_MAP = new TaskId(JOB, TaskKind.MAP, 0).attempt(1);
  private static final NodeId NODE = new NodeId("n1.example", 8041);

  private JobFolder folder;

  @BeforeEach
  void copy(@TempDir Path cluster) throws IOException {
    String uri = StoredFormats.copy("history-1", cluster).toUri().toString();
    folder = JobFolder.of(ClusterDirectory.of(uri), "ada", JOB, new Configuration());
  }

  @Test
  void theJobHasItsSummaryCountersAndSettings() throws IOException {
    JobHistory history = folder.read();
    JobSummary job = history.summary();

    assertThat(List.of(job.getName(), job.getUser(), job.getQueue(), job.getDiagnostics()))
        .containsExactly("word count", "ada", "root.default", "All done.");
    assertThat(List.of(job.getSubmittedAtMs(), job.getStartedAtMs(), job.getFinishedAtMs()))
        .containsExactly(THEN_MS, THEN_MS + 1000, THEN_MS + 13_000);
    assertThat(job.getState()).isEqualTo(JobState.JOB_SUCCEEDED);
    assertThat(job.getMasterAttempt()).isEqualTo(2);
    assertThat(job.getMaps().getSucceeded()).isEqualTo(1);
    assertThat(job.getReduces().getSucceeded()).isEqualTo(1);
    assertThat(job.getNoticesList()).containsExactly("A node is avoided.");
    assertThat(history.commitStarted()).isTrue();
    assertThat(CounterTotals.valueOf(job.getCounters(), TaskCounter.REDUCE_OUTPUT_RECORDS))
        .isEqualTo(4);
    assertThat(folder.readConfiguration()).isEqualTo(Map.of("mapreduce.job.name", "word count"));
  }

  @Test
  void itsTotalsAreThoseOfItsWholeHistory() throws IOException {
    assertThat(JobTotals.read(folder, List.of()).summary()).isEqualTo(folder.read().summary());
  }

  @Test
  void aTaskThatHasGrownKeepsItsLatestSize(@TempDir Path cluster) throws IOException {
    String uri = StoredFormats.copy("grown-tasks-1", cluster).toUri().toString();
    JobFolder grown = JobFolder.of(ClusterDirectory.of(uri), "ada", JOB, new Configuration());

    assertThat(grown.read().grownTasks())
        .containsExactly(
            TaskGrown.newBuilder()
                .setTask(GOOD_MAP.task().toProto())
                .setMemoryMb(4096)
                .setStartMemoryMb(1024)
                .build());
  }

  @Test
  void eachAttemptHasItsStory() throws IOException {
    JobHistory history = folder.read();
    List<AttemptHistory> attempts = history.attempts().toList();
    List<AttemptReport> reports = attempts.stream().map(attempt -> attempt.report(true)).toList();

    assertThat(reports)
        .extracting(AttemptReport::getState)
        .containsExactly(RUN_FAILED, RUN_SUCCEEDED, RUN_KILLED, RUN_SUCCEEDED);
    assertThat(reports.get(0).getDiagnostics()).isEqualTo("A bad line.");
    assertThat(attempts.get(3).placement().inMaster()).isTrue();
    assertThat(attempts.get(1).id()).isEqualTo(GOOD_MAP);
    assertThat(attempts.get(1).container()).isEqualTo(ContainerId.of(JOB.attempt(1), 1, 2));
    assertThat(attempts.get(1).placement())
        .isEqualTo(
            new AttemptHistory.Placement(
                JOB,
                TaskKind.MAP,
                JOB.attempt(1),
                NODE,
                13562,
                1024,
                1,
                Locality.LOCALITY_RACK,
                false,
                true));
    AttemptReport map = reports.get(1);
    assertThat(map.getStatus()).isEqualTo("in/a.txt");
    assertThat(List.of(map.getStartedAtMs(), map.getFinishedAtMs()))
        .containsExactly(THEN_MS + 3000, THEN_MS + 5000);
    assertThat(map.getPhasesList())
        .containsExactly(
            PhaseStart.newBuilder().setPhase(TaskPhase.PHASE_MAP).setAgoMs(700).build());
    assertThat(map.getCounters())
        .isEqualTo(
            new CounterTotals()
                .add(TaskCounter.MAP_INPUT_RECORDS, 10)
                .add("Words", "long", 2)
                .toProto());
  }
}
