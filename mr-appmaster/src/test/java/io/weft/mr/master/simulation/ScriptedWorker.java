package io.weft.mr.master.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.NodeId;
import io.weft.common.testing.ProcessLoop;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.simulation.Script.Fate;
import io.weft.proto.ExitReason;
import io.weft.proto.mr.AttemptEnded;
import io.weft.proto.mr.AttemptEnded.Outcome;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.FetchFailure;
import io.weft.proto.mr.MapOutputChange;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.Ready;
import io.weft.proto.mr.RunAttempt;
import io.weft.proto.mr.TaskFailure;
import io.weft.proto.mr.TaskPhase;
import io.weft.proto.mr.WorkerMessage;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Speaks the workers' protocol, and acts out a {@link Script} for each attempt. */
public final class ScriptedWorker {
  private static final long REPORT_INTERVAL_MS = 500;
  private static final long COMMIT_MS = 20;

  /** The job, and which of its masters the worker serves. */
  public record JobSetting(int master, int maps, int reducers, SimulatedDisk disk) {}

  /** How one try to fetch a map's output goes. */
  public enum Fetch {
    DONE,
    TO_BE_RETRIED,
    MISSING,
    UNREACHABLE
  }

  /** Its master and its node. */
  public interface Environment {
    Script scriptFor(TaskAttemptId attempt);

    void tellMaster(WorkerMessage message);

    void keepMapOutput(TaskAttemptId map);

    Fetch fetch(TaskAttemptId map, NodeId from);

    void die(ExitReason reason, String diagnostics);
  }

  private final ProcessLoop loop;
  private final JobSetting job;
  private final Environment outside;
  private Run current;
  private boolean hasWorked;
  private boolean isOwnJvm;
  private Fate failure;

  public ScriptedWorker(ProcessLoop loop, JobSetting job, Environment outside) {
    this.loop = loop;
    this.job = job;
    this.outside = outside;
  }

  public void reportReady() {
    say(WorkerMessage.newBuilder().setReady(Ready.getDefaultInstance()));
  }

  /** The attempt that has been told it may commit, and has not finished doing so. */
  TaskAttemptId committing() {
    return current != null && current.isPermitted && !loop.isDead() ? current.id : null;
  }

  boolean isOwnJvm() {
    return isOwnJvm;
  }

  boolean hasFailed() {
    return failure != null;
  }

  boolean hasLostChild() {
    return failure == Fate.LOSE_CHILD_TO_MEMORY_LIMIT;
  }

  public void obey(MasterMessage message) {
    if (message.hasRun()) {
      assertThat(current).as("the attempt of a worker that is given another").isNull();
      assertThat(isOwnJvm).as("a task has had this JVM to itself").isFalse();
      isOwnJvm = message.getRun().getJvm() == RunAttempt.Jvm.OWN;
      assertThat(isOwnJvm && hasWorked).as("a used JVM is taken for a new one").isFalse();
      hasWorked = true;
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
    outside.tellMaster(draft.build());
  }

  private final class Run {
    final TaskAttemptId id;
    final Script script;
    final long startedAtMs = loop.clock().monotonicMs();
    final Map<TaskAttemptId, NodeId> toFetch = new TreeMap<>();
    final Set<Integer> mapsDealtWith = new HashSet<>();
    long workingSinceMs = -1;
    boolean isPermitted;

    Run(TaskAttemptId id) {
      this.id = id;
      this.script = outside.scriptFor(id);
    }

    void begin() {
      if (writesJobOutput()) {
        job.disk().uncommitted.add(id);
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
        outside.die(ExitReason.EXITED, "Segmentation fault");
        return;
      }
      later(
          COMMIT_MS,
          () -> {
            job.disk().commitTask(job.master(), id);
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
            Fetch result = outside.fetch(map, from);
            if (result == Fetch.DONE) {
              mapsDealtWith.add(map.task().index());
            } else if (result != Fetch.TO_BE_RETRIED) {
              say(
                  WorkerMessage.newBuilder()
                      .setFetchFailure(
                          FetchFailure.newBuilder()
                              .setMap(map.toProto())
                              .setUnreachable(result == Fetch.UNREACHABLE)
                              .setReason("no answer from " + from)));
            }
          });
    }

    private void workIfAble() {
      if (workingSinceMs < 0 && (id.task().isMap() || mapsDealtWith.size() == job.maps())) {
        workingSinceMs = loop.clock().monotonicMs();
        later(script.durationMs(), this::meetFate);
      }
    }

    private void meetFate() {
      switch (script.fate().in(isOwnJvm)) {
        case THROW, THROW_IF_SHARED, EXCEED_HEAP, LOSE_CHILD_TO_MEMORY_LIMIT -> end(Outcome.FAILED);
        case DECLINE_IF_SHARED -> end(Outcome.KILLED, "Sample uses java.sql.DriverManager");
        case HANG -> {}
        case EXCEED_MEMORY -> outside.die(ExitReason.MEMORY_LIMIT, "Over its memory limit");
        case SUCCEED, DIE_ONCE_PERMITTED_TO_COMMIT -> {
          if (writesJobOutput()) {
            say(WorkerMessage.newBuilder().setCommitRequest(id.toProto()));
          } else {
            outside.keepMapOutput(id);
            end(Outcome.SUCCEEDED);
          }
        }
      }
    }

    private void end(Outcome outcome) {
      end(outcome, "");
    }

    private void end(Outcome outcome, String reuseHazard) {
      current = null;
      // A killed attempt's thread is not waited for.
      boolean aborts = outcome == Outcome.FAILED;
      if (aborts) {
        failure = script.fate();
        job.disk().abortTask(id);
      }
      say(
          WorkerMessage.newBuilder()
              .setEnded(
                  AttemptEnded.newBuilder()
                      .setOutcome(outcome)
                      .setOutputAborted(aborts)
                      .setReuseHazard(reuseHazard)
                      .setLast(progress())
                      .setFailure(
                          TaskFailure.newBuilder()
                              .setSummary(
                                  failure == Fate.EXCEED_HEAP
                                      ? new OutOfMemoryError("Java heap space").toString()
                                      : "java.io.IOException: boom"))
                      .setRetirement(outcome == Outcome.SUCCEEDED ? "" : "it is spoiled")));
    }

    private AttemptProgress progress() {
      long nowMs = loop.clock().monotonicMs();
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
          .setInputRecords(!isMap && isWorking ? script.records() : 0)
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
      return !id.task().isMap() || job.reducers() == 0;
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
