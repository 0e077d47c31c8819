package io.weft.mr.master.job;

import io.weft.common.resources.MemoryGrowth;
import io.weft.common.resources.MemoryShortage;
import io.weft.common.resources.Sizes;
import io.weft.mr.ids.TaskId;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.mr.JournalRecord.TaskGrown;
import io.weft.proto.mr.TaskKind;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;

/** Gives larger containers to the tasks that run out of memory, and tells the job's user. */
final class TaskMemory {
  private record Size(TaskKind kind, long memoryMb) {}

  private final TaskTable tasks;
  private final JobEventLog log;

  /** The first task that grows to a size speaks for the rest. */
  private final Set<Size> announced = new HashSet<>();

  TaskMemory(TaskTable tasks, JobEventLog log) {
    this.tasks = tasks;
    this.log = log;
  }

  /** Takes over what the earlier masters have found. */
  void recover() {
    for (TaskGrown grown : log.history().grownTasks()) {
      tasks.find(TaskId.from(grown.getTask())).ifPresent(task -> recover(task, grown));
    }
  }

  private void recover(Task task, TaskGrown grown) {
    JobPhase phase = tasks.phaseOf(task);
    task.growTo(grown.getMemoryMb());
    phase.memory.raiseStart(grown.getStartMemoryMb());
    announced.add(new Size(phase.kind, grown.getMemoryMb()));
    if (!task.isSettled()) {
      phase.pending.makeRetry(task);
    }
  }

  void registered(RegisterMasterResponse cluster) {
    tasks.phases().forEach(phase -> phase.memory.setLimits(cluster));
  }

  /** Returns false if the job cannot do with smaller containers. */
  boolean refused(TaskKind kind, long memoryMb, RefusedAsk refusal) {
    MemoryGrowth growth = tasks.phase(kind).memory;
    if (!growth.stayBelow(memoryMb, refusal)) {
      return false;
    }
    long largestMb = growth.sizeFor(memoryMb);
    log.notice(
        "No %s can have %s, so those that need more memory get %s. %s %s"
            .formatted(
                noun(kind),
                Sizes.ofMebibytes(memoryMb),
                Sizes.ofMebibytes(largestMb),
                refusal.getReason(),
                growth.adviceToStartWith(largestMb))
            .strip());
    return true;
  }

  /** If it ran out of memory, either its task grows and it does not count, or it gets advice. */
  void attemptFailed(TaskAttempt attempt) {
    AttemptFailure cause = attempt.cause().orElse(null);
    if (cause == null || cause.shortage().isEmpty()) {
      return;
    }
    MemoryShortage shortage = cause.shortage().get();
    MemoryGrowth growth = tasks.phaseOf(attempt.task).memory;
    // What the master has says nothing of what the job asked for.
    long containerMb =
        attempt.worker.isInsideMaster
            ? attempt.memoryMb
            : attempt.worker.grant.getResources().getMemoryMb();
    String what =
        attempt.worker.isInsideMaster
            ? "ran out of heap inside the ApplicationMaster"
            : shortage.describe(containerMb);
    OptionalLong next = growth.after(shortage, containerMb);
    if (next.isEmpty()) {
      attempt.replaceCause(
          cause.withAdvice("It " + what + ". " + growth.adviceAtLimit(shortage, containerMb)));
      return;
    }
    attempt.replaceCause(
        AttemptFailure.killed(
            "It %s, and can have more, so this attempt does not count. %s"
                .formatted(what, cause.diagnostics())));
    if (next.getAsLong() > attempt.task.grownMb() && !attempt.task.isSettled()) {
      grow(attempt.task, next.getAsLong(), what);
    }
  }

  private void grow(Task task, long nextMb, String what) {
    JobPhase phase = tasks.phaseOf(task);
    task.growTo(nextMb);
    boolean othersFollow = phase.memory.countGrowth(nextMb);
    log.taskGrown(
        TaskGrown.newBuilder()
            .setTask(task.id.toProto())
            .setMemoryMb(nextMb)
            .setStartMemoryMb(phase.memory.startMb()));
    String size = Sizes.ofMebibytes(nextMb);
    String others = "every %s that starts from here on".formatted(noun(phase.kind));
    String advice = phase.memory.adviceToStartWith(nextMb);
    if (announced.add(new Size(phase.kind, nextMb))) {
      log.notice(
          "%s %s. It runs again with %s%s. That costs no attempt. %s"
              .formatted(task.id, what, size, othersFollow ? ", as does " + others : "", advice)
              .strip());
    } else if (othersFollow) {
      log.notice(
          "Running out of memory is common, so %s gets %s. %s"
              .formatted(others, size, advice)
              .strip());
    }
  }

  private static String noun(TaskKind kind) {
    return kind == TaskKind.MAP ? "map" : "reducer";
  }
}
