package io.weft.mr.master.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.job.WorkerLink;
import io.weft.mr.master.simulation.Script.Fate;
import io.weft.proto.ExitReason;
import io.weft.proto.mr.AttemptEnded;
import io.weft.proto.mr.AttemptEnded.Outcome;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.FetchFailure;
import io.weft.proto.mr.MapOutputChange;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.Ready;
import io.weft.proto.mr.TaskFailure;
import io.weft.proto.mr.TaskPhase;
import io.weft.proto.mr.WorkerMessage;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Speaks the workers' protocol, and acts out a {@link Script} for each attempt. */
final class SimulatedWorker implements WorkerLink {
  private static final long REPORT_INTERVAL_MS = 500;
  private static final long COMMIT_MS = 20;

  final ProcessLoop loop;
  final SimulatedNode node;

  private final Simulation world;
  private final SimulatedMaster master;
  private final ContainerId container;
  private Run current;

  SimulatedWorker(
      Simulation world, SimulatedMaster master, ContainerId container, SimulatedNode node) {
    this.world = world;
    this.master = master;
    this.container = container;
    this.node = node;
    this.loop = new ProcessLoop(world.loop);
  }

  void startAfter(long delayMs) {
    loop.afterMs(
        delayMs, () -> say(WorkerMessage.newBuilder().setReady(Ready.getDefaultInstance())));
  }

  /** The attempt that has been told it may commit, and has not finished doing so. */
  TaskAttemptId committing() {
    return current != null && current.isPermitted && !loop.isDead() ? current.id : null;
  }

  @Override
  public ContainerId container() {
    return container;
  }

  @Override
  public void send(MasterMessage message) {
    loop.afterMs(1, () -> obey(message));
  }

  @Override
  public boolean hasRoom() {
    return true;
  }

  @Override
  public void close() {
    loop.afterMs(1, loop::kill);
  }

  private void obey(MasterMessage message) {
    if (message.hasRun()) {
      assertThat(current).as("the attempt of a worker that is given another").isNull();
      current = new Run(TaskAttemptId.from(message.getRun().getAttempt()));
      current.begin();
    } else if (current != null) {
      switch (message.getBodyCase()) {
        case MAP_OUTPUTS -> {
          if (TaskAttemptId.from(message.getMapOutputs().getReducer()).equals(current.id)) {
            message.getMapOutputs().getChangesList().forEach(current::note);
          }
        }
        case COMMIT -> current.commit();
        case KILL -> current.kill();
        default -> {}
      }
    }
  }

  private void say(WorkerMessage.Builder draft) {
    WorkerMessage message = draft.build();
    master.loop.afterMs(1, () -> master.job.received(this, message));
  }

  private final class Run {
    final TaskAttemptId id;
    final Script script;
    final long startedAtMs = world.loop.monotonicMs();
    final Map<TaskAttemptId, NodeId> toFetch = new TreeMap<>();
    final Set<Integer> mapsDealtWith = new HashSet<>();
    long workingSinceMs = -1;
    boolean isPermitted;

    Run(TaskAttemptId id) {
      this.id = id;
      this.script = world.author.write(id, node.id);
    }

    void begin() {
      if (writesJobOutput()) {
        world.disk.uncommitted.add(id);
      }
      workIfAble();
      later(REPORT_INTERVAL_MS, this::report);
    }

    void note(MapOutputChange change) {
      TaskAttemptId map = TaskAttemptId.from(change.getMap());
      switch (change.getKind()) {
        case AVAILABLE -> toFetch.put(map, NodeId.from(change.getNode()));
        case LOST -> toFetch.remove(map);
        default -> mapsDealtWith.add(map.task().index());
      }
    }

    void commit() {
      isPermitted = true;
      if (script.fate() == Fate.DIE_ONCE_PERMITTED_TO_COMMIT) {
        master.containerEnded(container, ExitReason.EXITED, "Segmentation fault");
        return;
      }
      later(
          COMMIT_MS,
          () -> {
            world.disk.commitTask(master.number, id);
            end(Outcome.SUCCEEDED);
          });
    }

    void kill() {
      if (script.fate() != Fate.HANG && !isPermitted) {
        end(Outcome.KILLED);
      }
    }

    private void report() {
      fetch();
      workIfAble();
      say(WorkerMessage.newBuilder().setProgress(progress()));
      later(REPORT_INTERVAL_MS, this::report);
    }

    private void fetch() {
      toFetch.keySet().removeIf(map -> mapsDealtWith.contains(map.task().index()));
      toFetch.forEach(
          (map, from) -> {
            SimulatedNode source = world.node(from);
            boolean answers =
                source.isUp && source.servesShuffle && (node.reachesOthers || source.equals(node));
            if (answers && source.mapOutputs.contains(map)) {
              mapsDealtWith.add(map.task().index());
            } else {
              say(
                  WorkerMessage.newBuilder()
                      .setFetchFailure(
                          FetchFailure.newBuilder()
                              .setMap(map.toProto())
                              .setUnreachable(!answers)
                              .setReason("no answer from " + from)));
            }
          });
    }

    private void workIfAble() {
      if (workingSinceMs < 0 && (id.task().isMap() || mapsDealtWith.size() == world.maps)) {
        workingSinceMs = world.loop.monotonicMs();
        later(script.durationMs(), this::meetFate);
      }
    }

    private void meetFate() {
      switch (script.fate()) {
        case THROW -> end(Outcome.FAILED);
        case HANG -> {}
        case EXCEED_MEMORY ->
            master.containerEnded(container, ExitReason.MEMORY_LIMIT, "Over its memory limit");
        case SUCCEED, DIE_ONCE_PERMITTED_TO_COMMIT -> {
          if (writesJobOutput()) {
            say(WorkerMessage.newBuilder().setCommitRequest(id.toProto()));
          } else {
            node.mapOutputs.add(id);
            end(Outcome.SUCCEEDED);
          }
        }
      }
    }

    private void end(Outcome outcome) {
      current = null;
      world.disk.uncommitted.remove(id);
      say(
          WorkerMessage.newBuilder()
              .setEnded(
                  AttemptEnded.newBuilder()
                      .setOutcome(outcome)
                      .setLast(progress())
                      .setFailure(TaskFailure.newBuilder().setSummary("java.io.IOException: boom"))
                      .setRetirement(outcome == Outcome.SUCCEEDED ? "" : "it is spoiled")));
    }

    private AttemptProgress progress() {
      long nowMs = world.loop.monotonicMs();
      boolean isWorking = workingSinceMs >= 0;
      float fraction = isWorking ? (float) (nowMs - workingSinceMs) / script.durationMs() : 0;
      long records = (long) (script.records() * Math.min(1, fraction));
      boolean isMap = id.task().isMap();
      return AttemptProgress.newBuilder()
          .setAttempt(id.toProto())
          .setPhase(
              isMap
                  ? TaskPhase.PHASE_MAP
                  : isWorking ? TaskPhase.PHASE_REDUCE : TaskPhase.PHASE_SHUFFLE)
          .setFraction(Math.min(1, fraction))
          .setAdvanced(script.fate() != Fate.HANG || fraction < 1)
          .setCounters(
              new CounterTotals()
                  .add(
                      TaskCounter.CPU_MILLISECONDS,
                      (long) (script.cpuShare() * (nowMs - startedAtMs)))
                  .add(
                      isMap ? TaskCounter.MAP_OUTPUT_RECORDS : TaskCounter.REDUCE_INPUT_RECORDS,
                      records)
                  .add(TaskCounter.REDUCE_SHUFFLE_BYTES, isMap ? 0 : 10 * script.records())
                  .toProto())
          .build();
    }

    private boolean writesJobOutput() {
      return !id.task().isMap() || world.reducers == 0;
    }

    private void later(long delayMs, Runnable step) {
      loop.afterMs(
          delayMs,
          () -> {
            if (equals(current)) {
              step.run();
            }
          });
    }
  }
}
