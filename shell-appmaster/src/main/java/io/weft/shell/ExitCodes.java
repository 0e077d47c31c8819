package io.weft.shell;

/** The exit codes that are not the command's own. They are those of timeout(1). */
public final class ExitCodes {
  public static final int TIMED_OUT = 124;
  public static final int NOT_THE_COMMANDS_FAULT = 125;

  private ExitCodes() {}
}
