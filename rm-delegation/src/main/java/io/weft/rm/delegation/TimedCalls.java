package io.weft.rm.delegation;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multiset;
import io.weft.common.errors.WeftException;
import io.weft.common.text.PlainText;
import io.weft.common.text.TextLimits;
import io.weft.common.text.UrlTokens;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * Makes Hadoop's blocking calls on other threads, and interrupts one that takes too long. The calls
 * of one queue take at most half of the threads, so a NameNode that hangs holds up no other.
 */
final class TimedCalls {
  /** Two in a row still end before a client gives up on its submission. */
  private static final Duration DEADLINE = Duration.ofSeconds(20);

  private static final int MAX_CAUSE_CHARS = 500;

  private final ExecutorService threads;
  private final int threadsPerQueue;
  private final Multimap<String, Runnable> waiting = LinkedHashMultimap.create();
  private final Multiset<String> busyThreads = HashMultiset.create();

  TimedCalls(ExecutorService threads, int threadCount) {
    this.threads = threads;
    this.threadsPerQueue = Math.max(1, threadCount / 2);
  }

  /**
   * @param queue any name, such as that of the service that is called
   * @param explanation makes the failure's message from its cause
   */
  <T> CompletableFuture<T> as(
      UserGroupInformation user,
      String queue,
      PrivilegedExceptionAction<T> call,
      UnaryOperator<String> explanation) {
    CompletableFuture<T> result = new CompletableFuture<>();
    FutureTask<Boolean> task = new FutureTask<>(() -> complete(result, user, call), true);
    try {
      enqueue(queue, task);
    } catch (WeftException overloaded) {
      return CompletableFuture.failedFuture(overloaded);
    }
    return result
        .orTimeout(DEADLINE.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(
            failure -> {
              if (failure instanceof TimeoutException) {
                withdraw(queue, task);
              }
              throw WeftException.invalidRequest(explanation.apply(describe(failure)));
            });
  }

  private synchronized void enqueue(String queue, Runnable task) {
    if (busyThreads.count(queue) < threadsPerQueue) {
      threads.execute(() -> drain(queue));
      busyThreads.add(queue);
    }
    waiting.put(queue, task);
  }

  private synchronized void withdraw(String queue, FutureTask<?> task) {
    waiting.remove(queue, task);
    task.cancel(true);
  }

  private void drain(String queue) {
    for (Runnable task = next(queue); task != null; task = next(queue)) {
      task.run();
      // An interrupt was meant for that call alone.
      Thread.interrupted();
    }
  }

  private synchronized @Nullable Runnable next(String queue) {
    Runnable task = threads.isShutdown() ? null : Iterables.getFirst(waiting.get(queue), null);
    if (task == null) {
      busyThreads.remove(queue);
    } else {
      waiting.remove(queue, task);
    }
    return task;
  }

  private static <T> void complete(
      CompletableFuture<T> result, UserGroupInformation user, PrivilegedExceptionAction<T> call) {
    try {
      result.complete(user.doAs(call));
    } catch (UndeclaredThrowableException e) {
      result.completeExceptionally(Objects.requireNonNullElse(e.getCause(), e));
    } catch (Exception | LinkageError e) {
      result.completeExceptionally(e);
    }
  }

  /** A server's stack trace follows the first line of what Hadoop's client reports. */
  private static String describe(Throwable failure) {
    if (failure instanceof TimeoutException) {
      return "no answer within " + TextLimits.seconds(DEADLINE);
    }
    String message = UrlTokens.hide(Objects.toString(failure.getMessage(), ""));
    return PlainText.shortened(
        PlainText.oneLine(message.lines().findFirst().orElse(failure.toString())), MAX_CAUSE_CHARS);
  }
}
