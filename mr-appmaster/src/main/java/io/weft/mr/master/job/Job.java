package io.weft.mr.master.job;

import com.google.common.base.Throwables;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.loop.EventLoop;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.job.JobLifecycle.Effect;
import io.weft.mr.master.job.JobLifecycle.Event;
import io.weft.mr.master.job.JobLifecycle.State;
import io.weft.proto.ClusterOutlook;
import io.weft.proto.ContainerExit;
import io.weft.proto.FinalStatus;
import io.weft.proto.Grant;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JournalRecord.JobEnded;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.WorkerMessage;
import io.weft.sdk.master.MasterListener;
import io.weft.sdk.master.MasterSession;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One master's run of a job. It belongs to an event loop and has no thread or socket, so it also
 * runs in a simulation. Each event only records what happened; {@link #proceed} then does whatever
 * has become possible.
 */
public final class Job {
  /** For what depends on time alone: time-outs, stragglers, and whether to ask for workers. */
  private static final Duration REVIEW_INTERVAL = Duration.ofMillis(250);

  /** Everything outside the loop. */
  public record Surroundings(
      EventLoop loop, MasterSession cluster, WorkerStarter starter, JobOutput output, JobLog log) {}

  private final JobPlan plan;
  private final Surroundings outside;
  private final StateMachine<State, Event, Effect> lifecycle =
      new StateMachine<>(JobLifecycle.TABLE);
  private final Tasks tasks;
  private final Workers workers;
  private final Attempts attempts;
  private final Asks asks;
  private final Staffing staffing;
  private final Dispatcher dispatcher;
  private final CompletableFuture<Void> over = new CompletableFuture<>();
  private JobEnded result = ended(JobState.JOB_SUCCEEDED, "");
  private boolean isRegistered;
  private boolean isProceedDue;

  public Job(JobPlan plan, Surroundings outside) {
    this.plan = plan;
    this.outside = outside;
    EventLoop loop = outside.loop();
    Nodes nodes = new Nodes(plan.blacklisting(), outside.log());
    this.tasks = new Tasks(plan, loop.clock(), nodes, outside.log());
    this.workers = new Workers(plan, loop, outside.cluster(), outside.starter(), this::workerLost);
    this.attempts = new Attempts(plan, outside, nodes, tasks, workers, this::proceedSoon);
    this.asks = new Asks(outside.cluster());
    this.staffing = new Staffing(plan, loop.clock(), nodes, tasks, workers, asks);
    this.dispatcher = new Dispatcher(loop.clock(), nodes, tasks, workers, attempts, staffing);
  }

  /**
   * Completes once the ResourceManager has stored the job's result. It fails if this master has
   * lost the job, and must then leave everything as it is.
   */
  public CompletableFuture<Void> over() {
    return over;
  }

  public JobHistory history() {
    return outside.log().history();
  }

  public void start(RegisterMasterRequest registration) {
    awaitOutput(outside.output().setUp(), "set up", this::begin);
    plan.insideMaster().ifPresent(own -> workers.startInsideMaster(own, this::receivedOffLoop));
    outside.cluster().register(registration, new ClusterNews());
    outside.loop().after(REVIEW_INTERVAL, this::review);
  }

  public void received(WorkerLink link, WorkerMessage message) {
    if (message.hasReady()) {
      workers.connected(link);
    } else {
      workers.behind(link).map(worker -> worker.attempt).ifPresent(from -> heard(from, message));
    }
    proceedSoon();
  }

  public void hasRoomAgain() {
    proceedSoon();
  }

  public void disconnected(WorkerLink link) {
    workers.behind(link).ifPresent(workers::disconnected);
    proceedSoon();
  }

  /** Comes too late once the commit has begun. */
  public void kill(String diagnostics) {
    stop(JobState.JOB_KILLED, diagnostics);
  }

  /** Ends a running attempt, or takes back a map's output. Returns false if it is neither. */
  public boolean endAttempt(TaskAttemptId id, boolean asFailure) {
    if (lifecycle.state() != State.RUNNING) {
      return false;
    }
    Verdict verdict = new Verdict(asFailure, (asFailure ? "Failed" : "Killed") + " on request.");
    Optional<Attempt> live = attempts.find(id);
    if (live.isPresent()) {
      attempts.stop(live.get(), verdict);
    } else if (tasks.isOffered(id)) {
      tasks.loseOutput(id, verdict);
    } else {
      return false;
    }
    proceedSoon();
    return true;
  }

  private void receivedOffLoop(WorkerLink link, WorkerMessage message) {
    outside.loop().execute(() -> received(link, message));
  }

  private void begin(JobOutput.Beginning beginning) {
    if (beginning instanceof JobOutput.Ready ready) {
      attempts.outputFolder = ready.outputFolder();
      ready.recovered().forEach(tasks::recover);
      staffing.begin();
      fire(Event.OUTPUT_SET_UP);
    } else if (beginning instanceof JobOutput.Decided decided) {
      result = decided.result();
      fire(Event.ALREADY_DECIDED);
    }
  }

  private void heard(Attempt attempt, WorkerMessage message) {
    switch (message.getBodyCase()) {
      case PROGRESS -> attempts.advanced(attempt, message.getProgress());
      case COMMIT_REQUEST -> attempts.commitRequested(attempt);
      case FETCH_FAILURE -> attempts.fetchFailed(attempt, message.getFetchFailure());
      case ENDED -> attempts.ended(attempt, message.getEnded());
      case READY, BODY_NOT_SET -> {}
    }
  }

  private void workerLost(Worker worker, Verdict verdict) {
    dispatcher.workerLost(worker, verdict);
    proceedSoon();
  }

  /** The first reason stands. */
  private void stop(JobState state, String diagnostics) {
    if (result.getState() == JobState.JOB_SUCCEEDED
        && lifecycle.state() != State.COMMITTING
        && !lifecycle.isTerminal()) {
      result = ended(state, diagnostics);
      proceedSoon();
    }
  }

  private void proceedSoon() {
    if (!isProceedDue) {
      isProceedDue = true;
      outside.loop().execute(this::proceed);
    }
  }

  private void proceed() {
    tasks.fatalFailure().ifPresent(reason -> stop(JobState.JOB_FAILED, reason));
    isProceedDue = false;
    if (!isRegistered || lifecycle.state() == State.SETTING_UP || lifecycle.isTerminal()) {
      return;
    }
    if (result.getState() != JobState.JOB_SUCCEEDED) {
      fire(Event.STOP);
    }
    if (attempts.noneIsLive()) {
      fire(Event.ALL_ATTEMPTS_ENDED);
      if (tasks.maps.isDone() && tasks.reducers.isDone()) {
        fire(Event.ALL_TASKS_DONE);
      }
    }
    if (outside.cluster().sinceContact().compareTo(plan.commitWindow()) <= 0) {
      attempts.issuePermits();
      fire(Event.IN_CONTACT);
    }
    dispatcher.dispatch();
    tasks.mapOutputs.deliver();
    staffing.ask();
  }

  private void review() {
    if (lifecycle.isTerminal()) {
      return;
    }
    if (lifecycle.state() == State.RUNNING) {
      attempts.review();
      staffing.reviewBlacklist();
      for (Attempt reducer : staffing.reducersToYield()) {
        attempts.stop(reducer, Verdict.killed("It gave way to maps that it was waiting for."));
      }
      outside.cluster().setProgress(outside.log().progress());
    }
    proceedSoon();
    outside.loop().after(REVIEW_INTERVAL, this::review);
  }

  private void fire(Event event) {
    for (Effect effect : lifecycle.fire(event)) {
      switch (effect) {
        case STOP_TASKS -> {
          tasks.stopAll();
          attempts.stopAll("The job is ending.");
        }
        case COMMIT_OUTPUT -> {
          outside.log().commitStarted();
          awaitOutput(outside.output().commit(), "commit", done -> fire(Event.OUTPUT_SETTLED));
        }
        case ABORT_OUTPUT -> {
          tasks.stopAll();
          awaitOutput(
              outside.output().abort(result), "clean up", done -> fire(Event.OUTPUT_SETTLED));
        }
        case REPORT_RESULT -> outside.log().jobEnded(result, this::unregister);
        case LEAVE -> over.completeExceptionally(new JobOutput.ReplacedException());
      }
    }
  }

  private <T> void awaitOutput(CompletableFuture<T> work, String verb, Consumer<T> next) {
    Replies.onLoop(
        outside.loop(),
        work,
        (value, failure) -> {
          if (lifecycle.isTerminal()) {
            return;
          }
          if (failure == null) {
            next.accept(value);
          } else {
            outputFailed(verb, failure);
          }
          proceedSoon();
        });
  }

  private void outputFailed(String verb, Throwable failure) {
    if (failure instanceof JobOutput.ReplacedException) {
      fire(Event.REPLACED);
      return;
    }
    String problem = "Cannot " + verb + " the job's output: " + describe(failure);
    if (result.getState() == JobState.JOB_SUCCEEDED) {
      result = ended(JobState.JOB_FAILED, problem);
    } else {
      outside.log().notice(problem);
    }
    fire(Event.OUTPUT_FAILED);
  }

  private void unregister() {
    FinalStatus status =
        switch (result.getState()) {
          case JOB_SUCCEEDED -> FinalStatus.FINAL_SUCCEEDED;
          case JOB_KILLED -> FinalStatus.FINAL_KILLED;
          default -> FinalStatus.FINAL_FAILED;
        };
    outside.cluster().finish(status, result.getDiagnostics(), () -> over.complete(null));
  }

  private static String describe(Throwable failure) {
    return failure instanceof WeftException
        ? String.valueOf(failure.getMessage())
        : Throwables.getStackTraceAsString(failure).strip();
  }

  private static JobEnded ended(JobState state, String diagnostics) {
    return JobEnded.newBuilder().setState(state).setDiagnostics(diagnostics).build();
  }

  private final class ClusterNews implements MasterListener {
    @Override
    public void registered(RegisterMasterResponse registration) {
      isRegistered = true;
      proceedSoon();
    }

    @Override
    public void granted(Grant grant) {
      asks.granted(grant);
      workers.launch(grant, Asks.kindOf(grant.getPriority()));
      proceedSoon();
    }

    @Override
    public void exited(ContainerExit exit) {
      workers.find(ContainerId.from(exit.getContainer())).ifPresent(w -> workers.exited(w, exit));
    }

    @Override
    public void refused(RefusedAsk refusal) {
      String kind = Asks.kindOf(refusal.getPriority()) == TaskKind.MAP ? "map" : "reduce";
      stop(
          JobState.JOB_FAILED,
          "No %s task can run. %s Check mapreduce.%s.memory.mb and mapreduce.%s.cpu.vcores."
              .formatted(kind, refusal.getReason(), kind, kind));
    }

    @Override
    public void nodeUpdated(NodeUpdate update) {
      NodeId node = NodeId.from(update.getNode());
      boolean servesOutput =
          switch (update.getState()) {
            case NODE_RUNNING, NODE_DECOMMISSIONING -> true;
            default -> false;
          };
      if (!servesOutput && lifecycle.state() == State.RUNNING) {
        tasks.loseOutputsOn(node, "Its output was lost with node " + node + ".");
        proceedSoon();
      }
    }

    @Override
    public void outlookChanged(ClusterOutlook outlook) {
      dispatcher.outlookChanged(outlook);
      proceedSoon();
    }

    @Override
    public void preemptionWarned(ContainerId container) {
      workers.find(container).ifPresent(worker -> worker.isWantedBack = true);
      proceedSoon();
    }

    @Override
    public void attemptOver(String reason) {
      over.completeExceptionally(new JobOutput.ReplacedException());
      fire(Event.REPLACED);
    }
  }
}
