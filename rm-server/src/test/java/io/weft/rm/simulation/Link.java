package io.weft.rm.simulation;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.proto.ErrorCode;
import io.weft.rm.term.StreamReceiver;
import io.weft.rm.term.StreamSender;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;

/** A stream to the core: late but in order, until it breaks and loses what is in flight. */
final class Link<Q, A> implements StreamSender<A> {
  private final SimulatedCluster cluster;
  private final EventLoop coreLoop;
  private final Consumer<A> onAnswer;
  private final Consumer<WeftException> onEnd;
  private final StreamReceiver<Q> receiver;
  private long upUntilMs;
  private long downUntilMs;
  private boolean endedByCore;
  private boolean broken;

  Link(
      SimulatedCluster cluster,
      Function<StreamSender<A>, StreamReceiver<Q>> opener,
      Consumer<A> onAnswer,
      Consumer<WeftException> onEnd) {
    this.cluster = cluster;
    this.coreLoop = cluster.coreLoop();
    this.onAnswer = onAnswer;
    this.onEnd = onEnd;
    this.receiver = opener.apply(this);
    cluster.breakOnCrash(this::cut);
  }

  void request(Q message) {
    upUntilMs = inOrder(coreLoop, upUntilMs, () -> deliver(message));
  }

  void cut() {
    if (!broken) {
      broken = true;
      coreLoop.after(cluster.latency(), receiver::closed);
      WeftException reason = new WeftException(ErrorCode.UNAVAILABLE, "The link broke.");
      cluster.time().after(cluster.latency(), () -> onEnd.accept(reason));
    }
  }

  @Override
  public void send(A message) {
    if (!endedByCore) {
      downUntilMs = inOrder(cluster.time(), downUntilMs, () -> onAnswer.accept(message));
    }
  }

  @Override
  public void complete() {
    fail(new WeftException(ErrorCode.UNAVAILABLE, "The stream ended."));
  }

  @Override
  public void fail(WeftException reason) {
    if (!endedByCore) {
      endedByCore = true;
      coreLoop.execute(receiver::closed);
      downUntilMs =
          inOrder(
              cluster.time(),
              downUntilMs,
              () -> {
                broken = true;
                onEnd.accept(reason);
              });
    }
  }

  private void deliver(Q message) {
    try {
      if (!endedByCore) {
        receiver.receive(message);
      }
    } catch (WeftException refusal) {
      fail(refusal);
    }
  }

  private long inOrder(EventLoop loop, long notBeforeMs, Runnable delivery) {
    long nowMs = loop.clock().monotonicMs();
    long atMs = Math.max(notBeforeMs, nowMs + cluster.latency().toMillis());
    loop.after(
        Duration.ofMillis(atMs - nowMs),
        () -> {
          if (!broken) {
            delivery.run();
          }
        });
    return atMs;
  }
}
