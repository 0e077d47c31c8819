package io.weft.cli.jobs;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.collect.Lists;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.mr.client.HadoopReports;
import io.weft.mr.ids.TaskId;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.TaskReport;
import io.weft.proto.mr.TaskTotals;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Jobs, tasks and attempts for {@code --json}. Progress runs from 0 to 100. */
final class JobJson {
  record Summary(
      String id,
      String name,
      String user,
      String queue,
      int priority,
      String state,
      String diagnostics,
      long submitTime,
      long startTime,
      long finishTime) {}

  record Status(
      @JsonUnwrapped Summary summary,
      boolean uberized,
      int masterAttempts,
      Totals maps,
      Totals reduces,
      List<String> notices,
      Map<String, Map<String, Long>> counters) {}

  record History(@JsonUnwrapped Status status, List<Task> tasks) {}

  record Totals(
      int total,
      int running,
      int succeeded,
      int failedAttempts,
      int killedAttempts,
      float progress) {}

  record Task(String id, String type, String state, float progress, List<Attempt> attempts) {}

  record Attempt(
      String id,
      String state,
      float progress,
      boolean speculative,
      String status,
      String diagnostics,
      long startTime,
      long finishTime,
      String node,
      String container,
      Map<String, Map<String, Long>> counters) {}

  private JobJson() {}

  static Summary summary(JobSummary job) {
    return new Summary(
        JobText.id(job),
        job.getName(),
        job.getUser(),
        job.getQueue(),
        job.getPriority(),
        JobText.state(job),
        job.getDiagnostics(),
        job.getSubmittedAtMs(),
        job.getStartedAtMs(),
        job.getFinishedAtMs());
  }

  static Status status(JobSummary job, CountersProto counters) {
    return new Status(
        summary(job),
        job.getRanInMaster(),
        job.getMasterAttempt(),
        totals(job, job.getMaps()),
        totals(job, job.getReduces()),
        job.getNoticesList(),
        counters(counters));
  }

  static Task task(TaskReport task) {
    return new Task(
        TaskId.from(task.getId()).toString(),
        task.getId().getKind().name(),
        JobText.state(task.getState()),
        task.getProgress() * 100,
        Lists.transform(task.getAttemptsList(), JobJson::attempt));
  }

  static Attempt attempt(AttemptReport attempt) {
    return new Attempt(
        JobText.id(attempt),
        JobText.state(attempt.getState()),
        attempt.getProgress() * 100,
        attempt.getSpeculative(),
        attempt.getStatus(),
        attempt.getDiagnostics(),
        attempt.getStartedAtMs(),
        attempt.getFinishedAtMs(),
        NodeId.from(attempt.getNode()).toString(),
        ContainerId.from(attempt.getContainer()).toString(),
        counters(attempt.getCounters()));
  }

  private static Totals totals(JobSummary job, TaskTotals tasks) {
    return new Totals(
        tasks.getTotal(),
        tasks.getRunning(),
        tasks.getSucceeded(),
        tasks.getFailedAttempts(),
        tasks.getKilledAttempts(),
        HadoopReports.progress(job, tasks) * 100);
  }

  private static Map<String, Map<String, Long>> counters(CountersProto counters) {
    Map<String, Map<String, Long>> groups = new LinkedHashMap<>();
    for (CountersProto.Group group : counters.getGroupsList()) {
      Map<String, Long> values = new LinkedHashMap<>();
      group.getCountersList().forEach(counter -> values.put(counter.getName(), counter.getValue()));
      groups.put(group.getName(), values);
    }
    return groups;
  }
}
