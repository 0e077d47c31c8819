package io.weft.mr.master.job;

import io.weft.common.loop.EventLoop;
import io.weft.common.resources.MemoryShortage;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.job.TaskAttemptLifecycle.Effect;
import io.weft.mr.master.job.TaskAttemptLifecycle.Event;
import io.weft.mr.master.job.TaskAttemptLifecycle.State;
import io.weft.mr.master.job.WorkerPool.Worker;
import io.weft.proto.mr.AttemptEnded;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.CommitDecision;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import io.weft.proto.mr.Locality;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.RunAttempt;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.WorkerMessage;
import io.weft.sdk.master.MasterSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes attempts through their lifecycle: starts them, lets one of a task commit, ends them. */
final class RunningAttempts {
  private static final Logger LOG = LoggerFactory.getLogger(RunningAttempts.class);

  private final JobPlan plan;
  private final EventLoop loop;
  private final MasterSession cluster;
  private final JobOutput output;
  private final JobEventLog log;
  private final KnownNodes nodes;
  private final TaskTable tasks;
  private final WorkerPool workers;
  private final LostMapOutputs lostOutputs;
  private final TaskMemory memory;
  private final Speculator speculator;
  private final Runnable onChange;
  private final CommitPermits permits = new CommitPermits();
  private final Map<Worker, TaskAttempt> byWorker = new HashMap<>();
  private String outputFolder = "";

  RunningAttempts(
      JobPlan plan,
      JobEnvironment outside,
      KnownNodes nodes,
      TaskTable tasks,
      WorkerPool workers,
      LostMapOutputs lostOutputs,
      TaskMemory memory,
      Runnable onChange) {
    this.plan = plan;
    this.loop = outside.loop();
    this.cluster = outside.cluster();
    this.output = outside.output();
    this.log = outside.log();
    this.nodes = nodes;
    this.tasks = tasks;
    this.workers = workers;
    this.lostOutputs = lostOutputs;
    this.memory = memory;
    this.speculator = new Speculator(tasks, log);
    this.onChange = onChange;
  }

  void setOutputFolder(String outputFolder) {
    this.outputFolder = outputFolder;
  }

  CommitPermits permits() {
    return permits;
  }

  void start(Task task, Worker worker) {
    // A worker that never started has shared nothing.
    boolean hasOwnJvm = task.needsOwnJvm() || !workers.sharesJvms() || !worker.hasStarted();
    long memoryMb = tasks.phaseOf(task).pending.sizeOf(task);
    TaskAttempt attempt =
        new TaskAttempt(tasks.beginAttempt(task), task, worker, hasOwnJvm, memoryMb, nowMs());
    tasks.phaseOf(task).add(attempt);
    byWorker.put(worker, attempt);
    workers.markBusy(worker);
    worker.send(
        MasterMessage.newBuilder()
            .setRun(
                RunAttempt.newBuilder()
                    .setAttempt(attempt.id.toProto())
                    .setMasterAttempt(plan.master().number())
                    .setSplitOffset(task.split.offset())
                    .setOutputFolder(outputFolder)
                    .setJvm(hasOwnJvm ? RunAttempt.Jvm.OWN : RunAttempt.Jvm.SHARED_IF_SAFE)));
    if (!task.id.isMap()) {
      tasks.mapOutputs.subscribe(attempt);
    }
    log.attemptStarted(describeStart(attempt));
  }

  Optional<TaskAttempt> find(TaskAttemptId id) {
    return tasks.liveAttempts().stream().filter(attempt -> attempt.id.equals(id)).findFirst();
  }

  /** An attempt's shutdown hooks count as part of it. */
  boolean noneIsLive() {
    return tasks.maps.liveAttempts().isEmpty()
        && tasks.reducers.liveAttempts().isEmpty()
        && workers.exiting().isEmpty();
  }

  void received(Worker worker, WorkerMessage message) {
    TaskAttempt attempt = byWorker.get(worker);
    if (attempt == null) {
      return;
    }
    switch (message.getBodyCase()) {
      case PROGRESS -> advanced(attempt, message.getProgress());
      case COMMIT_REQUEST -> fire(attempt, Event.COMMIT_REQUESTED);
      case FETCH_FAILURE ->
          lostOutputs
              .fetchFailed(attempt, message.getFetchFailure())
              .ifPresent(cause -> stop(attempt, cause));
      case ENDED -> ended(attempt, message.getEnded());
      case READY, BODY_NOT_SET -> {}
    }
  }

  private void advanced(TaskAttempt attempt, AttemptProgress progress) {
    boolean knowsItsInputNow = progress.getInputRecords() > attempt.progress().getInputRecords();
    measure(attempt, progress);
    if (attempt.isDueForJournal(nowMs()) || knowsItsInputNow) {
      log.recordProgress(progress);
    } else {
      log.attemptAdvanced(progress);
    }
  }

  /** Call only while the master is known to be the job's current one. */
  void issuePermits() {
    permits.issue(attempt -> fire(attempt, Event.COMMIT_PERMITTED));
  }

  private void ended(TaskAttempt attempt, AttemptEnded end) {
    measure(attempt, end.getLast());
    Worker worker = attempt.worker;
    byWorker.remove(worker);
    workers.markIdle(worker);
    boolean awaitsVerdict =
        end.getOutcome() == AttemptEnded.Outcome.FAILED
            && AttemptFailure.of(end).shortage().isEmpty()
            && !worker.isInsideMaster
            && !worker.isWantedBack();
    if (awaitsVerdict) {
      workers.awaitVerdict(
          worker,
          attempt.hasOwnJvm,
          () -> {
            failed(attempt, end);
            onChange.run();
          });
    } else if (attempt.hasOwnJvm && !worker.isWantedBack()) {
      workers.letExit(worker);
    } else if (attempt.hasOwnJvm || !end.getRetirement().isEmpty()) {
      workers.dismiss(worker);
    }
    if (!end.getReuseHazard().isEmpty()) {
      workers.stopSharingJvms(end.getReuseHazard());
    }
    if (end.getOutcome() == AttemptEnded.Outcome.SUCCEEDED && !attempt.task.isSettled()) {
      fire(attempt, Event.REPORTED_SUCCESS);
    } else {
      attempt.noteFailure(AttemptFailure.of(end));
      if (awaitsVerdict) {
        fire(attempt, Event.REPORTED_UNEXPLAINED_FAILURE);
      } else {
        failed(attempt, end);
      }
    }
  }

  /** The node's word outweighs the task's, whose script may only have seen a child disappear. */
  private void failed(TaskAttempt attempt, AttemptEnded end) {
    if (attempt.cause().filter(cause -> cause.kind() == AttemptFailure.Kind.CRASHED).isPresent()) {
      attempt
          .worker
          .exit()
          .filter(exit -> MemoryShortage.of(exit).equals(Optional.of(MemoryShortage.KILLED)))
          .ifPresent(exit -> attempt.replaceCause(AttemptFailure.of(exit)));
    }
    fire(attempt, end.getOutputAborted() ? Event.REPORTED_ABORT : Event.REPORTED_OTHER_END);
  }

  void stop(TaskAttempt attempt, AttemptFailure cause) {
    attempt.noteFailure(cause);
    fire(attempt, Event.STOP);
  }

  void stopAll(String reason) {
    tasks.liveAttempts().forEach(attempt -> stop(attempt, AttemptFailure.killed(reason)));
    workers.releaseExiting();
  }

  void workerLost(Worker worker, AttemptFailure cause) {
    TaskAttempt attempt = byWorker.remove(worker);
    if (attempt != null) {
      attempt.noteFailure(cause);
      permits.workerLost(attempt);
      fire(attempt, Event.WORKER_LOST);
    }
  }

  /** Looks for attempts that have hung, or that are slow. */
  void review() {
    long timeoutMs = plan.taskTimeout().toMillis();
    for (TaskAttempt attempt : tasks.liveAttempts()) {
      boolean mayWait = timeoutMs == 0 || attempt.state() == State.COMMIT_PENDING;
      if (!mayWait && nowMs() - attempt.advancedAtMs() > timeoutMs) {
        stop(
            attempt,
            AttemptFailure.crashed(
                "Timed out: the attempt reported no progress for %d ms (mapreduce.task.timeout)."
                    .formatted(timeoutMs)));
      }
    }
    speculator.review(nowMs());
  }

  private void measure(TaskAttempt attempt, AttemptProgress latest) {
    long earlierCpuMs = attempt.counter(TaskCounter.CPU_MILLISECONDS);
    long elapsedMs = nowMs() - attempt.reportedAtMs();
    attempt.report(latest, nowMs());
    if (tasks.workedMs(attempt) > 0) {
      long cpuMs = attempt.counter(TaskCounter.CPU_MILLISECONDS) - earlierCpuMs;
      tasks.phaseOf(attempt.task).statistics.used(cpuMs, elapsedMs);
    }
    speculator.reportIfSkewed(attempt);
    if (attempt.worker.isInsideMaster) {
      cluster.notePeakMemory(
          attempt.counter(
              attempt.task.id.isMap()
                  ? TaskCounter.MAP_PHYSICAL_MEMORY_BYTES_MAX
                  : TaskCounter.REDUCE_PHYSICAL_MEMORY_BYTES_MAX));
    }
  }

  private void fire(TaskAttempt attempt, Event event) {
    List<Effect> effects = attempt.fire(event, nowMs());
    if (attempt.state() != State.COMMIT_PENDING) {
      permits.stopSeeking(attempt);
    }
    if (attempt.state() != State.RUNNING) {
      tasks.mapOutputs.unsubscribe(attempt);
    }
    for (Effect effect : effects) {
      switch (effect) {
        case SEEK_PERMIT -> permits.seek(attempt);
        case SEND_PERMIT -> sendPermit(attempt);
        case SEND_KILL -> {
          attempt.worker.send(MasterMessage.newBuilder().setKill(attempt.id.toProto()));
          workers.expectToStop(attempt.worker);
        }
        case DISCARD_OUTPUT -> discardOutput(attempt);
        case CONCLUDE -> conclude(attempt);
      }
    }
  }

  private void sendPermit(TaskAttempt attempt) {
    attempt.worker.send(
        MasterMessage.newBuilder()
            .setCommit(
                CommitDecision.newBuilder().setAttempt(attempt.id.toProto()).setGranted(true)));
  }

  private void discardOutput(TaskAttempt attempt) {
    loop.whenDone(
        output.discard(attempt.id),
        (unused, failure) -> {
          if (failure != null) {
            LOG.warn("Cannot remove what {} wrote", attempt.id, failure);
          }
          fire(attempt, Event.OUTPUT_DISCARDED);
          onChange.run();
        });
  }

  private void conclude(TaskAttempt attempt) {
    Task task = attempt.task;
    JobPhase phase = tasks.phaseOf(task);
    Worker worker = attempt.worker;
    phase.remove(attempt);
    permits.concluded(attempt);
    if (attempt.state() == State.SUCCEEDED) {
      phase.statistics.taskTook(attempt.startedAtMs, tasks.workedMs(attempt));
      speculator.succeeded(attempt);
      if (attempt.hasOwnJvm && task.failureInSharedJvm().isPresent()) {
        workers.stopSharingJvms(
            "%s failed in a shared JVM (%s) and then succeeded in a new one"
                .formatted(task.id, task.failureInSharedJvm().get()));
      }
      log.attemptFinished(
          describeEnd(attempt, AttemptFinished.newBuilder().setState(RunState.RUN_SUCCEEDED)));
      tasks.succeed(task, new Task.Success(attempt.id, worker.node, worker.shufflePort()));
    } else {
      memory.attemptFailed(attempt);
      AttemptFailure cause = attempt.concludeFailure(phase.rules.maxAttempts());
      tasks.attemptUnsuccessful(task, worker.node, cause, describeEnd(attempt, cause.toRecord()));
    }
    if (task.isSettled()) {
      for (TaskAttempt rival : phase.attemptsOf(task)) {
        stop(rival, AttemptFailure.killed("The task ended with " + attempt.id + "."));
      }
    }
  }

  private AttemptStarted describeStart(TaskAttempt attempt) {
    Worker worker = attempt.worker;
    return AttemptStarted.newBuilder()
        .setAttempt(attempt.id.toProto())
        .setContainer(worker.grant.getContainer())
        .setNode(worker.node.toProto())
        .setShufflePort(worker.shufflePort())
        .setResources(worker.grant.getResources())
        .setInMaster(worker.isInsideMaster)
        .setSpeculative(tasks.phaseOf(attempt.task).attemptsOf(attempt.task).size() > 1)
        .setLocality(
            attempt.task.id.isMap()
                ? nodes.locality(attempt.task.split.hosts(), worker.grant.getNode())
                : Locality.LOCALITY_NONE)
        .build();
  }

  private static AttemptFinished.Builder describeEnd(
      TaskAttempt attempt, AttemptFinished.Builder end) {
    return end.setAttempt(attempt.id.toProto())
        .setStatus(attempt.progress().getStatus())
        .addAllPhases(attempt.progress().getPhasesList())
        .setInputRecords(attempt.progress().getInputRecords())
        .setCounters(attempt.progress().getCounters());
  }

  private long nowMs() {
    return loop.clock().monotonicMs();
  }
}
