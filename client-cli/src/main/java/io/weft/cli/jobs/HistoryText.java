package io.weft.cli.jobs;

import io.weft.cli.output.Details;
import io.weft.cli.output.Table;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.logging.PlainText;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.TaskReport;
import io.weft.proto.mr.TaskTotals;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** What became of a job's tasks, for a person to read. */
final class HistoryText {
  private HistoryText() {}

  static String of(
      JobSummary job, CountersProto counters, List<TaskReport> tasks, boolean allAttempts) {
    List<AttemptReport> attempts =
        tasks.stream().flatMap(task -> task.getAttemptsList().stream()).toList();
    List<AttemptReport> listed =
        attempts.stream()
            .filter(attempt -> allAttempts || !attempt.getDiagnostics().isEmpty())
            .toList();
    List<String> sections = new ArrayList<>();
    sections.add(overview(job, attempts).toString());
    sections.add(JobText.counters(counters));
    if (!listed.isEmpty()) {
      sections.add(table(listed));
    }
    for (AttemptReport attempt : listed) {
      if (!attempt.getDiagnostics().isEmpty()) {
        sections.add(id(attempt) + ": " + PlainText.indented(attempt.getDiagnostics().strip()));
      }
    }
    return String.join("\n\n", sections);
  }

  private static Details overview(JobSummary job, List<AttemptReport> attempts) {
    Details details =
        new Details("Job " + JobText.id(job))
            .add("Name", job.getName())
            .add("User", job.getUser())
            .add("Queue", job.getQueue())
            .add("State", JobText.state(job))
            .add("Submitted", time(job.getSubmittedAtMs()))
            .add("Started", time(job.getStartedAtMs()))
            .add("Finished", time(job.getFinishedAtMs()))
            .add("ApplicationMaster attempts", job.getMasterAttempt())
            .add("Maps", totals(job.getMaps()))
            .add("Map times", timings(attempts, TaskKind.MAP))
            .add("Reducers", totals(job.getReduces()))
            .add("Reducer times", timings(attempts, TaskKind.REDUCE))
            .add("Diagnostics", job.getDiagnostics());
    job.getNoticesList().forEach(notice -> details.add("Notice", notice));
    return details;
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

  private static String timings(List<AttemptReport> attempts, TaskKind kind) {
    List<AttemptReport> fastestFirst =
        attempts.stream()
            .filter(attempt -> attempt.getId().getTask().getKind() == kind)
            .filter(attempt -> attempt.getState() == RunState.RUN_SUCCEEDED)
            .sorted(Comparator.comparingLong(JobJson::elapsedMs))
            .toList();
    if (fastestFirst.isEmpty()) {
      return "N/A";
    }
    AttemptReport slowest = fastestFirst.get(fastestFirst.size() - 1);
    return "fastest %s, median %s, slowest %s (%s)"
        .formatted(
            elapsed(fastestFirst.get(0)),
            elapsed(fastestFirst.get(fastestFirst.size() / 2)),
            elapsed(slowest),
            id(slowest));
  }

  private static String table(List<AttemptReport> attempts) {
    return new Table<AttemptReport>()
        .column("Attempt", 40, HistoryText::id)
        .column("State", 10, attempt -> JobJson.name(attempt.getState()))
        .column("Started", 24, attempt -> time(attempt.getStartedAtMs()))
        .column("Elapsed", 10, HistoryText::elapsed)
        .column("Node", 21, attempt -> NodeId.from(attempt.getNode()))
        .column("Container", 42, attempt -> ContainerId.from(attempt.getContainer()))
        .of(attempts);
  }

  private static TaskAttemptId id(AttemptReport attempt) {
    return TaskAttemptId.from(attempt.getId());
  }

  private static String elapsed(AttemptReport attempt) {
    return attempt.getFinishedAtMs() == 0
        ? "N/A"
        : String.format(Locale.ROOT, "%.2f s", JobJson.elapsedMs(attempt) / 1000.0);
  }

  private static String time(long atMs) {
    return atMs == 0 ? "N/A" : Instant.ofEpochMilli(atMs).toString();
  }
}
