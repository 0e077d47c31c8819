package io.weft.mr.worker;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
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

  /** The JDK has one of these waiting for each child process. */
  private static final String REAPER = "process reaper";

  /** Ours, the JDK's and Hadoop's, which start on first use and run none of a job's code. */
  private static final List<String> HARMLESS =
      List.of(
          "weft ",
          REAPER,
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
  private final Set<Long> earlier =
      alive(GROUP).stream().map(Thread::getId).collect(Collectors.toCollection(HashSet::new));

  /**
   * Starts the attempt's first thread, which looks like the main thread of a JVM.
   *
   * @param onError hears of an {@link Error} that ends any of its threads
   */
  Thread start(ClassLoader classes, Runnable work, Consumer<Error> onError) {
    GROUP.onError = onError;
    Thread thread = new Thread(GROUP, work, "main");
    earlier.add(thread.getId());
    thread.setDaemon(false);
    thread.setContextClassLoader(classes);
    thread.start();
    return thread;
  }

  /** The names of those that the job's code started, and that do not end at once. */
  List<String> awaitOthers() {
    long deadline = System.nanoTime() + GRACE.toNanos();
    List<String> leaked = new ArrayList<>();
    for (Thread thread : alive(GROUP)) {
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

  static boolean oneWaitsForAProcess() {
    ThreadGroup root = GROUP;
    while (root.getParent() != null) {
      root = root.getParent();
    }
    return alive(root).stream()
        .anyMatch(
            thread ->
                thread.getName().startsWith(REAPER) && thread.getState() == Thread.State.RUNNABLE);
  }

  private static List<Thread> alive(ThreadGroup group) {
    Thread[] threads = new Thread[2 * group.activeCount() + 16];
    return Arrays.asList(threads).subList(0, group.enumerate(threads));
  }

  private static final class Group extends ThreadGroup {
    private volatile Consumer<Error> onError = error -> {};

    Group() {
      super("main");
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
