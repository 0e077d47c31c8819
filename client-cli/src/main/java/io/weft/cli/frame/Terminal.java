package io.weft.cli.frame;

import io.weft.common.cluster.ClusterFinder;

/** What the launcher found out about where our input comes from and our output goes. */
public final class Terminal {
  private Terminal() {}

  public static boolean isStderr() {
    return Boolean.getBoolean(ClusterFinder.TERMINAL_PROPERTY);
  }

  public static boolean isStdout() {
    return Boolean.getBoolean("weft.terminal.stdout");
  }

  public static boolean isStdin() {
    return "terminal".equals(System.getProperty("weft.stdin"));
  }

  /** Whether stdin is a pipe or a file, and not a terminal, /dev/null or closed. */
  public static boolean hasRedirectedStdin() {
    return "data".equals(System.getProperty("weft.stdin"));
  }

  /** Whether a line of stderr is to be redrawn. */
  public static boolean showsStderr() {
    return isStderr() && !isPlain();
  }

  /** Whether stdout gets the layouts for a person, and not those that scripts know from YARN. */
  public static boolean showsStdout() {
    return isStdout() && !isPlain();
  }

  /** Whether stdout can be drawn on. */
  public static boolean takesEscapes() {
    return showsStdout() && !System.getenv().getOrDefault("TERM", "dumb").equals("dumb");
  }

  public static boolean showsColour() {
    return takesEscapes() && System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
  }

  /** Called as hadoop, yarn or mapred, weft prints their lines even on a terminal. */
  private static boolean isPlain() {
    return Boolean.getBoolean("weft.terminal.plain");
  }
}
