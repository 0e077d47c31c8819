package io.weft.cli.jobs;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.collect.ImmutableMap;
import io.weft.cli.jobs.JobDetails.TaskSummary;
import io.weft.cli.output.LocalTimes;
import io.weft.common.text.PlainText;
import io.weft.common.web.DisplayFormats;
import io.weft.mr.counters.CounterTotals;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.util.StringUtils;

/** A job's history in the two layouts of {@code mapred job -history}. */
final class HadoopHistory {
  private static final String COUNTER_ROW = "|%-30s|%-30s|%-10s|%-10s|%-10s";

  record HistoryJson(
      String hadoopJob,
      String user,
      String jobName,
      String jobConf,
      long submittedAt,
      long launchedAt,
      long finishedAt,
      String status,
      Map<String, List<CounterRow>> counters,
      Map<String, TaskSummary> taskSummary,
      List<JobJson.Task> tasks) {}

  record CounterRow(
      @JsonIgnore CounterGroup group,
      @JsonIgnore Counter counter,
      String counterName,
      long mapValue,
      long reduceValue,
      long totalValue) {}

  private HadoopHistory() {}

  static String text(JobDetails job, boolean allAttempts) {
    JobSummary summary = job.summary();
    List<String> lines = new ArrayList<>();
    Collections.addAll(
        lines,
        "",
        "Hadoop job: " + JobText.id(summary),
        "=".repeat(37),
        "User: " + summary.getUser(),
        "JobName: " + PlainText.oneLine(summary.getName()),
        "JobConf: " + job.configurationFile(),
        "Submitted At: " + time(summary.getSubmittedAtMs(), 0),
        "Launched At: " + time(summary.getStartedAtMs(), summary.getSubmittedAtMs()),
        "Finished At: " + time(summary.getFinishedAtMs(), summary.getStartedAtMs()),
        "Status: " + JobText.state(summary),
        "Counters: ",
        "",
        COUNTER_ROW.formatted(
                "Group Name", "Counter name", "Map Value", "Reduce Value", "Total Value")
            + "|",
        "-".repeat(87));
    counters(job).forEach(row -> lines.add(line(row)));
    Collections.addAll(
        lines,
        "",
        "Task Summary",
        "=".repeat(28),
        "Kind\tTotal\tSuccessful\tFailed\tKilled\tStartTime\tFinishTime",
        "");
    phases(job).forEach((name, phase) -> lines.add(line(name, phase)));
    lines.add("=".repeat(28));
    for (TaskKind kind : List.of(TaskKind.MAP, TaskKind.REDUCE)) {
      List<AttemptReport> listed =
          job.attempts(allAttempts).stream()
              .filter(attempt -> attempt.getId().getTask().getKind() == kind)
              .toList();
      if (!listed.isEmpty()) {
        Collections.addAll(
            lines,
            "",
            kind.name() + " task list for " + JobText.id(summary),
            "TaskId\t\tStartTime\tFinishTime\tHostName\tError",
            "=".repeat(52));
        listed.forEach(attempt -> lines.add(line(attempt)));
      }
    }
    return String.join("\n", lines);
  }

  static HistoryJson json(JobDetails job, boolean allAttempts) {
    JobSummary summary = job.summary();
    return new HistoryJson(
        JobText.id(summary),
        summary.getUser(),
        summary.getName(),
        job.configurationFile(),
        summary.getSubmittedAtMs(),
        summary.getStartedAtMs(),
        summary.getFinishedAtMs(),
        JobText.state(summary),
        counters(job).stream()
            .collect(
                Collectors.groupingBy(
                    row -> row.group().getName(), LinkedHashMap::new, Collectors.toList())),
        phases(job),
        job.tasks().stream()
            .filter(task -> allAttempts || task.getState() != RunState.RUN_SUCCEEDED)
            .map(JobJson::task)
            .toList());
  }

  /** No job has tasks to set up or clean up, on YARN either. */
  private static Map<String, TaskSummary> phases(JobDetails job) {
    TaskSummary none = new TaskSummary(0, 0, 0, 0, 0, 0);
    return ImmutableMap.of(
        "setup",
        none,
        "map",
        job.maps().summary(),
        "reduce",
        job.reducers().summary(),
        "cleanup",
        none);
  }

  private static List<CounterRow> counters(JobDetails job) {
    Counters maps = job.maps().counters();
    Counters reducers = job.reducers().counters();
    List<CounterRow> rows = new ArrayList<>();
    for (CounterGroup group : CounterTotals.toHadoop(job.counters())) {
      for (Counter counter : group) {
        rows.add(
            new CounterRow(
                group,
                counter,
                counter.getName(),
                maps.findCounter(group.getName(), counter.getName()).getValue(),
                reducers.findCounter(group.getName(), counter.getName()).getValue(),
                counter.getValue()));
      }
    }
    return rows;
  }

  private static String line(CounterRow row) {
    return PlainText.oneLine(
        COUNTER_ROW.formatted(
            row.group().getDisplayName(),
            row.counter().getDisplayName(),
            DisplayFormats.count(row.mapValue()),
            DisplayFormats.count(row.reduceValue()),
            DisplayFormats.count(row.totalValue())));
  }

  private static String line(String name, TaskSummary phase) {
    return "%s\t%s\t%s\t\t%s\t%s\t%s\t%s"
        .formatted(
            StringUtils.camelize(name),
            phase.total(),
            phase.successful(),
            phase.failed(),
            phase.killed(),
            time(phase.startTime(), 0),
            time(phase.finishTime(), phase.startTime()));
  }

  private static String line(AttemptReport attempt) {
    return String.join(
        "\t",
        JobText.id(attempt),
        time(attempt.getStartedAtMs(), 0),
        time(attempt.getFinishedAtMs(), attempt.getStartedAtMs()),
        attempt.getNode().getHost(),
        PlainText.indented(attempt.getDiagnostics().strip()));
  }

  private static String time(long atMs, long sinceMs) {
    if (atMs == 0) {
      return "";
    }
    String taken = sinceMs == 0 ? "" : " (" + StringUtils.formatTimeDiff(atMs, sinceMs) + ")";
    return LocalTimes.as("d-MMM-yyyy HH:mm:ss", atMs) + taken;
  }
}
