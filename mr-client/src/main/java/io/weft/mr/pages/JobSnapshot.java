package io.weft.mr.pages;

import io.weft.mr.history.JobHistory;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.RunState;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A job as it was at one moment. */
public record JobSnapshot(
    JobSummary summary, CountersProto counters, List<AttemptRow> runs, List<Finding> findings) {

  static JobSnapshot of(JobHistory history, long nowMs) {
    JobSummary summary = history.summary();
    List<AttemptRow> runs =
        history.attempts().map(attempt -> AttemptRow.of(attempt, nowMs)).toList();
    JobAnalyzer.JobSize size =
        new JobAnalyzer.JobSize(
            summary.getMaps().getTotal(),
            summary.getReduces().getTotal(),
            history.shuffledRecords());
    return new JobSnapshot(summary, history.counters(), runs, JobAnalyzer.in(runs, size));
  }

  /** With a running master's own totals, since its journal can lag behind. */
  JobSnapshot updated(JobSummary latest, CountersProto latestCounters) {
    return new JobSnapshot(latest, latestCounters, runs, findings);
  }

  /** Advice from several runs replaces what this one alone suggests. */
  JobSnapshot advised(List<String> sizeAdvice) {
    Stream<Finding> kept =
        findings.stream()
            .filter(
                finding ->
                    sizeAdvice.isEmpty() || !finding.title().endsWith(JobAnalyzer.OVERSIZED));
    Stream<Finding> added =
        sizeAdvice.stream().map(advice -> new Finding("From its earlier runs", advice, ""));
    return new JobSnapshot(summary, counters, runs, Stream.concat(kept, added).toList());
  }

  /** The master's notices, less what a finding says better. */
  public List<String> notices() {
    boolean foundSkew =
        findings.stream()
            .anyMatch(finding -> finding.title().endsWith("reducers' " + JobAnalyzer.SKEWED));
    return summary.getNoticesList().stream()
        .filter(notice -> !(foundSkew && notice.startsWith(JobHistory.SKEW_NOTICE)))
        .toList();
  }

  List<AttemptRow> failures() {
    return runs.stream()
        .filter(run -> run.state() == RunState.RUN_FAILED)
        .sorted(Comparator.comparingLong(AttemptRow::startMs))
        .toList();
  }
}
