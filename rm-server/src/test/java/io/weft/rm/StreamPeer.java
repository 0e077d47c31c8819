package io.weft.rm;

import io.grpc.stub.StreamObserver;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.RpcErrors;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Predicate;

/** The far end of a two-way stream. */
final class StreamPeer<Q, A> implements StreamObserver<A> {
  private final BlockingQueue<A> received = new LinkedBlockingQueue<>();
  private final CompletableFuture<WeftException> failure = new CompletableFuture<>();
  private final StreamObserver<Q> requests;

  StreamPeer(Function<StreamObserver<A>, StreamObserver<Q>> opener) {
    requests = opener.apply(this);
  }

  void send(Q message) {
    requests.onNext(message);
  }

  A next(Predicate<A> wanted) throws InterruptedException {
    A message = received.take();
    return wanted.test(message) ? message : next(wanted);
  }

  WeftException failure() {
    return failure.join();
  }

  @Override
  public void onNext(A message) {
    received.add(message);
  }

  @Override
  public void onError(Throwable cause) {
    failure.complete(RpcErrors.fromWire(cause));
  }

  @Override
  public void onCompleted() {}
}
