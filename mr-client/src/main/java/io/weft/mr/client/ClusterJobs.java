package io.weft.mr.client;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.DaemonThreads;
import io.weft.mr.client.submission.JobSubmission;
import io.weft.mr.history.HistoryRetention;
import io.weft.mr.history.JobFolder;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.HadoopIds;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.Submission;
import io.weft.proto.mr.JobSummary;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.slf4j.LoggerFactory;

/**
 * The MapReduce jobs of one cluster.
 *
 * @param configuration for reaching the cluster's file system
 */
public record ClusterJobs(ClusterConnection cluster, Configuration configuration) {
  /** Those that the ResourceManager remembers, without their tasks' totals. */
  public List<JobSummary> list() {
    return reports().stream().map(ReportedJobs::summary).toList();
  }

  /** The same jobs, as applications. */
  public List<ApplicationReport> reports() {
    ListApplicationsRequest filter =
        ListApplicationsRequest.newBuilder().addTypes(JobSubmission.APPLICATION_TYPE).build();
    return cluster.client().applications(filter);
  }

  /** Looks in the caller's own history for a job that the ResourceManager has forgotten. */
  public Optional<RemoteJob> find(ApplicationId id) throws IOException {
    try {
      ApplicationReport report = cluster.client().report(id);
      return report.getType().equals(JobSubmission.APPLICATION_TYPE)
          ? Optional.of(new RemoteJob(cluster, folder(report.getUser(), id), report))
          : Optional.empty();
    } catch (WeftException e) {
      if (e.code() != ErrorCode.APPLICATION_NOT_FOUND) {
        throw e;
      }
      JobFolder folder = folder(cluster.user(), id);
      return folder.files().exists(folder.path())
          ? Optional.of(new RemoteJob(cluster, folder, null))
          : Optional.empty();
    }
  }

  public RemoteJob require(ApplicationId id) throws IOException {
    return find(id).orElseThrow(() -> notFound(id));
  }

  public static WeftException notFound(ApplicationId id) {
    return new WeftException(
        ErrorCode.APPLICATION_NOT_FOUND,
        "There is no job " + HadoopIds.of(id) + ". 'weft job -list all' shows those there are.");
  }

  JobFollower submit(ApplicationId id, JobSubmission staged, JobListener listener)
      throws IOException {
    Submission submission = staged.toProto(id, cluster.report());
    JobFolder folder = folder(cluster.user(), id);
    Optional<Configuration> redacted = staged.redactedJob();
    if (redacted.isPresent()) {
      folder.create(redacted.get());
    } else {
      folder.create(JobSubmissionFiles.getJobConfPath(staged.stagingFolder()));
    }
    ApplicationReport report;
    try {
      report = cluster.client().submit(submission);
    } catch (WeftException refusal) {
      folder.files().delete(folder.path(), true);
      throw refusal;
    }
    RemoteJob job = new RemoteJob(cluster, folder, report);
    JobSummary first = ReportedJobs.summary(report);
    listener.submitted(first);
    DaemonThreads.named("history sweep").newThread(this::sweepHistory).start();
    return JobFollower.start(
        cluster.client(), job, first, listener, () -> removeStaging(staged.stagingFolder()));
  }

  JobFolder folder(String user, ApplicationId id) throws IOException {
    return JobFolder.of(cluster.directory(), user, id, configuration);
  }

  private void sweepHistory() {
    try {
      new HistoryRetention(cluster.directory(), cluster.user(), configuration)
          .sweepIfDue(System.currentTimeMillis(), this::unfinishedJobs);
    } catch (IOException | WeftException | FSError e) {
      LoggerFactory.getLogger(ClusterJobs.class)
          .warn("Cannot remove old job history: {}", e.getMessage());
    }
  }

  private Set<String> unfinishedJobs() {
    return list().stream()
        .filter(job -> !JobHistory.isFinal(job.getState()))
        .map(job -> HadoopIds.of(ApplicationId.from(job.getApplication())).toString())
        .collect(Collectors.toSet());
  }

  /** A master does this itself, unless it was killed or never started. */
  private void removeStaging(Path folder) {
    try {
      folder.getFileSystem(configuration).delete(folder, true);
    } catch (IOException e) {
      LoggerFactory.getLogger(ClusterJobs.class).warn("Cannot remove {}: {}", folder, e.toString());
    }
  }
}
