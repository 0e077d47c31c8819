package samples;

/** Could tell that its JVM outlives its task. */
public final class Hooked {
  private Hooked() {}

  public static void atExit(Runnable action) {
    Runtime.getRuntime().addShutdownHook(new Thread(action));
  }
}
