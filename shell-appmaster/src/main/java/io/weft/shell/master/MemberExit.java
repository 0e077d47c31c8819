package io.weft.shell.master;

import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.shell.ExitCodes;

/**
 * How one run of a member ended.
 *
 * @param nextMemoryMb not zero if it ran out of memory, and can have so much
 * @param memoryAdvice not empty if it ran out of memory, and can have no more
 */
record MemberExit(ContainerExit exit, boolean timedOut, long nextMemoryMb, String memoryAdvice) {
  boolean isSuccess() {
    return exitCode() == 0;
  }

  /** The cluster took the room back, or could not start it, so the run costs no retry. */
  boolean isBlameless() {
    return exit.getReason() == ExitReason.PREEMPTED
        || exit.getReason() == ExitReason.GRANT_EXPIRED
        || exit.getReason() == ExitReason.DISKS_FAILED
        || wasWithdrawn();
  }

  /** A command's output is its result, so one that has lost some has not succeeded. */
  private boolean ranItsCourse() {
    return exit.getReason() == ExitReason.EXITED && !exit.getOutputLost();
  }

  private boolean wasWithdrawn() {
    return exit.getReason() == ExitReason.STOPPED_BY_RESOURCE_MANAGER && !exit.hasExitCode();
  }

  int exitCode() {
    if (timedOut && !wasWithdrawn()) {
      return ExitCodes.TIMED_OUT;
    }
    boolean telling = ranItsCourse() || exit.getExitCode() != 0;
    return exit.hasExitCode() && telling ? exit.getExitCode() : ExitCodes.NOT_THE_COMMANDS_FAULT;
  }

  /** Follows the member's name in a sentence. */
  @Override
  public String toString() {
    if (timedOut && !wasWithdrawn()) {
      return "ran past its time-out";
    }
    if (ranItsCourse() && exit.hasExitCode()) {
      return "exited with " + exit.getExitCode();
    }
    if (exit.getReason() == ExitReason.PREEMPTED) {
      return "was preempted";
    }
    if (exit.getReason() == ExitReason.RELEASED) {
      return "was stopped, since a node fell silent as the gang started";
    }
    if (wasWithdrawn()) {
      return "had not started when its ApplicationMaster was lost";
    }
    // Later lines repeat the end of stderr, which the client has seen.
    return "failed: " + exit.getDiagnostics().lines().findFirst().orElse(exit.getReason().name());
  }
}
