package io.weft.mr.client;

import io.grpc.StatusRuntimeException;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.DaemonThreads;
import io.weft.mr.history.JobHistory;
import io.weft.proto.ApplicationReport;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.JobServiceGrpc.JobServiceBlockingStub;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.WatchJobRequest;
import io.weft.sdk.client.Reports;
import io.weft.sdk.client.WaitReasons;
import io.weft.sdk.client.WeftClient;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Follows a job to its end, across its masters. One thread listens to the ResourceManager, which
 * says where the master is and when the job is over, and another to that master.
 */
final class JobFollower {
  private static final ThreadFactory THREADS = DaemonThreads.named("job watch");

  private final WeftClient client;
  private final RemoteJob job;
  private final JobListener listener;

  private ApplicationReport report;
  private JobSummary summary;
  private boolean isSummaryNew = true;
  private @Nullable JobSummary mastersFinalSummary;
  private @Nullable RuntimeException failure;
  private @Nullable Thread masterListener;
  private int failuresTold;
  private int noticesTold;

  private JobFollower(WeftClient client, RemoteJob job, JobSummary first, JobListener listener) {
    this.client = client;
    this.job = job;
    this.listener = listener;
    this.summary = first;
    this.report = ApplicationReport.getDefaultInstance();
  }

  /** Runs {@code afterEnd} before it makes the end known. */
  static JobFollower start(
      WeftClient client, RemoteJob job, JobSummary first, JobListener listener, Runnable afterEnd) {
    JobFollower follower = new JobFollower(client, job, first, listener);
    if (!JobHistory.isFinal(first.getState())) {
      THREADS.newThread(() -> follower.followApplication(afterEnd)).start();
    }
    return follower;
  }

  RemoteJob job() {
    return job;
  }

  synchronized JobSummary current() {
    if (failure != null) {
      throw failure;
    }
    return summary;
  }

  /** Waits, for at most so long, if the summary is the one that the last call returned. */
  synchronized JobSummary awaitChange(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!isSummaryNew && !isOver() && System.nanoTime() < deadline) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    isSummaryNew = false;
    return current();
  }

  synchronized void awaitEnd() throws InterruptedException {
    while (!isOver()) {
      wait();
    }
  }

  private boolean isOver() {
    return failure != null || JobHistory.isFinal(summary.getState());
  }

  private void followApplication(Runnable afterEnd) {
    try (WaitReasons reasons = WaitReasons.watch(client, job.id(), this::onWaitReason)) {
      ApplicationReport last = client.watch(job.id(), this::onReport);
      job.update(last);
      afterEnd.run();
      end(last);
    } catch (RuntimeException e) {
      fail(e);
    } catch (Error e) {
      fail(new IllegalStateException("Cannot follow the job: " + e, e));
    } finally {
      job.close();
    }
  }

  private synchronized void onWaitReason(String reason) {
    if (!isOver()) {
      listener.noticed(reason);
    }
  }

  private synchronized boolean onReport(ApplicationReport latest) {
    if (!latest.getMasterGrowth().equals(report.getMasterGrowth())) {
      listener.noticed(latest.getMasterGrowth());
    }
    if (Reports.isFinal(latest)) {
      return true;
    }
    boolean sameMaster = latest.getMaster().equals(report.getMaster());
    report = latest;
    job.update(latest);
    if (Reports.hasReachableMaster(latest)) {
      // A stream that broke is opened again with the next report, which any progress brings.
      if (!sameMaster || masterListener == null || !masterListener.isAlive()) {
        // Empty if a query on another thread has seen a later report.
        job.masterStub().ifPresent(this::startFollowing);
      }
    } else if (summary.getState() == JobState.JOB_WAITING) {
      publish(ReportedJobs.summary(latest));
    }
    return false;
  }

  private void startFollowing(JobServiceBlockingStub master) {
    masterListener = THREADS.newThread(() -> followMaster(master));
    masterListener.start();
  }

  private void followMaster(JobServiceBlockingStub master) {
    try {
      master.watchJob(WatchJobRequest.getDefaultInstance()).forEachRemaining(this::onSummary);
    } catch (StatusRuntimeException | WeftException e) {
      LoggerFactory.getLogger(JobFollower.class).debug("Lost the job's master", e);
    }
  }

  private synchronized void onSummary(JobSummary latest) {
    if (isOver() || latest.getMasterAttempt() < summary.getMasterAttempt()) {
      return;
    }
    if (JobHistory.isFinal(latest.getState())) {
      // Held back until the ResourceManager has it too, so that every command agrees afterwards.
      mastersFinalSummary = latest;
    } else {
      publish(ReportedJobs.described(latest.toBuilder(), report).build());
    }
  }

  private synchronized void end(ApplicationReport last) {
    last.getSizeAdviceList().forEach(listener::advised);
    publish(
        mastersFinalSummary == null
            ? job.summary()
            : ReportedJobs.described(mastersFinalSummary.toBuilder(), last).build());
  }

  private void publish(JobSummary latest) {
    if (latest.equals(summary)) {
      return;
    }
    tellFailures(latest);
    for (; noticesTold < latest.getNoticesCount(); noticesTold++) {
      listener.noticed(latest.getNotices(noticesTold));
    }
    if (JobHistory.isFinal(latest.getState())) {
      listener.ended(latest);
    } else {
      listener.changed(latest);
    }
    summary = latest;
    isSummaryNew = true;
    notifyAll();
  }

  private void tellFailures(JobSummary latest) {
    int failures = latest.getMaps().getFailedAttempts() + latest.getReduces().getFailedAttempts();
    for (AttemptReport attempt : job.completions(failuresTold, failures - failuresTold, true)) {
      failuresTold++;
      listener.attemptFailed(attempt);
    }
  }

  private synchronized void fail(RuntimeException cause) {
    failure = cause;
    notifyAll();
  }
}
