package io.weft.mr.master.job;

import io.weft.proto.ContainerExit;
import io.weft.proto.mr.AttemptEnded;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskFailure;

/**
 * Why an attempt did not succeed.
 *
 * @param isFailure whether it counts against the task and its node
 */
record Verdict(boolean isFailure, String diagnostics) {
  static Verdict failed(String diagnostics) {
    return new Verdict(true, diagnostics);
  }

  static Verdict killed(String diagnostics) {
    return new Verdict(false, diagnostics);
  }

  static Verdict of(AttemptEnded end) {
    if (end.getOutcome() != AttemptEnded.Outcome.FAILED) {
      return failed("The attempt stopped without being told to.");
    }
    TaskFailure failure = end.getFailure();
    StringBuilder text = new StringBuilder(failure.getSummary());
    if (!failure.getInputSplit().isEmpty()) {
      text.append("\nInput split: ").append(failure.getInputSplit());
    }
    return failed(text.append('\n').append(failure.getStackTrace()).toString().strip());
  }

  static Verdict of(ContainerExit exit) {
    String code = exit.hasExitCode() ? " with exit code " + exit.getExitCode() : "";
    String diagnostics = ("The worker ended" + code + ". " + exit.getDiagnostics()).strip();
    return switch (exit.getReason()) {
      case EXITED,
          LOCALIZATION_FAILED,
          LAUNCH_FAILED,
          MEMORY_LIMIT,
          VIRTUAL_MEMORY_LIMIT,
          DISK_LIMIT,
          UNRECOGNIZED ->
          failed(diagnostics);
      default -> killed(diagnostics);
    };
  }

  AttemptFinished.Builder toRecord() {
    return AttemptFinished.newBuilder()
        .setState(isFailure ? RunState.RUN_FAILED : RunState.RUN_KILLED)
        .setDiagnostics(diagnostics);
  }
}
