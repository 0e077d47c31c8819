package io.weft.mr.master.job;

import io.weft.common.loop.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Brings the outcome of work back to the loop as an event, whose faults a future would swallow. */
final class Replies {
  private Replies() {}

  static <T> void onLoop(
      EventLoop loop, CompletableFuture<T> work, BiConsumer<T, @Nullable Throwable> event) {
    var unused =
        work.whenComplete(
            (value, failure) -> {
              Throwable cause =
                  failure instanceof CompletionException ? failure.getCause() : failure;
              loop.execute(() -> event.accept(value, cause));
            });
  }
}
