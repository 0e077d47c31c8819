package io.weft.mr.master.job;

import io.weft.common.resources.MemoryShortage;
import io.weft.proto.ContainerExit;
import io.weft.proto.mr.AttemptEnded;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskFailure;
import java.util.Optional;

/** Why an attempt did not succeed. */
record AttemptFailure(Kind kind, String diagnostics, Optional<MemoryShortage> shortage) {
  enum Kind {
    /** It counts against nothing. */
    KILLED,
    /** It counts against the task and its node. */
    FAILED,
    /** A failure of the task's own code, which a shared JVM may have caused. */
    CRASHED
  }

  static AttemptFailure failed(String diagnostics) {
    return new AttemptFailure(Kind.FAILED, diagnostics, Optional.empty());
  }

  static AttemptFailure crashed(String diagnostics) {
    return new AttemptFailure(Kind.CRASHED, diagnostics, Optional.empty());
  }

  static AttemptFailure killed(String diagnostics) {
    return new AttemptFailure(Kind.KILLED, diagnostics, Optional.empty());
  }

  static AttemptFailure of(AttemptEnded end) {
    if (end.getOutcome() != AttemptEnded.Outcome.FAILED) {
      return end.getReuseHazard().isEmpty()
          ? failed("The attempt stopped without being told to.")
          : killed("It needs a JVM of its own, because " + end.getReuseHazard() + ".");
    }
    TaskFailure failure = end.getFailure();
    StringBuilder text = new StringBuilder(failure.getSummary());
    if (!failure.getInputSplit().isEmpty()) {
      text.append("\nInput split: ").append(failure.getInputSplit());
    }
    if (!failure.getStderrTail().isBlank()) {
      text.append("\nThe end of its stderr:\n").append(failure.getStderrTail());
    }
    return new AttemptFailure(
        Kind.CRASHED,
        text.append('\n').append(failure.getStackTrace()).toString().strip(),
        MemoryShortage.in(failure.getSummary() + failure.getStackTrace()));
  }

  static AttemptFailure of(ContainerExit exit) {
    String code = exit.hasExitCode() ? " with exit code " + exit.getExitCode() : "";
    String diagnostics = ("The worker ended" + code + ". " + exit.getDiagnostics()).strip();
    return switch (exit.getReason()) {
      case EXITED, MEMORY_LIMIT, VIRTUAL_MEMORY_LIMIT, DISK_LIMIT ->
          new AttemptFailure(Kind.CRASHED, diagnostics, MemoryShortage.ofJvm(exit));
      case LOCALIZATION_FAILED, LAUNCH_FAILED, UNRECOGNIZED -> failed(diagnostics);
      default -> killed(diagnostics);
    };
  }

  /** Puts it after the first line, where no stack trace buries it. */
  AttemptFailure withAdvice(String advice) {
    String[] parts = diagnostics.split("\n", 2);
    return new AttemptFailure(
        kind, parts[0] + "\n" + advice + (parts.length > 1 ? "\n" + parts[1] : ""), shortage);
  }

  boolean isFailure() {
    return kind != Kind.KILLED;
  }

  AttemptFinished.Builder toRecord() {
    return AttemptFinished.newBuilder()
        .setState(isFailure() ? RunState.RUN_FAILED : RunState.RUN_KILLED)
        .setDiagnostics(diagnostics);
  }
}
