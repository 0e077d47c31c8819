package io.weft.mr.history;

import static io.weft.mr.history.Records.JOB;
import static io.weft.mr.history.Records.ended;
import static io.weft.mr.history.Records.finished;
import static io.weft.mr.history.Records.map;
import static io.weft.mr.history.Records.masterStarted;
import static io.weft.mr.history.Records.recovered;
import static io.weft.mr.history.Records.started;
import static io.weft.proto.mr.RunState.RUN_FAILED;
import static io.weft.proto.mr.RunState.RUN_KILLED;
import static io.weft.proto.mr.RunState.RUN_PENDING;
import static io.weft.proto.mr.RunState.RUN_RUNNING;
import static io.weft.proto.mr.RunState.RUN_SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.ListCompletionsRequest;
import io.weft.proto.mr.ListTasksRequest;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskReport;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JobHistoryTest {
  private final JobHistory history = new JobHistory(JOB);

  @BeforeEach
  void startFirstMaster() {
    apply(masterStarted(1));
  }

  @Test
  void aTaskCountsOnceHoweverManyAttemptsItHad() {
    run(map(0, 0), RUN_FAILED);
    apply(started(map(0, 1)), started(map(0, 2)));
    apply(finished(map(0, 2), RUN_SUCCEEDED), finished(map(0, 1), RUN_KILLED));

    assertThat(counter(TaskCounter.MAP_INPUT_RECORDS)).isEqualTo(10);
    assertThat(counter(JobCounter.TOTAL_LAUNCHED_MAPS)).isEqualTo(3);
    assertThat(counter(JobCounter.DATA_LOCAL_MAPS)).isEqualTo(3);
    assertThat(counter(JobCounter.NUM_FAILED_MAPS)).isEqualTo(1);
    assertThat(counter(JobCounter.NUM_KILLED_MAPS)).isEqualTo(1);
    assertThat(counter(JobCounter.MILLIS_MAPS)).isEqualTo(1500);
  }

  @Test
  void progressIsThatOfEachTasksFurthestAttempt() {
    run(map(0, 0), RUN_SUCCEEDED);
    apply(started(map(1, 0)), started(map(1, 1)), started(map(2, 0)));
    advance(map(1, 0), 0.25f);
    advance(map(1, 1), 0.5f);
    advance(map(2, 0), Float.NaN);

    assertThat(history.summary().getMaps().getProgress()).isEqualTo(1.5f / 4);
    assertThat(taskStates()).containsExactly(RUN_SUCCEEDED, RUN_RUNNING, RUN_RUNNING, RUN_PENDING);
  }

  @Test
  void reducersCountByTheRecordsThatTheCombinerLeftThem() {
    CounterTotals combined =
        new CounterTotals()
            .add(TaskCounter.MAP_OUTPUT_RECORDS, 5000)
            .add(TaskCounter.COMBINE_INPUT_RECORDS, 5000)
            .add(TaskCounter.COMBINE_OUTPUT_RECORDS, 1000);
    apply(masterStarted(1, 2), started(map(0, 0)), Records.succeeded(map(0, 0), combined));
    apply(started(Records.reducer(0)), started(Records.reducer(1)));
    apply(Records.reducing(Records.reducer(1), 100, 900));
    apply(
        Records.succeeded(
            Records.reducer(0), new CounterTotals().add(TaskCounter.REDUCE_INPUT_RECORDS, 100)));

    assertThat(history.summary().getReduces().getProgress())
        .isCloseTo(0.1f + 0.9f * 200 / 1000, Offset.offset(0.001f));
  }

  @Test
  void nothingIsCompleteWhileItWorks() {
    apply(masterStarted(1, 1), started(map(0, 0)));
    advance(map(0, 0), 1);
    assertThat(history.summary().getMaps().getProgress()).isEqualTo(0.99f);

    apply(finished(map(0, 0), RUN_SUCCEEDED));
    run(Records.reducer(0), RUN_SUCCEEDED);
    assertThat(history.summary().getMaps().getProgress()).isOne();
    assertThat(history.summary().getReduces().getProgress()).isEqualTo(0.99f);

    apply(ended(JobState.JOB_SUCCEEDED));
    assertThat(history.summary().getReduces().getProgress()).isOne();
  }

  @Test
  void aMapWhoseOutputIsLostNoLongerCounts() {
    run(map(0, 0), RUN_SUCCEEDED);
    apply(finished(map(0, 0), RUN_KILLED));

    assertThat(history.summary().getMaps().getSucceeded()).isZero();
    assertThat(counter(TaskCounter.MAP_INPUT_RECORDS)).isZero();
    assertThat(history.successes()).isEmpty();
  }

  @Test
  void aNewMasterKeepsOnlyWhatItRecovers() {
    run(map(0, 0), RUN_SUCCEEDED);
    run(map(1, 0), RUN_SUCCEEDED);
    apply(started(map(2, 0)), masterStarted(2), recovered(map(0, 0)));

    assertThat(taskStates()).containsExactly(RUN_SUCCEEDED, RUN_PENDING, RUN_PENDING, RUN_PENDING);
    assertThat(history.attempt(map(2, 0).toProto()).orElseThrow().getState()).isEqualTo(RUN_KILLED);
    assertThat(history.successes())
        .extracting(TaskHistory.Success::confirmedBy)
        .containsExactly(2, 1);
  }

  @Test
  void theFirstEndStands() {
    apply(ended(JobState.JOB_SUCCEEDED), masterStarted(2), ended(JobState.JOB_KILLED));

    assertThat(history.summary().getState()).isEqualTo(JobState.JOB_SUCCEEDED);
  }

  @Test
  void failuresCanBePagedApartFromOtherCompletions() {
    run(map(0, 0), RUN_FAILED);
    run(map(1, 0), RUN_SUCCEEDED);
    run(map(2, 0), RUN_FAILED);
    ListCompletionsRequest.Builder second =
        ListCompletionsRequest.newBuilder().setFrom(1).setLimit(1);

    assertThat(completions(second)).containsExactly(map(1, 0));
    assertThat(completions(second.setFailedOnly(true))).containsExactly(map(2, 0));
    assertThat(completions(second.setFrom(Integer.MAX_VALUE))).isEmpty();
  }

  @Test
  void recordsThatMakeNoSenseAreIgnored() {
    run(map(4, 0), RUN_SUCCEEDED);
    run(map(-1, 0), RUN_SUCCEEDED);
    run(map(0, 0), RUN_FAILED);
    apply(finished(map(0, 0), RUN_SUCCEEDED), recovered(map(0, 0)), recovered(map(3, 9)));
    apply(ended(JobState.JOB_WAITING), JournalRecord.getDefaultInstance());

    assertThat(history.summary().getState()).isEqualTo(JobState.JOB_RUNNING);
    assertThat(history.summary().getCompletions()).isEqualTo(1);
    assertThat(history.successes()).isEmpty();
  }

  private void apply(JournalRecord... records) {
    Stream.of(records).forEach(history::apply);
  }

  private void run(TaskAttemptId attempt, RunState end) {
    apply(started(attempt), finished(attempt, end));
  }

  private void advance(TaskAttemptId attempt, float fraction) {
    history.advance(
        AttemptProgress.newBuilder().setAttempt(attempt.toProto()).setFraction(fraction).build());
  }

  private long counter(Enum<?> key) {
    return CounterTotals.valueOf(history.counters(), key);
  }

  private List<RunState> taskStates() {
    return history.tasks(ListTasksRequest.getDefaultInstance()).getTasksList().stream()
        .map(TaskReport::getState)
        .toList();
  }

  private List<TaskAttemptId> completions(ListCompletionsRequest.Builder request) {
    return history.completions(request.build()).getAttemptsList().stream()
        .map(attempt -> TaskAttemptId.from(attempt.getId()))
        .toList();
  }
}
