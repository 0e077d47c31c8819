package io.weft.mr.client;

import com.google.common.collect.Iterators;
import io.grpc.Context;
import io.grpc.StatusRuntimeException;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.rpc.RpcErrors;
import io.weft.mr.history.JobFolder;
import io.weft.mr.history.JobHistory;
import io.weft.mr.history.JobTotals;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CompletionPage;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.GetCountersRequest;
import io.weft.proto.mr.JobServiceGrpc;
import io.weft.proto.mr.JobServiceGrpc.JobServiceBlockingStub;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.KillAttemptRequest;
import io.weft.proto.mr.KillJobRequest;
import io.weft.proto.mr.ListCompletionsRequest;
import io.weft.proto.mr.ListTasksRequest;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.TaskPage;
import io.weft.proto.mr.TaskReport;
import io.weft.proto.mr.WatchJobRequest;
import io.weft.sdk.client.MasterChannel;
import io.weft.sdk.client.Reports;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * One job, running or finished. Each question goes to the job's master if that answers, and else to
 * its journal, whose missing end the ResourceManager supplies. Calls block.
 */
public final class RemoteJob implements AutoCloseable {
  private static final Duration MASTER_PATIENCE = Duration.ofSeconds(10);

  private static final JournalRecord UNKNOWN_END =
      JournalRecord.newBuilder()
          .setJobEnded(
              JournalRecord.JobEnded.newBuilder()
                  .setState(JobState.JOB_FAILED)
                  .setDiagnostics(
                      "The job's journal has no end, and the ResourceManager has forgotten it."))
          .build();

  private static final JournalRecord HISTORY_GONE =
      JournalRecord.newBuilder()
          .setNotice("The job's history has been removed, so its tasks and counters are unknown.")
          .build();

  private final ClusterConnection cluster;
  private final JobFolder folder;

  /** Null if the ResourceManager has forgotten the job. */
  private @Nullable ApplicationReport report;

  private @Nullable MasterChannel master;
  private @Nullable JobHistory finalHistory;
  private @Nullable JobTotals finalTotals;

  RemoteJob(ClusterConnection cluster, JobFolder folder, @Nullable ApplicationReport report) {
    this.cluster = cluster;
    this.folder = folder;
    this.report = report;
  }

  public ApplicationId id() {
    return folder.application();
  }

  public Path configurationFile() {
    return folder.configurationFile();
  }

  /** What the job was submitted with, sorted by key. */
  public Map<String, String> configuration() {
    try {
      return folder.readConfiguration();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  public synchronized JobSummary summary() {
    JobSummary.Builder summary =
        askMaster(RemoteJob::firstSummary).orElseGet(() -> totals().summary()).toBuilder();
    if (report == null) {
      return summary.build();
    }
    if (summary.getState() == JobState.JOB_WAITING) {
      return ReportedJobs.summary(report);
    }
    return ReportedJobs.described(summary, report).build();
  }

  public synchronized CountersProto counters() {
    return askMaster(stub -> stub.getCounters(GetCountersRequest.getDefaultInstance()))
        .orElseGet(() -> totals().counters());
  }

  public List<TaskReport> tasks(TaskKind kind) {
    List<TaskReport> tasks = new ArrayList<>();
    forEachTask(kind, tasks::add);
    return tasks;
  }

  /** In order. A report takes kilobytes, so a large job's should not all be kept. */
  public void forEachTask(TaskKind kind, Consumer<TaskReport> reader) {
    int from = 0;
    while (true) {
      ListTasksRequest request =
          ListTasksRequest.newBuilder().setKind(kind).setFromIndex(from).build();
      TaskPage page = ask(stub -> stub.listTasks(request), history -> history.tasks(request));
      if (page.getTasksCount() == 0) {
        return;
      }
      page.getTasksList().forEach(reader);
      from += page.getTasksCount();
    }
  }

  /** The attempts that have ended, in that order. */
  public List<AttemptReport> completions(int from, int limit, boolean failedOnly) {
    List<AttemptReport> attempts = new ArrayList<>();
    while (attempts.size() < limit) {
      ListCompletionsRequest request =
          ListCompletionsRequest.newBuilder()
              .setFrom(from + attempts.size())
              .setLimit(limit - attempts.size())
              .setFailedOnly(failedOnly)
              .build();
      CompletionPage page =
          ask(stub -> stub.listCompletions(request), history -> history.completions(request));
      if (!attempts.addAll(page.getAttemptsList())) {
        break;
      }
    }
    return attempts;
  }

  public AttemptReport attempt(TaskAttemptId id) {
    return ask(
        stub -> stub.getAttempt(id.toProto()),
        history ->
            history
                .attempt(id.toProto())
                .orElseThrow(
                    () -> WeftException.invalidRequest("There is no attempt " + id + ".")));
  }

  /**
   * Ends an attempt, so that its task runs again.
   *
   * @param fail whether it counts against the task's allowed attempts
   * @return false if there was no such attempt to end
   */
  public boolean killAttempt(TaskAttemptId id, boolean fail) {
    KillAttemptRequest request =
        KillAttemptRequest.newBuilder().setAttempt(id.toProto()).setFail(fail).build();
    return askMaster(stub -> stub.killAttempt(request).getEnded()).orElse(false);
  }

  /**
   * Asks the job's master first, because only that can discard the job's partial output.
   *
   * @return how the job ended, which may have been before
   */
  public JobSummary kill() {
    String reason = "Killed by " + cluster.user() + ".";
    KillJobRequest request = KillJobRequest.newBuilder().setDiagnostics(reason).build();
    boolean endedByMaster =
        askMaster(
                stub -> {
                  var unused = stub.killJob(request);
                  return Iterators.getLast(stub.watchJob(WatchJobRequest.getDefaultInstance()));
                })
            .isPresent();
    if (!hasEnded()) {
      update(endedByMaster ? cluster.client().awaitEnd(id()) : cluster.client().kill(id(), reason));
    }
    return summary();
  }

  @Override
  public synchronized void close() {
    if (master != null) {
      master.close();
      master = null;
    }
  }

  synchronized void update(ApplicationReport latest) {
    if (!hasEnded()) {
      report = latest;
    }
    if (master != null
        && !(Reports.hasReachableMaster(latest)
            && master.attempt().equals(AttemptId.from(latest.getAttempt())))) {
      close();
    }
  }

  /** For the master that the latest report names, if any. */
  synchronized Optional<JobServiceBlockingStub> masterStub() {
    if (report == null || !Reports.hasReachableMaster(report)) {
      return Optional.empty();
    }
    if (master == null) {
      master = MasterChannel.to(report);
    }
    return Optional.of(JobServiceGrpc.newBlockingStub(master.channel()));
  }

  private synchronized boolean hasEnded() {
    return report == null || Reports.isFinal(report);
  }

  private synchronized <T> T ask(
      Function<JobServiceBlockingStub, T> live, Function<JobHistory, T> recorded) {
    return askMaster(live).orElseGet(() -> recorded.apply(history()));
  }

  /** Leaves the report fresh if there is no answer. */
  private <T> Optional<T> askMaster(Function<JobServiceBlockingStub, T> question) {
    if (!hasEnded() && masterStub().isEmpty()) {
      update(cluster.client().report(id()));
    }
    try {
      return masterStub()
          .map(stub -> stub.withDeadlineAfter(MASTER_PATIENCE.toMillis(), TimeUnit.MILLISECONDS))
          .map(question);
    } catch (StatusRuntimeException e) {
      WeftException failure = RpcErrors.fromWire(e);
      if (failure.code() == ErrorCode.INVALID_REQUEST
          || failure.code() == ErrorCode.ACCESS_DENIED) {
        throw failure;
      }
      update(cluster.client().report(id()));
      return Optional.empty();
    }
  }

  private synchronized JobHistory history() {
    if (finalHistory != null) {
      return finalHistory;
    }
    try {
      JobHistory history = folder.read();
      closingRecords().forEach(history::apply);
      finalHistory = hasEnded() ? history : null;
      return history;
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private synchronized JobTotals totals() {
    if (finalHistory != null) {
      return new JobTotals(finalHistory.summary(), finalHistory.counters());
    }
    if (finalTotals != null) {
      return finalTotals;
    }
    try {
      JobTotals totals = JobTotals.read(folder, closingRecords());
      finalTotals = hasEnded() ? totals : null;
      return totals;
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** What the journal of a job that has ended may lack. */
  private synchronized List<JournalRecord> closingRecords() throws IOException {
    if (!hasEnded()) {
      return List.of();
    }
    JournalRecord end = report == null ? UNKNOWN_END : ReportedJobs.end(report);
    return folder.files().exists(folder.path()) ? List.of(end) : List.of(HISTORY_GONE, end);
  }

  private WeftException unreadable(IOException e) {
    return new WeftException(
        ErrorCode.UNAVAILABLE,
        "Cannot read the history of %s in %s: %s"
            .formatted(HadoopIds.of(id()), folder.path(), e.getMessage()),
        e);
  }

  private static JobSummary firstSummary(JobServiceBlockingStub stub) {
    try (Context.CancellableContext call = Context.current().withCancellation()) {
      Context outer = call.attach();
      try {
        return stub.watchJob(WatchJobRequest.getDefaultInstance()).next();
      } finally {
        call.detach(outer);
      }
    }
  }
}
