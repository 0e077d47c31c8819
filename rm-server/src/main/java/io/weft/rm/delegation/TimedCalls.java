package io.weft.rm.delegation;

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
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.apache.hadoop.security.UserGroupInformation;

/** Makes Hadoop's blocking calls on other threads, and interrupts one that takes too long. */
record TimedCalls(ExecutorService threads) {
  /** Two in a row still end before a client gives up on its submission. */
  private static final Duration DEADLINE = Duration.ofSeconds(20);

  private static final int MAX_CAUSE_CHARS = 500;

  /**
   * @param explanation makes the failure's message from its cause
   */
  <T> CompletableFuture<T> as(
      UserGroupInformation user,
      PrivilegedExceptionAction<T> call,
      UnaryOperator<String> explanation) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Future<?> running;
    try {
      running = threads.submit(() -> complete(result, user, call));
    } catch (WeftException overloaded) {
      return CompletableFuture.failedFuture(overloaded);
    }
    return result
        .orTimeout(DEADLINE.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(
            failure -> {
              if (failure instanceof TimeoutException) {
                running.cancel(true);
              }
              throw WeftException.invalidRequest(explanation.apply(describe(failure)));
            });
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
