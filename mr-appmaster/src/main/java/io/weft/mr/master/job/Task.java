package io.weft.mr.master.job;

import io.weft.common.ids.NodeId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.master.job.JobPlan.Split;
import io.weft.mr.master.job.TaskLifecycle.Effect;
import io.weft.mr.master.job.TaskLifecycle.Event;
import io.weft.mr.master.job.TaskLifecycle.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One map or reducer. A job may have a million, so an untroubled one holds little. */
final class Task {
  static final Split NO_SPLIT = new Split(0, 0, List.of());

  /** The attempt that counts, and for a map, where its output is served. */
  record Success(TaskAttemptId attempt, NodeId node, int shufflePort) {}

  final TaskId id;
  final Split split;
  private final StateMachine<State, Event, Effect> lifecycle =
      new StateMachine<>(TaskLifecycle.TABLE);

  /** Where the task has failed or been slow. */
  private final List<NodeId> avoidedNodes = new ArrayList<>(0);

  private int attemptsStarted;
  private int failures;

  /** Zero until it runs out of memory. */
  private long grownMb;

  private @Nullable Success success;

  /** Set once it has failed in a shared JVM, which may have been the cause. */
  private boolean needsOwnJvm;

  /** The first line of that failure, until the next attempt shows whether it was. */
  private @Nullable String failureInSharedJvm;

  Task(TaskId id, Split split) {
    this.id = id;
    this.split = split;
  }

  List<Effect> fire(Event event) {
    return lifecycle.fire(event);
  }

  TaskAttemptId nextAttempt(int firstNumber) {
    return id.attempt(firstNumber + attemptsStarted++);
  }

  boolean hasBegun() {
    return attemptsStarted > 0;
  }

  long grownMb() {
    return grownMb;
  }

  void growTo(long memoryMb) {
    grownMb = memoryMb;
  }

  Optional<Success> success() {
    return Optional.ofNullable(success);
  }

  void setSuccess(@Nullable Success success) {
    this.success = success;
  }

  int failures() {
    return failures;
  }

  /** Returns false if the node was avoided already. */
  boolean failedOn(NodeId node) {
    failures++;
    return avoid(node);
  }

  /** Whether it has no use for a running attempt. */
  boolean isSettled() {
    return lifecycle.state() != State.WAITING && lifecycle.state() != State.RUNNING;
  }

  /** Returns false if the node was avoided already. */
  boolean avoid(NodeId node) {
    return !avoidedNodes.contains(node) && avoidedNodes.add(node);
  }

  List<NodeId> avoidedNodes() {
    return Collections.unmodifiableList(avoidedNodes);
  }

  void avoidOnly(NodeId node) {
    avoidedNodes.clear();
    avoidedNodes.add(node);
  }

  void avoidOnlyTheLastNode() {
    avoidedNodes.subList(0, Math.max(0, avoidedNodes.size() - 1)).clear();
  }

  boolean needsOwnJvm() {
    return needsOwnJvm;
  }

  Optional<String> failureInSharedJvm() {
    return Optional.ofNullable(failureInSharedJvm);
  }

  void crashed(String diagnostics, boolean inOwnJvm) {
    needsOwnJvm |= !inOwnJvm;
    failureInSharedJvm = inOwnJvm ? null : diagnostics.lines().findFirst().orElse("");
  }
}
