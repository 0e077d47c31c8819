package io.weft.shell.master;

import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;

/** How one run of a member ended. */
record Ending(ContainerExit exit, boolean timedOut) {
  /** As timeout(1) has it. */
  private static final int TIMED_OUT = 124;

  /** As timeout(1) and docker run have it: the fault is not the command's. */
  static final int NOT_RUN = 125;

  boolean isSuccess() {
    return exitCode() == 0;
  }

  /** The cluster took the room back, so the run costs no retry. */
  boolean isBlameless() {
    return exit.getReason() == ExitReason.PREEMPTED || exit.getReason() == ExitReason.GRANT_EXPIRED;
  }

  int exitCode() {
    if (timedOut) {
      return TIMED_OUT;
    }
    boolean telling = exit.getReason() == ExitReason.EXITED || exit.getExitCode() != 0;
    return exit.hasExitCode() && telling ? exit.getExitCode() : NOT_RUN;
  }

  /** Follows the member's name in a sentence. */
  @Override
  public String toString() {
    if (timedOut) {
      return "ran past its time-out";
    }
    if (exit.getReason() == ExitReason.EXITED && exit.hasExitCode()) {
      return "exited with " + exit.getExitCode();
    }
    if (exit.getReason() == ExitReason.PREEMPTED) {
      return "was preempted";
    }
    // Later lines repeat the end of stderr, which the client has seen.
    return "failed: " + exit.getDiagnostics().lines().findFirst().orElse(exit.getReason().name());
  }
}
