package io.weft.cli.jobs;

import io.weft.cli.output.Table;
import io.weft.common.ids.ApplicationId;
import io.weft.common.logging.PlainText;
import io.weft.mr.client.HadoopReports;
import io.weft.mr.client.submission.JobPriorities;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.HadoopIds;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobSummary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;

/** Jobs in the layouts of {@code mapred job}, which scripts read. */
final class JobText {
  private JobText() {}

  static String id(JobSummary job) {
    return HadoopIds.of(ApplicationId.from(job.getApplication())).toString();
  }

  static String state(JobSummary job) {
    return HadoopReports.state(job.getState()).name();
  }

  static String list(List<JobSummary> jobs) {
    return "Total jobs:"
        + jobs.size()
        + "\n"
        + new Table<JobSummary>()
            .column("JobId", 23, JobText::id)
            .column("JobName", 20, JobSummary::getName)
            .column("State", 10, JobText::state)
            .column("StartTime", 14, JobSummary::getSubmittedAtMs)
            .column("UserName", 12, JobSummary::getUser)
            .column("Queue", 12, JobSummary::getQueue)
            .column("Priority", 10, job -> JobPriorities.name(job.getPriority()))
            .of(jobs);
  }

  static String status(JobSummary job, Path configurationFile, CountersProto counters) {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "Job: " + id(job),
                "Job Name: " + job.getName(),
                "Job File: " + configurationFile,
                "Job Tracking URL : " + job.getTrackingUrl(),
                "Uber job : " + job.getRanInMaster(),
                "Number of maps: " + job.getMaps().getTotal(),
                "Number of reduces: " + job.getReduces().getTotal(),
                "map() completion: " + HadoopReports.progress(job, job.getMaps()),
                "reduce() completion: " + HadoopReports.progress(job, job.getReduces()),
                "Job state: " + state(job),
                "reason for failure: " + job.getDiagnostics()));
    job.getNoticesList().forEach(notice -> lines.add("Notice: " + notice));
    return lines.stream().map(PlainText::indented).collect(Collectors.joining("\n", "", "\n"))
        + counters(counters);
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

  static String configuration(Map<String, String> values) {
    return values.entrySet().stream()
        .map(entry -> PlainText.oneLine(entry.getKey() + "=" + entry.getValue()))
        .collect(Collectors.joining("\n"));
  }
}
