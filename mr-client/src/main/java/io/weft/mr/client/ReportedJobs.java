package io.weft.mr.client;

import io.weft.proto.ApplicationReport;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord;

/** What the ResourceManager's report alone tells of a job. */
public final class ReportedJobs {
  private ReportedJobs() {}

  public static JobSummary summary(ApplicationReport report) {
    return described(JobSummary.newBuilder(), report)
        .setState(state(report))
        .setDiagnostics(report.getDiagnostics())
        .setStartedAtMs(report.getLaunchedAtMs())
        .setFinishedAtMs(report.getFinishedAtMs())
        .build();
  }

  /** Adds what the ResourceManager knows best, and knows even of a job that never started. */
  static JobSummary.Builder described(JobSummary.Builder job, ApplicationReport report) {
    return job.setApplication(report.getId())
        .setName(report.getName())
        .setUser(report.getUser())
        .setQueue(report.getQueue())
        .setPriority(report.getPriority())
        .setTrackingUrl(report.getTrackingUrl())
        .setSubmittedAtMs(report.getSubmittedAtMs());
  }

  /** From a final report, the record that the job's master did not live to write. */
  public static JournalRecord end(ApplicationReport report) {
    return JournalRecord.newBuilder()
        .setAtMs(report.getFinishedAtMs())
        .setJobEnded(
            JournalRecord.JobEnded.newBuilder()
                .setState(state(report))
                .setDiagnostics(report.getDiagnostics()))
        .build();
  }

  private static JobState state(ApplicationReport report) {
    return switch (report.getState()) {
      case RUNNING -> JobState.JOB_RUNNING;
      case FINISHED, FAILED, KILLED ->
          switch (report.getFinalStatus()) {
            case FINAL_SUCCEEDED -> JobState.JOB_SUCCEEDED;
            case FINAL_KILLED -> JobState.JOB_KILLED;
            default -> JobState.JOB_FAILED;
          };
      default -> JobState.JOB_WAITING;
    };
  }
}
