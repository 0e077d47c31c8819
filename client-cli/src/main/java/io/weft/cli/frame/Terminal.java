package io.weft.cli.frame;

/** What the launcher found out about where our output goes. */
public final class Terminal {
  private Terminal() {}

  /** Whether stderr is a terminal that can redraw a line. */
  public static boolean showsStderr() {
    return Boolean.getBoolean("weft.terminal");
  }
}
