package io.weft.cli.frame;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/**
 * Clean-up at the end of the process. Unlike shutdown hooks, it runs in order: last in, first out.
 */
public final class ExitHooks {
  private static final Deque<AutoCloseable> CLEAN_UPS = new ArrayDeque<>();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(ExitHooks::cleanUp, "weft exit"));
  }

  private ExitHooks() {}

  /** Runs however the process ends, short of SIGKILL. */
  public static synchronized void onExit(Runnable cleanUp) {
    CLEAN_UPS.push(cleanUp::run);
  }

  /** Starts something and closes it on exit. A signal that comes in between waits for the start. */
  public static synchronized <T extends AutoCloseable> T closing(Supplier<T> start) {
    T started = start.get();
    CLEAN_UPS.push(started);
    return started;
  }

  /** Runs only if Ctrl-C, SIGTERM or SIGHUP ends the process. */
  public static void onSignal(Runnable cleanUp) {
    onExit(
        () -> {
          if (isBySignal()) {
            cleanUp.run();
          }
        });
  }

  public static boolean isBySignal() {
    return isBy("INT|TERM|HUP");
  }

  public static boolean isByCtrlC() {
    return isBy("INT");
  }

  /**
   * The JVM shuts down on a thread named for the signal, and has no other supported way to tell.
   */
  private static boolean isBy(String signals) {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().matches("SIG(" + signals + ") handler"));
  }

  /** Holds the lock throughout, so that nothing is started that would not be cleaned up. */
  private static synchronized void cleanUp() {
    while (!CLEAN_UPS.isEmpty()) {
      try {
        CLEAN_UPS.pop().close();
      } catch (Exception failure) {
        FailureHandler.report(failure);
      }
    }
  }

  /** One that lasts no longer than the command. */
  public static Path temporaryFolder(String prefix) throws IOException {
    Path folder = Files.createTempDirectory(prefix);
    onExit(() -> removeFolder(folder));
    return folder;
  }

  public static void removeFolder(Path folder) {
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      FailureHandler.say("could not remove " + folder + " (" + e + ").");
    }
  }
}
