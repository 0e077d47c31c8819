package io.weft.nm.system;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FSError;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Threads for whatever blocks. Nothing waits for one, so a stuck disk holds up only those who use
 * it; their number is bounded by the containers and log streams that the node admits.
 */
public final class BlockingThreads implements Executor, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BlockingThreads.class);
  private static final Duration IDLE_LIFE = Duration.ofSeconds(30);
  private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(2);

  /** Blocking work with no result. */
  public interface Task {
    void run() throws IOException;
  }

  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_LIFE.toSeconds(),
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          DaemonThreads.named("node worker"),
          new ThreadPoolExecutor.DiscardPolicy());

  /** Runs the task on this thread. If it fails, there is nobody to tell but the log. */
  public static void attempt(String purpose, Task task) {
    try {
      task.run();
    } catch (IOException | RuntimeException | FSError e) {
      LOG.warn("Could not {}: {}", purpose, FailureMessages.describe(e));
    }
  }

  /** The result fails only with a {@code WeftException}. */
  public <T> CompletableFuture<T> supply(Callable<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    execute(
        () -> {
          try {
            result.complete(work.call());
          } catch (Exception | Error e) {
            result.completeExceptionally(FailureMessages.typed(e));
          }
        });
    return result;
  }

  /** Attempts the task in the background. */
  public void start(String purpose, Task task) {
    execute(() -> attempt(purpose, task));
  }

  /** Attempts the task once something else has ended, however that ends. */
  public CompletableFuture<Void> after(CompletableFuture<?> first, String purpose, Task task) {
    return first.handle((value, failure) -> true).thenRunAsync(() -> attempt(purpose, task), this);
  }

  @Override
  public void execute(Runnable work) {
    threads.execute(work);
  }

  /** Waits for work under way, so that none touches the disks once a successor has them. */
  @Override
  public void close() {
    threads.shutdownNow();
    if (!Uninterruptibles.awaitTerminationUninterruptibly(threads, CLOSING_PATIENCE)) {
      LOG.warn("The node stops with work still under way, perhaps on a disk that hangs");
    }
  }
}
