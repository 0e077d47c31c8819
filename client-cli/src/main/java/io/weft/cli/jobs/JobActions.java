package io.weft.cli.jobs;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.weft.cli.applications.ApplicationLayouts;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.logs.LogPrinter;
import io.weft.cli.output.JsonOption;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.YarnNames;
import io.weft.mr.client.ClusterJobs;
import io.weft.mr.client.JobIds;
import io.weft.mr.client.JobListener;
import io.weft.mr.client.MapReduceOnWeft;
import io.weft.mr.client.RemoteJob;
import io.weft.mr.client.ReportedJobs;
import io.weft.mr.counters.CounterName;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.ApplicationReport;
import io.weft.proto.NodeReport;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskKind;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.Reports;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Job;

/** Carries out each form of {@code weft job}, and prints its answer. */
record JobActions(ClusterSession session, JsonOption format, ClusterJobs jobs) {
  private static final Map<String, RunState> ATTEMPT_STATES =
      ImmutableMap.of(
          "PENDING", RunState.RUN_PENDING,
          "RUNNING", RunState.RUN_RUNNING,
          "COMPLETED", RunState.RUN_SUCCEEDED,
          "FAILED", RunState.RUN_FAILED,
          "KILLED", RunState.RUN_KILLED);

  private static final Map<String, TaskKind> KINDS =
      ImmutableMap.of("MAP", TaskKind.MAP, "REDUCE", TaskKind.REDUCE);

  RemoteJob find(String text) throws IOException {
    ApplicationId id =
        text.strip().matches("[\\d_]+") ? session.ids().application(text) : JobIds.parseJob(text);
    return jobs.find(id)
        .orElseThrow(
            () ->
                new YarnStyleFailure(
                    "Could not find job " + HadoopIds.of(id), ClusterJobs.notFound(id)));
  }

  void list(boolean all) {
    List<ApplicationReport> listed =
        jobs.reports().stream().filter(job -> all || !Reports.isFinal(job)).toList();
    format.print(
        () -> JobText.list(listed, session.links()),
        () ->
            new ApplicationLayouts(session)
                .terminalTable()
                .of(listed, "No job matches. '-list all' includes those that have ended."),
        () -> Lists.transform(listed, job -> JobJson.summary(ReportedJobs.summary(job))));
  }

  void status(RemoteJob job) {
    JobSummary summary = job.summary();
    CountersProto counters = job.counters();
    format.print(
        () -> JobText.status(summary, job.configurationFile(), counters, session.links()),
        () -> JobText.sheet(summary) + "\n\n" + JobText.counters(counters),
        () -> JobJson.status(summary, counters));
  }

  void counter(RemoteJob job, String group, String name) {
    OptionalLong counted = findCounter(job.counters(), group, name);
    if (counted.isEmpty()) {
      FailureHandler.say(
          "the job has counted nothing as '%s' in '%s'. -status lists its counters."
              .formatted(name, group));
    }
    long value = counted.orElse(0);
    format.print(() -> value, () -> ImmutableMap.of("group", group, "name", name, "value", value));
  }

  void configuration(RemoteJob job, Optional<Path> file) throws IOException {
    Map<String, String> values = job.configuration();
    if (file.isEmpty()) {
      format.print(() -> JobText.configuration(values), () -> values);
      return;
    }
    Configuration saved = new Configuration(false);
    values.forEach(saved::set);
    try (OutputStream out = Files.newOutputStream(file.get())) {
      saved.writeXml(out);
    }
  }

  void events(RemoteJob job, int from, int count) {
    List<AttemptReport> ended = job.completions(from, count, false);
    format.announce("Task completion events for " + HadoopIds.of(job.id()));
    format.announce("Number of events (from " + from + ") are: " + ended.size());
    format.print(
        () ->
            lines(
                ended,
                attempt ->
                    "%s %s %s"
                        .formatted(
                            JobText.state(attempt.getState()),
                            TaskAttemptId.from(attempt.getId()),
                            YarnNames.orNotAvailable(
                                session.links().logs(ContainerId.from(attempt.getContainer()))))),
        () -> JobText.grid(ended),
        () -> Lists.transform(ended, JobJson::attempt));
  }

  void attemptIds(RemoteJob job, String type, String state) {
    Collection<RunState> states =
        YarnStyleFailure.chooseStates(
                "-list-attempt-ids",
                List.of(state),
                ATTEMPT_STATES,
                "Error: Invalid task-state: " + state)
            .values();
    List<String> ids = new ArrayList<>();
    for (TaskKind kind :
        YarnStyleFailure.chooseStates(
                "-list-attempt-ids", List.of(type), KINDS, "Error: Invalid task-type: " + type)
            .values()) {
      job.forEachTask(
          kind,
          task ->
              task.getAttemptsList().stream()
                  .filter(attempt -> states.contains(attempt.getState()))
                  .forEach(attempt -> ids.add(JobText.id(attempt))));
    }
    format.print(() -> String.join("\n", ids), () -> ids);
  }

  void logs(RemoteJob job, Optional<TaskAttemptId> attempt) {
    ContainerId container =
        ContainerId.from(
            attempt
                .map(id -> job.attempt(id).getContainer())
                .orElseGet(() -> session.client().report(job.id()).getMasterContainer()));
    try (ApplicationLogs logs = session.client().logs(job.id())) {
      List<ApplicationLogs.Entry> entries =
          logs.list().entries().stream()
              .filter(entry -> entry.name().container().equals(container))
              .toList();
      if (entries.isEmpty()) {
        throw WeftException.invalidRequest(
            "It has no logs. It has not run, or they are no longer kept.");
      }
      new LogPrinter(logs, Long.MAX_VALUE, true).show(entries);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void trackers(List<NodeReport> nodes) {
    List<String> names =
        nodes.stream().map(node -> "tracker_" + NodeId.from(node.getAddress().getId())).toList();
    format.print(() -> String.join("\n", names), () -> names);
  }

  private static <T> String lines(List<T> items, Function<T, String> line) {
    return items.stream().map(line).collect(Collectors.joining("\n"));
  }

  void submit(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw WeftException.invalidRequest("There is no file " + file + ".");
    }
    MapReduceOnWeft.install(session::access, new JobListener() {});
    Job job = Job.getInstance(new JobConf(file.toAbsolutePath().toString()));
    try {
      job.submit();
    } catch (ClassNotFoundException | InterruptedException e) {
      throw WeftException.invalidRequest("The job in " + file + " cannot be submitted: " + e);
    }
    String id = job.getJobID().toString();
    format.print(() -> "Created job " + id, () -> Map.of("id", id));
  }

  void setPriority(RemoteJob job, int priority) {
    ApplicationReport report = session.client().setPriority(job.id(), priority);
    format.print(
        () -> "Changed job priority.", () -> JobJson.summary(ReportedJobs.summary(report)));
  }

  /** Unlike {@code weft application -kill}, Hadoop's command fails for a job that has ended. */
  void kill(RemoteJob job) {
    JobSummary before = job.summary();
    boolean wasLive = !JobHistory.isFinal(before.getState());
    JobSummary end = wasLive ? job.kill() : before;
    String id = JobText.id(end);
    if (!wasLive || end.getState() != JobState.JOB_KILLED) {
      String answer =
          switch (end.getState()) {
            case JOB_KILLED -> "The job " + id + " has already been killed.";
            case JOB_SUCCEEDED -> "Could not kill the job " + id + ", as it has already succeeded.";
            default -> "Could not mark the job " + id + " as killed, as it has already failed.";
          };
      throw new YarnStyleFailure(
          answer,
          WeftException.invalidRequest(id + " has already ended: " + JobText.state(end) + "."));
    }
    format.print(() -> "Killed job " + id, () -> JobJson.summary(end));
  }

  void endAttempt(RemoteJob job, TaskAttemptId attempt, boolean fail) {
    if (!job.killAttempt(attempt, fail)) {
      throw new YarnStyleFailure(
          "Could not " + (fail ? "fail" : "kill") + " task " + attempt,
          WeftException.invalidRequest(
              attempt + " is not running. 'weft job -history all' lists the job's attempts."));
    }
    format.print(
        () -> "Killed task " + attempt + (fail ? " by failing it" : ""),
        () -> ImmutableMap.of("id", attempt.toString(), "state", fail ? "FAILED" : "KILLED"));
  }

  /** By the names in a job's code, or by those that are printed. */
  private static OptionalLong findCounter(
      CountersProto counters, String groupName, String counterName) {
    CounterName wanted = CounterName.current(groupName, counterName);
    for (CounterGroup group : CounterTotals.toHadoop(counters)) {
      for (Counter counter : group) {
        if (isNamed(wanted.group(), group.getName(), group.getDisplayName())
            && isNamed(wanted.name(), counter.getName(), counter.getDisplayName())) {
          return OptionalLong.of(counter.getValue());
        }
      }
    }
    return OptionalLong.empty();
  }

  private static boolean isNamed(String wanted, String name, String displayName) {
    return wanted.equals(name) || wanted.equals(displayName);
  }
}
