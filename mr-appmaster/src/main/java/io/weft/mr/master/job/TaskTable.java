package io.weft.mr.master.job;

import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.mr.history.TaskHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.master.job.TaskLifecycle.Effect;
import io.weft.mr.master.job.TaskLifecycle.Event;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import io.weft.proto.mr.TaskKind;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The job's tasks, and what the end of an attempt means for them. */
final class TaskTable {
  /** Keeps attempt ids apart from those of earlier masters, whose output may still be served. */
  private static final int ATTEMPT_NUMBERS_PER_MASTER = 1000;

  final JobPhase maps;
  final JobPhase reducers;
  final MapOutputNotifier mapOutputs = new MapOutputNotifier();

  private final int firstAttemptNumber;
  private final boolean endsWithReducers;
  private final Clock clock;
  private final KnownNodes nodes;
  private final JobEventLog log;
  private long lastSuccessAtMs;
  private long mapsDoneAtMs;
  private boolean hadUnsuccessfulAttempt;
  private @Nullable String fatalFailure;

  TaskTable(JobPlan plan, Clock clock, KnownNodes nodes, JobEventLog log) {
    this.maps = new JobPhase(plan, TaskKind.MAP);
    this.reducers = new JobPhase(plan, TaskKind.REDUCE);
    this.firstAttemptNumber = (plan.master().number() - 1) * ATTEMPT_NUMBERS_PER_MASTER;
    this.endsWithReducers = plan.endsWithReducers() && plan.reducers() > 0;
    this.clock = clock;
    this.nodes = nodes;
    this.log = log;
    this.lastSuccessAtMs = clock.monotonicMs();
  }

  List<JobPhase> phases() {
    return List.of(maps, reducers);
  }

  JobPhase phase(TaskKind kind) {
    return kind == TaskKind.MAP ? maps : reducers;
  }

  JobPhase phaseOf(Task task) {
    return phase(task.id.kind());
  }

  /** The maps' first, and each kind's oldest first. */
  List<TaskAttempt> liveAttempts() {
    return phases().stream().flatMap(phase -> phase.liveAttempts().stream()).toList();
  }

  Optional<Task> find(TaskId id) {
    List<Task> tasks = phase(id.kind()).tasks;
    return id.index() >= 0 && id.index() < tasks.size()
        ? Optional.of(tasks.get(id.index())).filter(task -> task.id.equals(id))
        : Optional.empty();
  }

  void recover(TaskHistory.Success earlier) {
    AttemptStarted start = earlier.start();
    TaskAttemptId id = TaskAttemptId.from(start.getAttempt());
    log.attemptRecovered(id);
    succeed(
        find(id.task()).orElseThrow(),
        new Task.Success(id, NodeId.from(start.getNode()), start.getShufflePort()));
  }

  TaskAttemptId beginAttempt(Task task) {
    if (!task.hasBegun()) {
      phaseOf(task).memory.countStart();
    }
    fire(task, Event.ATTEMPT_STARTED);
    return task.nextAttempt(firstAttemptNumber);
  }

  void succeed(Task task, Task.Success success) {
    task.setSuccess(success);
    lastSuccessAtMs = clock.monotonicMs();
    fire(task, Event.ATTEMPT_SUCCEEDED);
  }

  /**
   * @param end the attempt's record, which this completes and writes
   */
  void attemptUnsuccessful(
      Task task, NodeId node, AttemptFailure cause, AttemptFinished.Builder end) {
    blame(task, node, cause);
    retryOrGiveUp(task, cause, end);
  }

  /** See {@link LostMapOutputs}. */
  void runAgain(Task map, AttemptFailure cause) {
    Task.Success lost = map.success().orElseThrow();
    blame(map, lost.node(), cause);
    fire(map, Event.OUTPUT_LOST);
    retryOrGiveUp(map, cause, cause.toRecord().setAttempt(lost.attempt().toProto()));
  }

  void backUp(TaskAttempt slow) {
    slow.task.avoid(slow.worker.node);
    if (nodes.hasNodeBesides(slow.task.avoidedNodes())) {
      fire(slow.task, Event.ATTEMPT_IS_SLOW);
    }
  }

  /** Its backup goes first in line, as a retry does, since the job cannot count on it. */
  void outOfReach(TaskAttempt attempt) {
    if (!phaseOf(attempt.task).pending.hasRetry(attempt.task)) {
      fire(attempt.task, Event.OUT_OF_REACH);
    }
  }

  void backInReach(TaskAttempt attempt) {
    fire(attempt.task, Event.BACK_IN_REACH);
  }

  boolean areDone() {
    return (maps.isDone() && reducers.isDone()) || onlyNeedlessMapsRemain();
  }

  boolean onlyNeedlessMapsRemain() {
    return endsWithReducers && reducers.allSucceeded() && !maps.isDone();
  }

  void stopAll() {
    phases().forEach(phase -> phase.tasks.forEach(task -> fire(task, Event.JOB_STOPPED)));
  }

  /** Why the job cannot succeed any more. */
  Optional<String> fatalFailure() {
    return Optional.ofNullable(fatalFailure);
  }

  /** Whether any attempt has been unsuccessful, or had its output lost. */
  boolean hadUnsuccessfulAttempt() {
    return hadUnsuccessfulAttempt;
  }

  long lastSuccessAtMs() {
    return lastSuccessAtMs;
  }

  /** Leaves out the time that a reducer spent waiting for maps. */
  long workedMs(TaskAttempt attempt) {
    long nowMs = clock.monotonicMs();
    if (attempt.task.id.isMap()) {
      return nowMs - attempt.startedAtMs;
    }
    return maps.isDone() ? nowMs - Math.max(attempt.startedAtMs, mapsDoneAtMs) : 0;
  }

  private void blame(Task task, NodeId node, AttemptFailure cause) {
    hadUnsuccessfulAttempt = true;
    if (!cause.isFailure()) {
      return;
    }
    JobPhase phase = phaseOf(task);
    // A task that fails again and again on one node says no more about that node.
    if (task.failedOn(node)) {
      nodes.taskFailedOn(node);
    } else if (phase.pending.sizeOf(task) > phase.rules.resources().memoryMb()) {
      // It has grown, and the nodes that it has not tried may be too small. So it goes round again.
      task.avoidOnly(node);
    }
  }

  private void retryOrGiveUp(Task task, AttemptFailure cause, AttemptFinished.Builder end) {
    JobPhase phase = phaseOf(task);
    boolean lastChance = !task.isSettled() && task.failures() >= phase.rules.maxAttempts();
    log.attemptFinished(end.setLastChance(lastChance));
    if (lastChance) {
      fire(task, Event.OUT_OF_ATTEMPTS);
      if (fatalFailure == null && phase.hasTooManyFailures()) {
        String times = task.failures() == 1 ? "once" : task.failures() + " times";
        fatalFailure = "Task " + task.id + " failed " + times + ": " + cause.diagnostics();
      }
    } else if (phase.attemptsOf(task).isEmpty()) {
      fire(task, Event.ATTEMPTS_ENDED);
    }
  }

  private void fire(Task task, Event event) {
    JobPhase phase = phaseOf(task);
    long nowMs = clock.monotonicMs();
    for (Effect effect : task.fire(event)) {
      switch (effect) {
        case QUEUE_RETRY -> phase.pending.addRetry(task, leaveChoiceOfNodes(task), nowMs);
        case QUEUE_BACKUP -> phase.pending.addBackup(task, nowMs);
        case LEAVE_QUEUE -> phase.pending.remove(task);
        case OFFER_OUTPUT -> {
          phase.countSuccesses(1);
          if (feedsReducers(task)) {
            mapOutputs.offer(task.success().orElseThrow());
            mapsDoneAtMs = nowMs;
          }
        }
        case WITHDRAW_OUTPUT -> {
          phase.countSuccesses(-1);
          mapOutputs.withdraw(task.success().orElseThrow().attempt());
          task.setSuccess(null);
        }
        case GIVE_UP -> {
          phase.countFailure();
          if (feedsReducers(task)) {
            mapOutputs.abandon(task.id.attempt(firstAttemptNumber));
            mapsDoneAtMs = nowMs;
          }
        }
      }
    }
  }

  /**
   * A task that has failed everywhere goes round the nodes again, or it would keep returning to a
   * bad one, which always has room. Returns whether that leaves it a node that it does not avoid.
   */
  private boolean leaveChoiceOfNodes(Task task) {
    if (task.failures() > 1 && !nodes.hasNodeBesides(task.avoidedNodes())) {
      nodes.trustAllAgain();
    }
    if (!nodes.hasNodeBesides(task.avoidedNodes())) {
      task.avoidOnlyTheLastNode();
    }
    return nodes.hasNodeBesides(task.avoidedNodes());
  }

  private boolean feedsReducers(Task task) {
    return task.id.isMap() && !reducers.tasks.isEmpty();
  }
}
