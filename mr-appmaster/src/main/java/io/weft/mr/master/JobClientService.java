package io.weft.mr.master;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Rules;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.CallAuthorizer;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcErrors;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.job.Job;
import io.weft.proto.ErrorCode;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CompletionPage;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.GetCountersRequest;
import io.weft.proto.mr.JobServiceGrpc;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.KillAttemptRequest;
import io.weft.proto.mr.KillAttemptResponse;
import io.weft.proto.mr.KillJobRequest;
import io.weft.proto.mr.KillJobResponse;
import io.weft.proto.mr.ListCompletionsRequest;
import io.weft.proto.mr.ListRunningRequest;
import io.weft.proto.mr.ListTasksRequest;
import io.weft.proto.mr.RunningPage;
import io.weft.proto.mr.TaskAttemptIdProto;
import io.weft.proto.mr.TaskPage;
import io.weft.proto.mr.WatchJobRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Answers the job's clients from its history. */
final class JobClientService extends JobServiceGrpc.JobServiceImplBase {
  static final Rules RULES =
      Rules.DENY_ALL
          .reads(
              Rule.USERS,
              "WatchJob",
              "GetCounters",
              "ListTasks",
              "ListCompletions",
              "ListRunning",
              "GetAttempt")
          .changes(Rule.USERS, "KillJob", "KillAttempt");

  /** Changes that come within this time share a summary. */
  private static final Duration SUMMARY_INTERVAL = Duration.ofMillis(200);

  private static final int MAX_WATCHERS = 1_000;

  private final EventLoop loop;
  private final Supplier<Job> job;
  private final List<ServerCallStreamObserver<JobSummary>> watchers = new ArrayList<>();
  private final CallAuthorizer authorizer = new CallAuthorizer(Settings.NONE);
  private boolean isSummaryDue;

  JobClientService(EventLoop loop, Supplier<Job> job) {
    this.loop = loop;
    this.job = job;
  }

  /** For the loop to call whenever the job's history has changed. */
  void historyChanged() {
    if (watchers.isEmpty()) {
      return;
    }
    if (history().hasEnded()) {
      tellWatchers();
    } else if (!isSummaryDue) {
      isSummaryDue = true;
      loop.after(SUMMARY_INTERVAL, this::tellWatchers);
    }
  }

  @Override
  public void watchJob(WatchJobRequest request, StreamObserver<JobSummary> responses) {
    ServerCallStreamObserver<JobSummary> watcher = (ServerCallStreamObserver<JobSummary>) responses;
    watcher.setOnCancelHandler(() -> loop.execute(() -> watchers.remove(watcher)));
    try {
      loop.admit(() -> watch(watcher));
    } catch (WeftException refusal) {
      watcher.onError(RpcErrors.toWire(refusal));
    }
  }

  @Override
  public void getCounters(GetCountersRequest request, StreamObserver<CountersProto> reply) {
    answer(reply, () -> history().counters());
  }

  @Override
  public void listTasks(ListTasksRequest request, StreamObserver<TaskPage> reply) {
    answer(reply, () -> history().tasks(request));
  }

  @Override
  public void listCompletions(
      ListCompletionsRequest request, StreamObserver<CompletionPage> reply) {
    answer(reply, () -> history().completions(request));
  }

  @Override
  public void listRunning(ListRunningRequest request, StreamObserver<RunningPage> reply) {
    answer(reply, () -> history().running(request));
  }

  @Override
  public void getAttempt(TaskAttemptIdProto id, StreamObserver<AttemptReport> reply) {
    answer(reply, () -> history().attempt(id).orElseThrow(() -> unknown(id)));
  }

  @Override
  public void killJob(KillJobRequest request, StreamObserver<KillJobResponse> reply) {
    change(
        "KillJob",
        "",
        reply,
        () -> {
          job.get().kill(request.getDiagnostics());
          return KillJobResponse.getDefaultInstance();
        });
  }

  @Override
  public void killAttempt(KillAttemptRequest request, StreamObserver<KillAttemptResponse> reply) {
    TaskAttemptId id = TaskAttemptId.from(request.getAttempt());
    change(
        "KillAttempt",
        id,
        reply,
        () ->
            KillAttemptResponse.newBuilder()
                .setEnded(job.get().endAttempt(id, request.getFail()))
                .build());
  }

  private void watch(ServerCallStreamObserver<JobSummary> watcher) {
    if (watchers.size() >= MAX_WATCHERS) {
      String refusal = "The job has " + MAX_WATCHERS + " clients watching it already.";
      watcher.onError(RpcErrors.toWire(new WeftException(ErrorCode.OVERLOADED, refusal)));
      return;
    }
    watcher.onNext(history().summary());
    if (history().hasEnded()) {
      watcher.onCompleted();
    } else {
      watchers.add(watcher);
    }
  }

  /** A client that is not reading misses all but the final summary. */
  private void tellWatchers() {
    isSummaryDue = false;
    JobSummary summary = history().summary();
    if (history().hasEnded()) {
      watchers.forEach(watcher -> watcher.onNext(summary));
      watchers.forEach(StreamObserver::onCompleted);
      watchers.clear();
    } else {
      watchers.stream().filter(ServerCallStreamObserver::isReady).forEach(w -> w.onNext(summary));
    }
  }

  private <T> void answer(StreamObserver<T> reply, Supplier<T> question) {
    GrpcFutures.reply(reply, () -> loop.query(question));
  }

  private <T> void change(
      String operation, Object target, StreamObserver<T> reply, Supplier<T> change) {
    GrpcFutures.serve(
        reply,
        caller -> authorizer.pass(RULES.of(operation), caller, target, () -> loop.query(change)));
  }

  private JobHistory history() {
    return job.get().history();
  }

  private static WeftException unknown(TaskAttemptIdProto id) {
    return WeftException.invalidRequest("The job has no attempt " + TaskAttemptId.from(id) + ".");
  }
}
