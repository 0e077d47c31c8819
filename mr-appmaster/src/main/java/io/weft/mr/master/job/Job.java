package io.weft.mr.master.job;

import com.google.common.base.Throwables;
import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.loop.Clock;
import io.weft.common.loop.ThreadFailures;
import io.weft.common.text.UrlTokens;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.job.JobLifecycle.Effect;
import io.weft.mr.master.job.JobLifecycle.Event;
import io.weft.mr.master.job.JobLifecycle.State;
import io.weft.mr.master.job.WorkerPool.Worker;
import io.weft.mr.records.AesCtrCipher;
import io.weft.mr.records.EngineKeys;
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
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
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

  private final JobPlan plan;
  private final JobEnvironment outside;
  private final TaskTable tasks;
  private final TaskMemory memory;
  private final WorkerPool workers;
  private final RunningAttempts attempts;
  private final LostMapOutputs lostOutputs;
  private final SuspectNodes suspects;
  private final WorkerScaler scaler;
  private final TaskDispatcher dispatcher;
  private final WorkRecorder work;
  private final StateMachine<State, Event, Effect> lifecycle =
      new StateMachine<>(JobLifecycle.TABLE);
  private final CompletableFuture<Void> over = new CompletableFuture<>();

  /** How the job ends unless something else happens. */
  private JobEnded result = JobOutput.ended(JobState.JOB_SUCCEEDED, "");

  private OptionalLong forgivenessAskedAtMs = OptionalLong.empty();
  private boolean isRegistered;
  private boolean isProceedDue;

  public Job(JobPlan plan, JobEnvironment outside) {
    this.plan = plan;
    this.outside = outside;
    Clock clock = outside.loop().clock();
    KnownNodes nodes = new KnownNodes(plan.blacklisting(), outside.log());
    this.tasks = new TaskTable(plan, clock, nodes, outside.log());
    this.memory = new TaskMemory(tasks, outside.log());
    this.lostOutputs = new LostMapOutputs(tasks);
    this.workers = new WorkerPool(plan, outside, this::workerLost);
    this.attempts =
        new RunningAttempts(
            plan, outside, nodes, tasks, workers, lostOutputs, memory, this::proceedSoon);
    this.suspects =
        new SuspectNodes(outside, nodes, tasks, workers, attempts.permits(), lostOutputs);
    this.scaler = new WorkerScaler(plan, outside, nodes, tasks, workers, suspects);
    this.dispatcher = new TaskDispatcher(clock, nodes, tasks, workers, attempts, scaler, suspects);
    this.work = new WorkRecorder(plan, clock, tasks);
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
    await(outside.output().setUp(), "set up", this::begin);
    plan.insideMaster().ifPresent(own -> workers.startInsideMaster(own, this::receivedOffLoop));
    outside.cluster().register(registration, new ClusterListener());
    outside.loop().after(REVIEW_INTERVAL, this::review);
  }

  public void received(WorkerLink link, WorkerMessage message) {
    if (message.hasReady()) {
      work.connected(link.container());
      workers.connected(link);
    } else {
      workers.connectedBy(link).ifPresent(worker -> attempts.received(worker, message));
    }
    proceedSoon();
  }

  public void hasRoomAgain() {
    proceedSoon();
  }

  public void disconnected(WorkerLink link) {
    workers.connectedBy(link).ifPresent(workers::disconnected);
    proceedSoon();
  }

  /** Comes too late once the commit has begun. */
  public void kill(String diagnostics) {
    stop(JobState.JOB_KILLED, diagnostics);
    proceedSoon();
  }

  /** Ends a running attempt, or takes back a map's output. Returns false if it is neither. */
  public boolean endAttempt(TaskAttemptId id, boolean asFailure) {
    if (lifecycle.state() != State.RUNNING) {
      return false;
    }
    AttemptFailure cause =
        asFailure
            ? AttemptFailure.failed("Failed on request.")
            : AttemptFailure.killed("Killed on request.");
    Optional<TaskAttempt> live = attempts.find(id);
    if (live.isPresent()) {
      attempts.stop(live.get(), cause);
    } else if (!lostOutputs.declareLost(id, cause)) {
      return false;
    }
    proceedSoon();
    return true;
  }

  private void receivedOffLoop(WorkerLink link, WorkerMessage message) {
    outside.loop().execute(() -> received(link, message));
  }

  private void begin(JobOutput.SetUpResult setUp) {
    if (setUp instanceof JobOutput.Ready ready) {
      attempts.setOutputFolder(ready.outputFolder());
      ready.recovered().forEach(tasks::recover);
      memory.recover();
      scaler.begin();
      fire(Event.OUTPUT_SET_UP);
    } else if (setUp instanceof JobOutput.Decided decided) {
      decided.recovered().forEach(tasks::recover);
      result = decided.result();
      fire(Event.ALREADY_DECIDED);
    }
  }

  /** The first reason stands, and none counts once the commit has begun. */
  private void stop(JobState state, String diagnostics) {
    if (isSucceeding() && lifecycle.state() != State.COMMITTING && !lifecycle.isTerminal()) {
      result = JobOutput.ended(state, diagnostics);
    }
  }

  private void encryptWith(ByteString key) {
    if (key.size() == AesCtrCipher.KEY_BYTES) {
      workers.encryptWith(key);
    } else {
      stop(
          JobState.JOB_FAILED,
          EngineKeys.ENCRYPTION.name()
              + " is true, but the job has no key. Upgrade the ResourceManagers, and the weft that"
              + " submitted the job.");
    }
  }

  private void workerLost(Worker worker, AttemptFailure cause) {
    dispatcher.workerLost(worker, cause);
    proceedSoon();
  }

  private void proceedSoon() {
    if (!isProceedDue) {
      isProceedDue = true;
      outside.loop().execute(this::proceed);
    }
  }

  private void proceed() {
    isProceedDue = false;
    if (!isRegistered || lifecycle.state() == State.SETTING_UP || lifecycle.isTerminal()) {
      return;
    }
    boolean isInContact = outside.cluster().sinceContact().compareTo(plan.commitWindow()) <= 0;
    advanceLifecycle(isInContact);
    if (isInContact) {
      attempts.issuePermits();
    }
    dispatcher.dispatch();
    tasks.mapOutputs.deliver();
    scaler.ask();
    tasks.phases().forEach(phase -> work.wants(phase.kind, scaler.wanted(phase)));
  }

  private void review() {
    if (lifecycle.isTerminal()) {
      return;
    }
    if (lifecycle.state() == State.RUNNING) {
      suspects.review();
      attempts.review();
      scaler.reviewBlacklist();
      for (TaskAttempt reducer : scaler.reducersToYield()) {
        attempts.stop(
            reducer, AttemptFailure.killed("It gave way to maps that it was waiting for."));
      }
      outside.cluster().setProgress(outside.log().progress());
      attempts.permits().unreachableHolder().ifPresent(this::handOverBecauseOf);
    }
    proceedSoon();
    outside.loop().after(REVIEW_INTERVAL, this::review);
  }

  /** Takes whichever steps the state of the tasks now allows. */
  private void advanceLifecycle(boolean isInContact) {
    tasks.fatalFailure().ifPresent(reason -> stop(JobState.JOB_FAILED, reason));
    if (!isSucceeding()) {
      fire(Event.STOP);
    }
    if (lifecycle.state() == State.RUNNING && tasks.onlyNeedlessMapsRemain()) {
      stopTasks("Every reducer has succeeded.");
    }
    if (attempts.noneIsLive()) {
      fire(Event.ALL_ATTEMPTS_ENDED);
      if (tasks.areDone()) {
        fire(Event.ALL_TASKS_DONE);
      }
    }
    if (isInContact) {
      fire(Event.IN_CONTACT);
    }
  }

  /** Leaves the job to the next master, once the ResourceManager knows not to count that. */
  private void handOverBecauseOf(TaskAttempt committing) {
    long nowMs = outside.loop().clock().monotonicMs();
    if (forgivenessAskedAtMs.isEmpty()) {
      forgivenessAskedAtMs = OptionalLong.of(nowMs);
      outside.cluster().setForgiveLoss(true);
    } else if (outside.cluster().sinceContact().toMillis()
        <= nowMs - forgivenessAskedAtMs.getAsLong()) {
      leave(
          new JobOutput.ReplacedException(
              committing.id
                  + " was lost while it committed, and may still be at it. A new ApplicationMaster"
                  + " must take over, so that this cannot harm the output."));
    }
  }

  private void leave(Throwable reason) {
    fire(Event.REPLACED);
    over.completeExceptionally(reason);
  }

  private boolean isSucceeding() {
    return result.getState() == JobState.JOB_SUCCEEDED;
  }

  private void fire(Event event) {
    JobOutput output = outside.output();
    for (Effect effect : lifecycle.fire(event)) {
      switch (effect) {
        case STOP_TASKS -> stopTasks("The job is ending.");
        case COMMIT_OUTPUT -> {
          outside.log().commitStarted();
          // Only another master can finish or undo a commit that is cut short.
          outside.cluster().setForgiveLoss(true);
          await(output.commit(), "commit", done -> fire(Event.OUTPUT_SETTLED));
        }
        case ABORT_OUTPUT ->
            await(output.abort(result), "remove", done -> fire(Event.OUTPUT_SETTLED));
        case REPORT_RESULT -> outside.log().jobEnded(result, this::unregister);
      }
    }
  }

  private void stopTasks(String reason) {
    tasks.stopAll();
    attempts.stopAll(reason);
  }

  private <T> void await(CompletableFuture<T> work, String verb, Consumer<T> next) {
    outside
        .loop()
        .whenDone(
            work,
            (value, failure) -> {
              if (lifecycle.isTerminal()) {
                return;
              }
              if (failure == null) {
                next.accept(value);
              } else if (failure instanceof JobOutput.ReplacedException replaced) {
                leave(replaced);
              } else if (ThreadFailures.isOutOfMemory(failure)) {
                // The next master may have more.
                leave(failure);
              } else {
                outputFailed("Cannot " + verb + " the job's output: " + describe(failure));
              }
              proceedSoon();
            });
  }

  private void outputFailed(String problem) {
    if (isSucceeding()) {
      result = JobOutput.ended(JobState.JOB_FAILED, problem);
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
    if (isSucceeding() && plan.master().number() == 1) {
      outside.cluster().reportWork(work.report(workers.sharesJvms()));
    }
    outside.cluster().finish(status, result.getDiagnostics(), () -> over.complete(null));
  }

  private static String describe(Throwable failure) {
    return failure instanceof WeftException known
        ? known.getMessage()
        : UrlTokens.hide(Throwables.getStackTraceAsString(failure).strip());
  }

  private final class ClusterListener implements MasterListener {
    @Override
    public void registered(RegisterMasterResponse registration) {
      work.registered();
      isRegistered = true;
      memory.registered(registration);
      if (plan.encrypts()) {
        encryptWith(registration.getMasterSecret());
      }
      proceedSoon();
    }

    @Override
    public void granted(Grant grant) {
      work.granted(grant);
      scaler.granted(grant);
      suspects.heardFrom(NodeId.from(grant.getNode().getId()));
      workers.launch(
          grant,
          WorkerScaler.kindOf(grant.getPriority()),
          WorkerScaler.memoryOf(grant.getRequestId()));
      proceedSoon();
    }

    @Override
    public void exited(ContainerExit exit) {
      workers.containerEnded(exit);
      attempts.permits().containerEnded(exit);
      proceedSoon();
    }

    @Override
    public void refused(RefusedAsk refusal) {
      TaskKind kind = WorkerScaler.kindOf(refusal.getPriority());
      if (!memory.refused(kind, WorkerScaler.memoryOf(refusal.getRequestId()), refusal)) {
        String side = kind == TaskKind.MAP ? "map" : "reduce";
        stop(
            JobState.JOB_FAILED,
            "No %s task can run. %s Check mapreduce.%s.memory.mb and mapreduce.%s.cpu.vcores."
                .formatted(side, refusal.getReason(), side, side));
      }
      proceedSoon();
    }

    @Override
    public void nodeUpdated(NodeUpdate update) {
      suspects.updated(update);
      if (lifecycle.state() == State.RUNNING) {
        lostOutputs.nodeUpdated(update);
        proceedSoon();
      }
    }

    @Override
    public void nodesRevoked(Map<String, Long> atMsByHost) {
      tasks.mapOutputs.nodesRevoked(atMsByHost);
      proceedSoon();
    }

    @Override
    public void outlookChanged(ClusterOutlook outlook) {
      dispatcher.outlookChanged(outlook);
      proceedSoon();
    }

    @Override
    public void preemptionWarned(ContainerId container) {
      workers.warnOfPreemption(container);
      proceedSoon();
    }

    @Override
    public void windUp(String reason) {
      kill(reason);
    }

    @Override
    public void attemptOver(String reason) {
      leave(new JobOutput.ReplacedException(reason));
    }
  }
}
