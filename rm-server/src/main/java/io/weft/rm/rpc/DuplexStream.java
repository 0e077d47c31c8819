package io.weft.rm.rpc;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.NetworkThreads;
import io.weft.common.rpc.RpcErrors;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.service.ResourceManagerService.StreamOpener;
import io.weft.rm.term.StreamReceiver;
import io.weft.rm.term.StreamSender;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins a two-way gRPC stream to the core. A message is read only once an earlier one has been
 * handled and the peer is reading our answers, so a peer can fill neither the loop's queue nor our
 * send buffer. Its fields belong to the loop.
 */
final class DuplexStream<Q, A> implements StreamObserver<Q>, StreamSender<A> {
  private static final int WINDOW = 16;

  private final CoreAccess access;
  private final ServerCallStreamObserver<A> peer;

  /** Encodes what is sent, in order, which would otherwise take a quarter of a busy loop's time. */
  private final Executor sender = NetworkThreads.threads().next();

  private final Function<Q, CompletableFuture<StreamOpener<Q, A>>> admission;
  private @Nullable StreamReceiver<Q> receiver;
  private Runnable unwatchTerm = () -> {};
  private boolean over;

  /** The first message comes alone, so that none overtakes it while the stream is opened. */
  private int readsOwed = WINDOW - 1;

  /** Belongs to the network thread. */
  private boolean hasBegun;

  /** {@code admission} sees the first message, and may look things up before the loop gets it. */
  DuplexStream(
      CoreAccess access,
      StreamObserver<A> peer,
      Function<Q, CompletableFuture<StreamOpener<Q, A>>> admission) {
    this.access = access;
    this.peer = (ServerCallStreamObserver<A>) peer;
    this.admission = admission;
    this.peer.disableAutoRequest();
    this.peer.setOnCancelHandler(() -> access.loop().execute(this::end));
    this.peer.setOnReadyHandler(() -> access.loop().execute(this::readOn));
    this.peer.request(1);
  }

  @Override
  public void onNext(Q message) {
    if (hasBegun) {
      access.loop().execute(() -> receive(message));
      return;
    }
    hasBegun = true;
    var unused =
        CompletableFuture.completedFuture(message)
            .thenCompose(admission)
            .whenComplete(
                (opener, failure) ->
                    access
                        .loop()
                        .execute(
                            failure == null
                                ? () -> open(opener, message)
                                : () -> fail(RpcErrors.fromWire(failure))));
  }

  @Override
  public void onError(Throwable failure) {
    access.loop().execute(this::end);
  }

  @Override
  public void onCompleted() {
    access.loop().execute(this::complete);
  }

  @Override
  public void send(A message) {
    sendResultOf(() -> message);
  }

  @Override
  public void sendResultOf(Supplier<A> work) {
    if (!over) {
      sender.execute(() -> peer.onNext(work.get()));
    }
  }

  @Override
  public void complete() {
    if (!over) {
      sender.execute(peer::onCompleted);
      end();
    }
  }

  @Override
  public void fail(WeftException reason) {
    if (!over) {
      sender.execute(() -> peer.onError(RpcErrors.toWire(reason)));
      end();
    }
  }

  private void open(StreamOpener<Q, A> opener, Q first) {
    unlessOver(
        () -> {
          unwatchTerm = access.onTermEnd(this::fail);
          receiver = opener.open(access.require(), this);
        });
    receive(first);
  }

  private void receive(Q message) {
    unlessOver(
        () -> {
          access.require();
          Objects.requireNonNull(receiver).receive(message);
        });
    readsOwed++;
    readOn();
  }

  private void unlessOver(Runnable step) {
    try {
      if (!over) {
        step.run();
      }
    } catch (WeftException refusal) {
      fail(refusal);
    }
  }

  private void readOn() {
    if (!over && receiver != null && readsOwed >= WINDOW / 2 && peer.isReady()) {
      peer.request(readsOwed);
      readsOwed = 0;
    }
  }

  private void end() {
    if (!over && receiver != null && access.isOpen()) {
      access.loop().execute(receiver::closed);
    }
    unwatchTerm.run();
    over = true;
  }
}
