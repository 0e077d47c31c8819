package io.weft.cli.jobs;

import com.google.common.base.Ascii;
import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalDetails;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.output.YarnTable;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.WebLinks;
import io.weft.common.reports.YarnNames;
import io.weft.common.text.PlainText;
import io.weft.mr.client.HadoopReports;
import io.weft.mr.client.ReportedJobs;
import io.weft.mr.client.submission.JobPriorities;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskTotals;
import io.weft.sdk.client.Reports;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;

/** Jobs as text: in the layouts of {@code mapred job} for scripts, and in our own for people. */
final class JobText {
  private JobText() {}

  static String id(JobSummary job) {
    return HadoopIds.of(ApplicationId.from(job.getApplication())).toString();
  }

  static String state(JobSummary job) {
    return HadoopReports.state(job.getState()).name();
  }

  static String id(AttemptReport attempt) {
    return TaskAttemptId.from(attempt.getId()).toString();
  }

  static String state(RunState state) {
    return state.name().replace("RUN_", "");
  }

  static String list(List<ApplicationReport> jobs, WebLinks links) {
    return "Total jobs:"
        + jobs.size()
        + "\n"
        + new YarnTable<ApplicationReport>()
            .column("JobId", 23, job -> HadoopIds.of(ApplicationId.from(job.getId())))
            .column("JobName", 40, job -> Ascii.truncate(job.getName(), 40, ""))
            .column("State", 10, job -> state(ReportedJobs.summary(job)))
            .column("StartTime", 14, ApplicationReport::getSubmittedAtMs)
            .column("UserName", 12, ApplicationReport::getUser)
            .column("Queue", 12, ApplicationReport::getQueue)
            .column("Priority", 10, job -> JobPriorities.name(job.getPriority()))
            .column("UsedContainers", 15, whileLive(ApplicationReport::getRunningContainers))
            .column(
                "RsvdContainers", 15, whileLive(job -> job.getBacklog().getReservedContainers()))
            .column("UsedMem", 8, whileLive(job -> usedMb(job) + "M"))
            .column("RsvdMem", 8, whileLive(job -> reservedMb(job) + "M"))
            .column("NeededMem", 10, whileLive(job -> (usedMb(job) + reservedMb(job)) + "M"))
            .column("AM info", 10, job -> trackingUrl(job.getId(), links))
            .of(jobs);
  }

  static String status(
      JobSummary job, Path configurationFile, CountersProto counters, WebLinks links) {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "",
                "Job: " + id(job),
                "Job File: " + configurationFile,
                "Job Tracking URL : " + trackingUrl(job.getApplication(), links),
                "Uber job : " + job.getRanInMaster(),
                "Number of maps: " + job.getMaps().getTotal(),
                "Number of reduces: " + job.getReduces().getTotal(),
                "map() completion: " + HadoopReports.progress(job, job.getMaps()),
                "reduce() completion: " + HadoopReports.progress(job, job.getReduces()),
                "Job state: " + state(job),
                "retired: false",
                "reason for failure: " + job.getDiagnostics()));
    job.getNoticesList().forEach(notice -> lines.add("Notice: " + notice));
    return lines.stream().map(PlainText::indented).collect(Collectors.joining("\n", "", "\n"))
        + counters(counters);
  }

  static TerminalDetails sheet(JobSummary job) {
    return new TerminalDetails(id(job))
        .add("Name", job.getName())
        .state(state(job))
        .add("User", job.getUser())
        .add("Queue", job.getQueue())
        .add("Submitted", LocalTimes.readable(job.getSubmittedAtMs()))
        .add("Time", LocalTimes.elapsed(job.getSubmittedAtMs(), job.getFinishedAtMs()))
        .add("Master attempts", job.getMasterAttempt())
        .add("Maps", totals(job.getMaps()))
        .add("Reducers", totals(job.getReduces()))
        .add("Diagnostics", job.getDiagnostics())
        .add("Notices", String.join("\n", job.getNoticesList()));
  }

  static String history(JobDetails job, boolean allAttempts) {
    List<AttemptReport> listed = job.attempts(allAttempts);
    List<String> sections = new ArrayList<>();
    sections.add(
        sheet(job.summary())
            .add("Map times", job.maps().timings())
            .add("Reducer times", job.reducers().timings())
            .toString());
    sections.add(counters(job.counters()));
    if (!listed.isEmpty()) {
      sections.add(grid(listed));
    }
    for (AttemptReport attempt : listed) {
      if (!attempt.getDiagnostics().isEmpty()) {
        sections.add(id(attempt) + ": " + PlainText.indented(attempt.getDiagnostics().strip()));
      }
    }
    return String.join("\n\n", sections);
  }

  static String grid(List<AttemptReport> attempts) {
    return new TerminalTable<AttemptReport>()
        .text("ATTEMPT", JobText::id)
        .state("STATE", attempt -> state(attempt.getState()))
        .text("STARTED", attempt -> LocalTimes.readable(attempt.getStartedAtMs()))
        .number(
            "TIME",
            attempt -> LocalTimes.elapsed(attempt.getStartedAtMs(), attempt.getFinishedAtMs()))
        .text("NODE", attempt -> NodeId.from(attempt.getNode()))
        .text("CONTAINER", attempt -> ContainerId.from(attempt.getContainer()))
        .of(attempts, "No attempt has ended.");
  }

  static String counters(CountersProto proto) {
    Counters counters = CounterTotals.toHadoop(proto);
    StringBuilder text = new StringBuilder("Counters: " + counters.countCounters());
    for (CounterGroup group : counters) {
      text.append("\n\t").append(PlainText.oneLine(group.getDisplayName()));
      for (Counter counter : group) {
        text.append("\n\t\t").append(PlainText.oneLine(counter.getDisplayName()));
        text.append('=').append(counter.getValue());
      }
    }
    return text.toString();
  }

  private static String totals(TaskTotals tasks) {
    return "%d of %d succeeded, %d running; %d attempts failed, %d killed"
        .formatted(
            tasks.getSucceeded(),
            tasks.getTotal(),
            tasks.getRunning(),
            tasks.getFailedAttempts(),
            tasks.getKilledAttempts());
  }

  private static Function<ApplicationReport, Object> whileLive(
      Function<ApplicationReport, Object> value) {
    return job -> Reports.isFinal(job) ? "N/A" : value.apply(job);
  }

  private static long usedMb(ApplicationReport job) {
    return job.getAllocated().getMemoryMb();
  }

  private static long reservedMb(ApplicationReport job) {
    return job.getBacklog().getReserved().getMemoryMb();
  }

  private static String trackingUrl(ApplicationIdProto id, WebLinks links) {
    return YarnNames.orNotAvailable(links.tracking(ApplicationId.from(id)));
  }

  static String configuration(Map<String, String> values) {
    return values.entrySet().stream()
        .map(entry -> PlainText.oneLine(entry.getKey() + "=" + entry.getValue()))
        .collect(Collectors.joining("\n"));
  }
}
