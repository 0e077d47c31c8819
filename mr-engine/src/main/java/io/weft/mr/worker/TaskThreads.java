package io.weft.mr.worker;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Starts an attempt's thread, and finds the threads that the attempt leaves behind. */
final class TaskThreads {
  /** A thread joins the group of the one that starts it. */
  private static final Group GROUP = new Group();

  /** For threads that have been told to stop, such as those of a pool that was shut down. */
  private static final Duration GRACE = Duration.ofMillis(500);

  /** Ours, the JDK's and Hadoop's, which start on first use and run none of a job's code. */
  private static final List<String> HARMLESS =
      List.of(
          "weft ",
          "process reaper",
          "ForkJoinPool.commonPool-",
          "CompletableFutureDelayScheduler",
          "Keep-Alive-",
          "org.apache.hadoop.",
          "IPC Client",
          "IPC Parameter Sending Thread",
          "LeaseRenewer:",
          "ShortCircuitCache",
          "client DomainSocketWatcher");

  /**
   * By id, since the last attempt's thread may still be ending, and it holds that one's classes.
   */
  private final Set<Long> earlier = alive().stream().map(Thread::getId).collect(Collectors.toSet());

  /**
   * Starts the attempt's first thread.
   *
   * @param onError hears of an {@link Error} that ends any of its threads
   */
  Thread start(ClassLoader classes, Runnable work, Consumer<Error> onError) {
    GROUP.onError = onError;
    Thread thread = new Thread(GROUP, work, "weft task");
    thread.setDaemon(true);
    thread.setContextClassLoader(classes);
    thread.start();
    return thread;
  }

  /** The names of those that the job's code started, and that do not end at once. */
  List<String> awaitOthers() {
    long deadline = System.nanoTime() + GRACE.toNanos();
    List<String> leaked = new ArrayList<>();
    for (Thread thread : alive()) {
      String name = thread.getName();
      if (!earlier.contains(thread.getId()) && HARMLESS.stream().noneMatch(name::startsWith)) {
        Uninterruptibles.joinUninterruptibly(
            thread, Duration.ofNanos(deadline - System.nanoTime()));
        if (thread.isAlive()) {
          leaked.add(name);
        }
      }
    }
    return leaked;
  }

  /** Gives the first thread of an attempt that has failed a moment to discard its output. */
  static void awaitBriefly(Thread thread) {
    Uninterruptibles.joinUninterruptibly(thread, GRACE);
  }

  private static List<Thread> alive() {
    Thread[] threads = new Thread[2 * GROUP.activeCount() + 16];
    return Arrays.asList(threads).subList(0, GROUP.enumerate(threads));
  }

  private static final class Group extends ThreadGroup {
    private volatile Consumer<Error> onError = error -> {};

    Group() {
      super("tasks");
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
      LoggerFactory.getLogger(TaskThreads.class).error("Thread {} died", thread.getName(), thrown);
      if (thrown instanceof Error error) {
        onError.accept(error);
      }
    }
  }
}
