package io.weft.cli.jobs;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.weft.common.web.DisplayFormats;
import io.weft.mr.client.RemoteJob;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.TaskReport;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapreduce.Counters;

/**
 * What is known of a job.
 *
 * @param tasks those that the output may list, with the maps before the reducers
 */
record JobDetails(
    JobSummary summary,
    String configurationFile,
    CountersProto counters,
    AttemptTotals maps,
    AttemptTotals reducers,
    List<TaskReport> tasks) {

  /** Counts attempts, and has the field names of Hadoop's JSON. */
  record TaskSummary(
      int total, int successful, int failed, int killed, long startTime, long finishTime) {}

  /**
   * @param allTasks if not, a task that succeeded without incident is only added to the totals
   * @param withCounters whether the tasks that are kept have theirs
   */
  static JobDetails of(RemoteJob job, boolean allTasks, boolean withCounters) {
    AttemptTotals maps = new AttemptTotals();
    AttemptTotals reducers = new AttemptTotals();
    List<TaskReport> tasks = new ArrayList<>();
    for (TaskKind kind : List.of(TaskKind.MAP, TaskKind.REDUCE)) {
      job.forEachTask(
          kind,
          task -> {
            task.getAttemptsList().forEach((kind == TaskKind.MAP ? maps : reducers)::add);
            if (allTasks
                || task.getState() != RunState.RUN_SUCCEEDED
                || task.getAttemptsCount() > 1) {
              tasks.add(withCounters ? task : withoutCounters(task));
            }
          });
    }
    return new JobDetails(
        job.summary(), job.configurationFile().toString(), job.counters(), maps, reducers, tasks);
  }

  private static TaskReport withoutCounters(TaskReport task) {
    TaskReport.Builder copy = task.toBuilder().clearAttempts();
    task.getAttemptsList()
        .forEach(attempt -> copy.addAttempts(attempt.toBuilder().clearCounters()));
    return copy.build();
  }

  /** All of them, or those that have something to explain. */
  List<AttemptReport> attempts(boolean all) {
    return tasks.stream()
        .flatMap(task -> task.getAttemptsList().stream())
        .filter(attempt -> all || !attempt.getDiagnostics().isEmpty())
        .toList();
  }

  /** What became of the attempts of one kind of task, added up as they go by. */
  static final class AttemptTotals {
    private final Multiset<RunState> states = EnumMultiset.create(RunState.class);
    private final CounterTotals counters = new CounterTotals();
    private final List<Long> successesMs = new ArrayList<>();
    private String slowestSuccess = "";
    private long slowestMs;
    private long startMs;
    private long finishMs;

    private void add(AttemptReport attempt) {
      startMs =
          states.isEmpty() ? attempt.getStartedAtMs() : Math.min(startMs, attempt.getStartedAtMs());
      finishMs = Math.max(finishMs, attempt.getFinishedAtMs());
      states.add(attempt.getState());
      counters.add(attempt.getCounters());
      if (attempt.getState() == RunState.RUN_SUCCEEDED) {
        long elapsedMs = Math.max(0, attempt.getFinishedAtMs() - attempt.getStartedAtMs());
        successesMs.add(elapsedMs);
        if (elapsedMs >= slowestMs) {
          slowestMs = elapsedMs;
          slowestSuccess = TaskAttemptId.from(attempt.getId()).toString();
        }
      }
    }

    TaskSummary summary() {
      return new TaskSummary(
          states.size(),
          states.count(RunState.RUN_SUCCEEDED),
          states.count(RunState.RUN_FAILED),
          states.count(RunState.RUN_KILLED),
          startMs,
          finishMs);
    }

    Counters counters() {
      return CounterTotals.toHadoop(counters.toProto());
    }

    /** Empty if none has succeeded. */
    String timings() {
      List<Long> fastestFirst = successesMs.stream().sorted().toList();
      if (fastestFirst.isEmpty()) {
        return "";
      }
      return "fastest %s, median %s, slowest %s (%s)"
          .formatted(
              DisplayFormats.duration(fastestFirst.get(0)),
              DisplayFormats.duration(fastestFirst.get(fastestFirst.size() / 2)),
              DisplayFormats.duration(slowestMs),
              slowestSuccess);
    }
  }
}
