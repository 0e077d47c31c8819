package io.weft.common.loop;

import io.weft.common.errors.WeftException;
import io.weft.common.metrics.LatencyHistogram;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs events one at a time, in the order they came. State that only events touch needs no lock,
 * and an event must never block.
 */
public interface EventLoop extends Executor {
  /**
   * Queues work that an outside caller asks for.
   *
   * @throws WeftException {@code OVERLOADED} if too much is queued already
   */
  void admit(Runnable event);

  /**
   * Queues the outcome of work that the loop itself began, such as a write or a process. It is
   * never refused: the loop bounds these by how much it begins.
   */
  @Override
  void execute(Runnable event);

  Timer after(Duration delay, Runnable event);

  Clock clock();

  /** How long events have waited for their turn. In simulated time they never do. */
  default LatencyHistogram lag() {
    return new LatencyHistogram();
  }

  /**
   * Admits a request whose answer may come later. A {@code WeftException} from the handler is the
   * caller's fault and fails only the answer; any other exception is the loop's fault.
   */
  default <T> CompletableFuture<T> request(Supplier<CompletableFuture<T>> handler) {
    CompletableFuture<CompletableFuture<T>> answer = new CompletableFuture<>();
    admit(
        () -> {
          try {
            answer.complete(handler.get());
          } catch (WeftException refusal) {
            answer.completeExceptionally(refusal);
          }
        });
    return answer.thenCompose(later -> later);
  }

  /**
   * Makes an event of the end of outside work, with its value or else its failure. A fault in the
   * event is then the loop's, where a future would swallow it.
   */
  default <T> void whenDone(CompletableFuture<T> work, BiConsumer<T, @Nullable Throwable> event) {
    var unused =
        work.whenComplete(
            (value, failure) -> {
              Throwable cause =
                  failure instanceof CompletionException ? failure.getCause() : failure;
              execute(() -> event.accept(value, cause));
            });
  }

  default <T> void whenDone(
      CompletableFuture<T> work, Consumer<T> onSuccess, Consumer<Throwable> onFailure) {
    whenDone(
        work,
        (value, failure) -> {
          if (failure == null) {
            onSuccess.accept(value);
          } else {
            onFailure.accept(failure);
          }
        });
  }

  /** For work whose failure changes nothing. */
  default void afterwards(CompletableFuture<?> work, Runnable next) {
    whenDone(work, (value, failure) -> next.run());
  }

  /** Admits a request that is answered at once. */
  default <T> CompletableFuture<T> query(Supplier<T> handler) {
    return request(() -> CompletableFuture.completedFuture(handler.get()));
  }
}
