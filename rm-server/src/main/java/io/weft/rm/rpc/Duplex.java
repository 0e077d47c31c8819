package io.weft.rm.rpc;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.RpcErrors;
import io.weft.rm.context.Inlet;
import io.weft.rm.context.Outlet;
import io.weft.rm.core.Core;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Joins a two-way gRPC stream to the core. A message is read only once an earlier one has been
 * handled and the peer is reading our answers, so a peer can fill neither the loop's queue nor our
 * send buffer. Its fields belong to the loop.
 */
final class Duplex<Q, A> implements StreamObserver<Q>, Outlet<A> {
  private static final int WINDOW = 16;

  private final CoreAccess access;
  private final ServerCallStreamObserver<A> peer;
  private final BiFunction<Core, Outlet<A>, Inlet<Q>> opener;
  private final Function<Q, CompletableFuture<Q>> preparer;
  private @Nullable Inlet<Q> inlet;
  private boolean over;

  /** The first message comes alone, so that preparing it cannot let the next one overtake it. */
  private int readsOwed = WINDOW - 1;

  /**
   * @param preparer work off the loop for a message; it may be slow for the first one only
   */
  Duplex(
      CoreAccess access,
      StreamObserver<A> peer,
      BiFunction<Core, Outlet<A>, Inlet<Q>> opener,
      Function<Q, CompletableFuture<Q>> preparer) {
    this.access = access;
    this.peer = (ServerCallStreamObserver<A>) peer;
    this.opener = opener;
    this.preparer = preparer;
    this.peer.disableAutoRequest();
    this.peer.setOnCancelHandler(() -> access.loop().execute(this::end));
    this.peer.setOnReadyHandler(() -> access.loop().execute(this::readOn));
    this.peer.request(1);
  }

  @Override
  public void onNext(Q message) {
    var unused =
        preparer
            .apply(message)
            .whenComplete(
                (prepared, failure) ->
                    access
                        .loop()
                        .execute(
                            failure == null
                                ? () -> receive(prepared)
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
    if (!over) {
      peer.onNext(message);
    }
  }

  @Override
  public void complete() {
    if (!over) {
      peer.onCompleted();
      end();
    }
  }

  @Override
  public void fail(WeftException reason) {
    if (!over) {
      peer.onError(RpcErrors.toWire(reason));
      end();
    }
  }

  private void receive(Q message) {
    if (over) {
      return;
    }
    try {
      Core core = access.require();
      if (inlet == null) {
        inlet = opener.apply(core, this);
      }
      inlet.receive(message);
    } catch (WeftException refusal) {
      fail(refusal);
    }
    readsOwed++;
    readOn();
  }

  private void readOn() {
    if (!over && inlet != null && readsOwed > 0 && peer.isReady()) {
      peer.request(readsOwed);
      readsOwed = 0;
    }
  }

  private void end() {
    if (!over && inlet != null) {
      access.loop().execute(inlet::closed);
    }
    over = true;
  }
}
