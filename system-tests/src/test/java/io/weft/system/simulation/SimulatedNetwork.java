package io.weft.system.simulation;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.Timer;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ErrorCode;
import io.weft.rm.term.StreamReceiver;
import io.weft.rm.term.StreamSender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Calls and streams between processes, with what gRPC promises of them and no more. */
final class SimulatedNetwork {
  private static final int LATENCY_MS = 3;
  private static final int WORST_LATENCY_MS = 400;
  private static final Duration DEADLINE = Duration.ofSeconds(4);
  private static final int ONE_DELAY_IN = 40;
  private static final int ONE_DUPLICATE_IN = 25;

  /** The client's side of a stream. */
  record Stream<Q>(Socket socket, Consumer<Q> arrival) {
    void send(Q message) {
      socket.send(() -> arrival.accept(message));
    }

    void close() {
      socket.close();
    }
  }

  /** One for all, since most of a run's time would go into stack traces. */
  final WeftException connectionOver =
      new WeftException(ErrorCode.UNAVAILABLE, "The connection is over.");

  private final World world;
  private final List<BiPredicate<String, String>> cuts = new ArrayList<>();

  SimulatedNetwork(World world) {
    this.world = world;
  }

  void cut(String host, Predicate<String> fromOthers, Duration duration) {
    BiPredicate<String, String> cut = (one, other) -> one.equals(host) && fromOthers.test(other);
    cuts.add(cut);
    world.time.after(duration, () -> cuts.remove(cut));
  }

  boolean joins(String one, String other) {
    for (BiPredicate<String, String> cut : cuts) {
      if (cut.test(one, other) || cut.test(other, one)) {
        return one.equals(other);
      }
    }
    return true;
  }

  Duration latency() {
    return world.upToMs(
        world.isStormy() && world.oneIn(ONE_DELAY_IN) ? WORST_LATENCY_MS : LATENCY_MS);
  }

  boolean duplicates() {
    return world.isStormy() && world.oneIn(ONE_DUPLICATE_IN);
  }

  /** One try, which may take effect twice, or take effect and still fail. */
  <A> CompletableFuture<A> call(
      SimulatedProcess client, SimulatedProcess server, Supplier<CompletableFuture<A>> handler) {
    if (duplicates()) {
      var unused = callOnce(client, server, handler);
    }
    return callOnce(client, server, handler);
  }

  /**
   * Opens a stream. The server makes its end when the first message arrives.
   *
   * @param mayBeReset false for a connection that only a real fault is to break
   */
  <Q, A> Stream<Q> open(
      SimulatedProcess client,
      SimulatedProcess server,
      boolean mayBeReset,
      Function<StreamSender<A>, StreamReceiver<Q>> opener,
      Consumer<A> onAnswer,
      Consumer<WeftException> onEnd) {
    Socket near = new Socket(world, this, client, mayBeReset);
    Socket far = new Socket(world, this, server, mayBeReset);
    near.connect(far);
    near.onEnd(onEnd);
    return new Stream<>(near, new ServerSide<>(far, opener, onAnswer)::receive);
  }

  private <A> CompletableFuture<A> callOnce(
      SimulatedProcess client, SimulatedProcess server, Supplier<CompletableFuture<A>> handler) {
    CompletableFuture<A> reply = new CompletableFuture<>();
    Stream<Supplier<CompletableFuture<A>>> stream =
        open(client, server, true, Unary<A>::new, reply::complete, reply::completeExceptionally);
    stream.send(handler);
    Timer deadline = client.after(DEADLINE, stream::close);
    return reply.whenComplete((answer, failure) -> deadline.cancel());
  }

  private record Unary<A>(StreamSender<A> caller)
      implements StreamReceiver<Supplier<CompletableFuture<A>>> {
    @Override
    public void receive(Supplier<CompletableFuture<A>> handler) {
      var unused = handler.get().whenComplete(this::answer);
    }

    @Override
    public void closed() {}

    private void answer(A value, Throwable failure) {
      if (failure == null) {
        caller.send(value);
        caller.complete();
      } else {
        caller.fail(RpcErrors.fromWire(failure));
      }
    }
  }

  private static final class ServerSide<Q, A> implements StreamSender<A> {
    private final Socket socket;
    private final Function<StreamSender<A>, StreamReceiver<Q>> opener;
    private final Consumer<A> client;
    private StreamReceiver<Q> inlet;

    ServerSide(
        Socket socket, Function<StreamSender<A>, StreamReceiver<Q>> opener, Consumer<A> client) {
      this.socket = socket;
      this.opener = opener;
      this.client = client;
    }

    void receive(Q message) {
      try {
        if (inlet == null) {
          inlet = opener.apply(this);
          socket.onEnd(reason -> inlet.closed());
        }
        inlet.receive(message);
      } catch (WeftException refusal) {
        fail(refusal);
      }
    }

    @Override
    public void send(A message) {
      socket.send(() -> client.accept(message));
    }

    @Override
    public void complete() {
      socket.close();
    }

    @Override
    public void fail(WeftException reason) {
      socket.close(reason);
    }
  }
}
