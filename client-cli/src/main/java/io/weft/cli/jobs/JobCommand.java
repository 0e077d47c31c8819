package io.weft.cli.jobs;

import io.weft.cli.frame.Failures;
import io.weft.cli.local.Clusters;
import io.weft.cli.output.Format;
import io.weft.cli.output.Json;
import io.weft.common.errors.WeftException;
import io.weft.mr.client.ClusterConnection;
import io.weft.mr.client.JobIds;
import io.weft.mr.client.Jobs;
import io.weft.mr.client.MapReduceOnWeft;
import io.weft.mr.client.RemoteJob;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.TaskReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "job", description = "List, inspect and kill MapReduce jobs, running or finished.")
public final class JobCommand implements Callable<Integer> {
  private static final class Action {
    @Option(
        names = {"-list", "--list"},
        arity = "0..1",
        paramLabel = "all",
        description = "List those that have not ended, or all.")
    @Nullable String list;

    @Option(
        names = {"-status", "--status"},
        paramLabel = "JOB",
        description = "Print its state, progress and counters.")
    @Nullable String status;

    @Option(
        names = {"-counter", "--counter"},
        arity = "3",
        paramLabel = "JOB GROUP NAME",
        hideParamSyntax = true,
        description = "Print one counter.")
    List<String> counter = new ArrayList<>();

    @Option(
        names = {"-history", "--history"},
        arity = "1..2",
        paramLabel = "[all] JOB",
        hideParamSyntax = true,
        description = "Print its timings, counters and failed attempts, or all attempts.")
    List<String> history = new ArrayList<>();

    @Option(
        names = {"-config", "--config"},
        paramLabel = "JOB",
        description = "Print the configuration that it was submitted with.")
    @Nullable String config;

    @Option(
        names = {"-kill", "--kill"},
        paramLabel = "JOB",
        description = "Kill it, and discard its partial output.")
    @Nullable String kill;

    @Option(
        names = {"-kill-task", "--kill-task"},
        paramLabel = "ATTEMPT",
        description = "End an attempt. Its task runs again.")
    @Nullable String killTask;

    @Option(
        names = {"-fail-task", "--fail-task"},
        paramLabel = "ATTEMPT",
        description = "The same, but it counts against the task's allowed attempts.")
    @Nullable String failTask;
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Mixin private Format format = new Format();

  @Override
  public Integer call() throws IOException {
    MapReduceOnWeft.useFastLocalFiles();
    NamedCounters.liftLimits();
    try (ClusterConnection cluster = ClusterConnection.open(Clusters.existing())) {
      Jobs jobs = new Jobs(cluster, new Configuration());
      if (action.list != null) {
        list(jobs, !action.list.isEmpty() && requireAll("-list", action.list));
      } else if (action.status != null) {
        status(find(jobs, action.status));
      } else if (!action.counter.isEmpty()) {
        counter(find(jobs, action.counter.get(0)), action.counter.get(1), action.counter.get(2));
      } else if (!action.history.isEmpty()) {
        boolean all = action.history.size() == 2 && requireAll("-history", action.history.get(0));
        history(find(jobs, action.history.get(all ? 1 : 0)), all);
      } else if (action.config != null) {
        config(find(jobs, action.config));
      } else if (action.kill != null) {
        kill(find(jobs, action.kill));
      } else if (action.killTask != null) {
        endAttempt(jobs, JobIds.parseAttempt(action.killTask), false);
      } else if (action.failTask != null) {
        endAttempt(jobs, JobIds.parseAttempt(action.failTask), true);
      }
    }
    return 0;
  }

  private void list(Jobs jobs, boolean all) {
    List<JobSummary> listed =
        jobs.list().stream().filter(job -> all || !JobHistory.isFinal(job.getState())).toList();
    format.print(() -> JobText.list(listed), () -> Json.array(listed, JobJson::summary));
  }

  private void status(RemoteJob job) {
    JobSummary summary = job.summary();
    CountersProto counters = job.counters();
    format.print(
        () -> JobText.status(summary, job.configurationFile(), counters),
        () -> JobJson.status(summary, counters));
  }

  private void counter(RemoteJob job, String group, String name) {
    OptionalLong counted = NamedCounters.value(job.counters(), group, name);
    if (counted.isEmpty()) {
      Failures.say(
          "the job has counted nothing as '"
              + name
              + "' in '"
              + group
              + "'. -status lists its counters.");
    }
    long value = counted.orElse(0);
    format.print(
        () -> value, () -> Json.object().put("group", group).put("name", name).put("value", value));
  }

  private void history(RemoteJob job, boolean allAttempts) {
    JobSummary summary = job.summary();
    CountersProto counters = job.counters();
    List<TaskReport> tasks = new ArrayList<>(job.tasks(TaskKind.MAP));
    tasks.addAll(job.tasks(TaskKind.REDUCE));
    format.print(
        () -> HistoryText.of(summary, counters, tasks, allAttempts),
        () -> JobJson.status(summary, counters).set("tasks", Json.array(tasks, JobJson::task)));
  }

  private void config(RemoteJob job) {
    Map<String, String> values = job.configuration();
    format.print(() -> JobText.configuration(values), () -> JobJson.configuration(values));
  }

  private void kill(RemoteJob job) {
    JobSummary end = job.kill();
    format.print(
        () ->
            end.getState() == JobState.JOB_KILLED
                ? "Killed job " + JobText.id(end)
                : "Job " + JobText.id(end) + " has already finished",
        () -> JobJson.summary(end));
  }

  private void endAttempt(Jobs jobs, TaskAttemptId attempt, boolean fail) throws IOException {
    if (!jobs.require(attempt.task().application()).killAttempt(attempt, fail)) {
      throw WeftException.invalidRequest(
          attempt + " is not running. 'weft job -history all' lists the job's attempts.");
    }
    format.print(
        () -> "Killed task " + attempt + (fail ? " by failing it" : ""),
        () -> Json.object().put("id", attempt.toString()).put("state", fail ? "FAILED" : "KILLED"));
  }

  private static RemoteJob find(Jobs jobs, String id) throws IOException {
    return jobs.require(JobIds.parseJob(id));
  }

  private static boolean requireAll(String option, String word) {
    if (!word.equalsIgnoreCase("all")) {
      throw WeftException.invalidRequest(option + " takes 'all' there, not '" + word + "'.");
    }
    return true;
  }
}
