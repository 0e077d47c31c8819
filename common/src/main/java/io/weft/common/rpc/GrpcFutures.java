package io.weft.common.rpc;

import io.grpc.Context;
import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Joins gRPC's observers to futures, on both sides of a call. */
public final class GrpcFutures {
  static final Context.Key<Caller> CALLER = Context.key("weft caller");

  private GrpcFutures() {}

  /** The verified identity behind the call that this thread is serving. */
  public static Caller caller() {
    return Objects.requireNonNull(CALLER.get(), "This thread is not serving a call");
  }

  /** For the server: answers a unary call with the handler's result, or with its typed failure. */
  public static <T> void reply(StreamObserver<T> observer, Supplier<CompletableFuture<T>> handler) {
    CompletableFuture<T> answer;
    try {
      answer = handler.get();
    } catch (RuntimeException refusal) {
      answer = CompletableFuture.failedFuture(refusal);
    }
    OpenCallLimiter.METER.get().holdUntil(answer);
    var unused =
        answer.whenComplete(
            (value, failure) -> {
              if (failure == null) {
                observer.onNext(value);
                observer.onCompleted();
              } else {
                observer.onError(RpcErrors.toWire(failure));
              }
            });
  }

  /** Like {@link #reply}, for a handler that needs to know who calls. */
  public static <T> void serve(
      StreamObserver<T> observer, Function<Caller, CompletableFuture<T>> handler) {
    reply(observer, () -> handler.apply(caller()));
  }

  /** For the client: makes a unary call on an asynchronous stub. It fails with a typed error. */
  public static <T> CompletableFuture<T> call(Consumer<StreamObserver<T>> start) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    start.accept(observer(answer::complete, answer::completeExceptionally, () -> {}));
    return answer;
  }

  /** Like {@link #call}, for one that is answered in any number of messages. */
  public static <T> CompletableFuture<List<T>> collect(Consumer<StreamObserver<T>> start) {
    CompletableFuture<List<T>> answer = new CompletableFuture<>();
    List<T> values = new ArrayList<>();
    start.accept(
        observer(values::add, answer::completeExceptionally, () -> answer.complete(values)));
    return answer;
  }

  /** For the client: hands on a call's messages, and then its typed failure or its end. */
  public static <T> StreamObserver<T> observer(
      Consumer<T> onMessage, Consumer<WeftException> onFailure, Runnable onEnd) {
    return new StreamObserver<>() {
      @Override
      public void onNext(T message) {
        onMessage.accept(message);
      }

      @Override
      public void onError(Throwable failure) {
        onFailure.accept(RpcErrors.fromWire(failure));
      }

      @Override
      public void onCompleted() {
        onEnd.run();
      }
    };
  }
}
