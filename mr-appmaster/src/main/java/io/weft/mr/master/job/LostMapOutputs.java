package io.weft.mr.master.job;

import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.NodeUpdate;
import io.weft.proto.mr.FetchFailure;
import java.util.Optional;

/** Declares a finished map's output lost, so that the map runs again. */
final class LostMapOutputs {
  private static final int MAX_UNREACHABLE_PLACES = 2;

  private final TaskTable tasks;

  LostMapOutputs(TaskTable tasks) {
    this.tasks = tasks;
  }

  /** Returns false unless this is the attempt of a map that reducers are sent to. */
  boolean declareLost(TaskAttemptId attempt, AttemptFailure cause) {
    Optional<Task> map = offered(attempt);
    map.ifPresent(task -> tasks.runAgain(task, cause));
    return map.isPresent();
  }

  /** If no reducer needs the output now, one that later does will find it gone and say so. */
  void declareLostOn(NodeId node, String reason) {
    if (tasks.reducers.pending.needed() == 0
        && tasks.reducers.liveAttempts().stream().noneMatch(TaskAttempt::isShuffling)) {
      return;
    }
    for (Task map : tasks.maps.tasks) {
      if (map.success().filter(output -> output.node().equals(node)).isPresent()) {
        tasks.runAgain(map, AttemptFailure.killed(reason));
      }
    }
  }

  void nodeUpdated(NodeUpdate update) {
    NodeId node = NodeId.from(update.getNode());
    switch (update.getState()) {
      // An unhealthy node still serves. If a disk has failed, the reducers will say so.
      case NODE_RUNNING, NODE_DECOMMISSIONING, NODE_UNHEALTHY -> {}
      default -> declareLostOn(node, "Its output was lost with node " + node + ".");
    }
  }

  /**
   * The reducer has waited out brief troubles already, so the map runs again. But one that cannot
   * reach the same map in one place after another is itself cut off.
   *
   * @return why the reducer must move instead, if it must
   */
  Optional<AttemptFailure> fetchFailed(TaskAttempt reducer, FetchFailure failure) {
    TaskAttemptId map = TaskAttemptId.from(failure.getMap());
    if (reducer.state() != TaskAttemptLifecycle.State.RUNNING || offered(map).isEmpty()) {
      return Optional.empty();
    }
    String reason = failure.getReason();
    if (failure.getUnreachable()
        && reducer.countUnreachable(map.task()) > MAX_UNREACHABLE_PLACES
        && reducer.task.avoid(reducer.worker.node)) {
      return Optional.of(AttemptFailure.killed("Its node cannot reach others: " + reason));
    }
    declareLost(map, AttemptFailure.failed("Its output could not be fetched: " + reason));
    return Optional.empty();
  }

  private Optional<Task> offered(TaskAttemptId attempt) {
    return tasks
        .find(attempt.task())
        .filter(task -> task.id.isMap() && !tasks.reducers.isDone())
        .filter(task -> task.success().map(Task.Success::attempt).equals(Optional.of(attempt)));
  }
}
