package io.weft.mr.master.job;

import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.mr.master.job.WorkerPool.Worker;
import io.weft.proto.NodeState;
import io.weft.proto.NodeUpdate;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Repeats elsewhere what the job needs from nodes that have fallen silent. Their attempts run on,
 * in case the node comes back first.
 */
final class SuspectNodes {
  /** Shutting out a worker that may be committing takes a new master, so that waits longer. */
  private static final long COMMIT_PATIENCE_MS = 20_000;

  private final Clock clock;
  private final KnownNodes nodes;
  private final TaskTable tasks;
  private final WorkerPool workers;
  private final CommitPermits permits;
  private final LostMapOutputs lostOutputs;
  private final JobEventLog log;
  private final Set<NodeId> suspects = new LinkedHashSet<>();

  SuspectNodes(
      JobEnvironment outside,
      KnownNodes nodes,
      TaskTable tasks,
      WorkerPool workers,
      CommitPermits permits,
      LostMapOutputs lostOutputs) {
    this.clock = outside.loop().clock();
    this.nodes = nodes;
    this.tasks = tasks;
    this.workers = workers;
    this.permits = permits;
    this.lostOutputs = lostOutputs;
    this.log = outside.log();
  }

  /** A lost node stays among them, since a reducer that starts later would wait for it too. */
  void updated(NodeUpdate update) {
    NodeId node = NodeId.from(update.getNode());
    if (update.getSilentMs() > 0) {
      if (suspects.add(node)) {
        log.notice("Node " + node + " has fallen silent, so the job turns to the others.");
      }
    } else if (update.getState() != NodeState.NODE_LOST_CONTACT) {
      heardFrom(node);
    }
  }

  void heardFrom(NodeId node) {
    if (suspects.remove(node)) {
      attemptsOn(node).forEach(tasks::backInReach);
    }
  }

  /** The attempts that get backups, and so no longer count among the job's workers. */
  int countOutOfReach(JobPhase phase) {
    return suspects.isEmpty()
        ? 0
        : (int) phase.liveAttempts().stream().filter(this::isOutOfReach).count();
  }

  private boolean isOutOfReach(TaskAttempt attempt) {
    return tasks.phaseOf(attempt.task).rules.speculative() && isOutOfReach(attempt.worker);
  }

  /** With no other node to turn to, the job only waits. */
  boolean isOutOfReach(Worker worker) {
    return suspects.contains(worker.node) && !worker.isInsideMaster && hasAnotherNode();
  }

  void review() {
    if (suspects.isEmpty() || !hasAnotherNode()) {
      return;
    }
    workers.starting().stream().filter(this::isOutOfReach).forEach(workers::dismiss);
    workers.exiting().stream()
        .filter(this::isOutOfReach)
        .forEach(worker -> workers.release(worker.container));
    for (NodeId node : suspects) {
      for (TaskAttempt attempt : attemptsOn(node)) {
        if (tasks.phaseOf(attempt.task).attemptsOf(attempt.task).stream()
            .allMatch(this::isOutOfReach)) {
          tasks.outOfReach(attempt);
        }
      }
      lostOutputs.declareLostOn(
          node, "Its output is on node " + node + ", which has fallen silent.");
    }
    permits.giveUpOn(
        holder ->
            isOutOfReach(holder)
                && clock.monotonicMs() - holder.reportedAtMs() > COMMIT_PATIENCE_MS);
  }

  private boolean hasAnotherNode() {
    return nodes.outlook().getActiveNodes() > 0;
  }

  private List<TaskAttempt> attemptsOn(NodeId node) {
    return tasks.liveAttempts().stream()
        .filter(attempt -> attempt.worker.node.equals(node))
        .toList();
  }
}
