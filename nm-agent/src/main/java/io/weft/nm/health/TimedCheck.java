package io.weft.nm.health;

import io.weft.nm.system.BlockingThreads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A check that may hang. One that does is not joined by another, so stuck threads do not pile up,
 * and is not waited for again, so it delays no other check. For one thread at a time.
 */
final class TimedCheck {
  private final Duration patience;
  private final Optional<String> whileHung;
  private final BlockingThreads workers;
  private CompletableFuture<Optional<String>> look =
      CompletableFuture.completedFuture(Optional.empty());
  private CompletableFuture<Optional<String>> answer = look;

  TimedCheck(String subject, Duration patience, BlockingThreads workers) {
    this.patience = patience;
    this.whileHung = Optional.of(subject + " does not answer.");
    this.workers = workers;
  }

  CompletableFuture<Optional<String>> problem(Callable<Optional<String>> check) {
    if (look.isDone()) {
      look = workers.supply(check);
      answer = look.copy().completeOnTimeout(whileHung, patience.toMillis(), TimeUnit.MILLISECONDS);
    }
    return answer;
  }
}
