package io.weft.mr.history;

import io.weft.mr.ids.TaskId;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One task's attempts, and which of them counts. */
public final class TaskHistory {
  /**
   * A task's last success that has not been taken back.
   *
   * @param confirmedBy the last master that saw it succeed, or recovered it
   */
  public record Success(AttemptStarted start, int confirmedBy) {}

  private @Nullable AttemptHistory latest;
  private @Nullable AttemptHistory success;

  /** The last master that saw {@link #success} succeed, or recovered it. */
  private int confirmedBy;

  private boolean failedForGood;

  /** The attempt must name {@link #latest} as the one before it. */
  void add(AttemptHistory attempt) {
    latest = attempt;
  }

  @Nullable AttemptHistory latest() {
    return latest;
  }

  /** Oldest first. */
  List<AttemptHistory> attempts() {
    List<AttemptHistory> attempts = new ArrayList<>(1);
    for (AttemptHistory attempt = latest; attempt != null; attempt = attempt.earlier()) {
      attempts.add(attempt);
    }
    Collections.reverse(attempts);
    return attempts;
  }

  Optional<AttemptHistory> attempt(int number) {
    AttemptHistory attempt = latest;
    while (attempt != null && attempt.number() != number) {
      attempt = attempt.earlier();
    }
    return Optional.ofNullable(attempt);
  }

  void confirm(AttemptHistory attempt, int master) {
    success = attempt;
    confirmedBy = master;
  }

  void retract(AttemptHistory attempt, boolean lastChance) {
    if (attempt.equals(success)) {
      success = null;
    }
    failedForGood |= lastChance;
  }

  /** A new master decides afresh whether the task may run again. */
  void forgetFailure() {
    failedForGood = false;
  }

  boolean hasSucceeded(int master) {
    return success != null && confirmedBy == master;
  }

  Optional<Success> lastSuccess() {
    return Optional.ofNullable(success).map(attempt -> new Success(attempt.start(), confirmedBy));
  }

  /** The attempt whose progress and counters stand for the task's. */
  Optional<AttemptHistory> bestAttempt(int master) {
    return hasSucceeded(master)
        ? Optional.ofNullable(success)
        : attempts().stream()
            .filter(AttemptHistory::isRunning)
            .max(Comparator.comparingDouble(AttemptHistory::progress));
  }

  TaskReport report(TaskId id, int master, boolean jobEnded) {
    Optional<AttemptHistory> bestAttempt = bestAttempt(master);
    RunState idle = jobEnded ? RunState.RUN_KILLED : RunState.RUN_PENDING;
    TaskReport.Builder report =
        TaskReport.newBuilder()
            .setId(id.toProto())
            .setState(
                bestAttempt
                    .map(AttemptHistory::state)
                    .orElse(failedForGood ? RunState.RUN_FAILED : idle))
            .setProgress(bestAttempt.map(AttemptHistory::progress).orElse(0f));
    for (AttemptHistory attempt : attempts()) {
      report.addAttempts(attempt.report(bestAttempt.filter(attempt::equals).isPresent()));
    }
    return report.build();
  }
}
