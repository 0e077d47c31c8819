package io.weft.sdk.master;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.RpcErrors;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Turns the outcome of a call into an event, so that a fault in its handler is not swallowed. */
final class Answers {
  private Answers() {}

  static <T> void onLoop(
      EventLoop loop,
      CompletableFuture<T> call,
      BooleanSupplier stillWanted,
      Consumer<T> onAnswer,
      Consumer<WeftException> onFailure) {
    var unused =
        call.whenComplete(
            (answer, failure) ->
                loop.execute(
                    () -> {
                      if (!stillWanted.getAsBoolean()) {
                        return;
                      }
                      if (failure == null) {
                        onAnswer.accept(answer);
                      } else {
                        onFailure.accept(RpcErrors.fromWire(failure));
                      }
                    }));
  }
}
