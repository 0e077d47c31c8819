package io.weft.cli.jobs;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableMap;
import io.weft.cli.applications.ApplicationLayouts;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.logs.LogPrinter;
import io.weft.cli.output.Json;
import io.weft.cli.output.JsonOption;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.YarnNames;
import io.weft.mr.client.ClusterJobs;
import io.weft.mr.client.RemoteJob;
import io.weft.mr.client.ReportedJobs;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.ApplicationReport;
import io.weft.proto.NodeReport;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CountersProto;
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

/** The forms of {@code weft job} that change nothing. */
record JobQueries(ClusterSession session, JsonOption format) {
  private static final Map<String, RunState> ATTEMPT_STATES =
      ImmutableMap.of(
          "PENDING", RunState.RUN_PENDING,
          "RUNNING", RunState.RUN_RUNNING,
          "COMPLETED", RunState.RUN_SUCCEEDED,
          "FAILED", RunState.RUN_FAILED,
          "KILLED", RunState.RUN_KILLED);

  private static final Map<String, TaskKind> KINDS =
      ImmutableMap.of("MAP", TaskKind.MAP, "REDUCE", TaskKind.REDUCE);

  void list(ClusterJobs jobs, boolean all) {
    List<ApplicationReport> listed =
        jobs.reports().stream().filter(job -> all || !Reports.isFinal(job)).toList();
    format.print(
        () -> JobText.list(listed, session.links()),
        () ->
            new ApplicationLayouts(session)
                .terminalTable()
                .of(listed, "No job matches. '-list all' includes those that have ended."),
        () -> Json.array(listed, job -> JobJson.summary(ReportedJobs.summary(job))));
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
    OptionalLong counted = NamedCounters.value(job.counters(), group, name);
    if (counted.isEmpty()) {
      FailureHandler.say(
          "the job has counted nothing as '%s' in '%s'. -status lists its counters."
              .formatted(name, group));
    }
    long value = counted.orElse(0);
    format.print(
        () -> value, () -> Json.object().put("group", group).put("name", name).put("value", value));
  }

  void configuration(RemoteJob job, Optional<Path> file) throws IOException {
    Map<String, String> values = job.configuration();
    if (file.isEmpty()) {
      format.print(() -> JobText.configuration(values), () -> JobJson.configuration(values));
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
                            JobJson.name(attempt.getState()),
                            TaskAttemptId.from(attempt.getId()),
                            YarnNames.orNotAvailable(
                                session.links().logs(ContainerId.from(attempt.getContainer()))))),
        () -> HistoryText.grid(ended),
        () -> Json.array(ended, JobJson::attempt));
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
                  .forEach(attempt -> ids.add(TaskAttemptId.from(attempt.getId()).toString())));
    }
    format.print(() -> String.join("\n", ids), () -> Json.array(ids, TextNode::new));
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
    format.print(() -> String.join("\n", names), () -> Json.array(names, TextNode::new));
  }

  private static <T> String lines(List<T> items, Function<T, String> line) {
    return items.stream().map(line).collect(Collectors.joining("\n"));
  }
}
