package io.weft.mr.master.job;

import io.weft.common.ids.NodeId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.master.job.JobPlan.Split;
import io.weft.mr.master.job.TaskLifecycle.Effect;
import io.weft.mr.master.job.TaskLifecycle.Event;
import io.weft.mr.master.job.TaskLifecycle.State;
import io.weft.proto.mr.TaskKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One map or reducer. A job may have a million, so an untroubled one holds little. */
final class Task {
  static final Split NO_SPLIT = new Split(0, 0, List.of());

  /** The attempt that counts, and for a map, where its output is served. */
  record Success(TaskAttemptId attempt, NodeId node, int shufflePort) {}

  final TaskId id;
  final Split split;
  final StateMachine<State, Event, Effect> lifecycle = new StateMachine<>(TaskLifecycle.TABLE);
  final List<Attempt> liveAttempts = new ArrayList<>(0);

  /** Where the task has failed or been slow. */
  final List<NodeId> avoidedNodes = new ArrayList<>(0);

  int attemptsStarted;
  int failures;
  @Nullable Success success;

  /** Set once it has failed in a shared JVM, which may have been the cause. */
  boolean needsOwnJvm;

  /** The first line of that failure, until the next attempt shows whether it was. */
  @Nullable String failureInSharedJvm;

  Task(TaskId id, Split split) {
    this.id = id;
    this.split = split;
  }

  TaskKind kind() {
    return id.kind();
  }

  /** Whether it has no use for a running attempt. */
  boolean isSettled() {
    return lifecycle.state() != State.WAITING && lifecycle.state() != State.RUNNING;
  }

  /** Returns false if the node was avoided already. */
  boolean avoid(NodeId node) {
    return !avoidedNodes.contains(node) && avoidedNodes.add(node);
  }
}
