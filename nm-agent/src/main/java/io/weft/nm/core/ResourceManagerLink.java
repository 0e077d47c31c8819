package io.weft.nm.core;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeFarewell;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one stream open to the leading ResourceManager, and fences off its predecessors. */
final class ResourceManagerLink {
  private static final Logger LOG = LoggerFactory.getLogger(ResourceManagerLink.class);
  private static final long FIRST_RETRY_MS = 10;
  private static final long LONGEST_RETRY_MS = 250;
  private static final Duration WELCOME_WAIT = Duration.ofSeconds(10);
  private static final Set<ErrorCode> REFUSALS =
      EnumSet.of(
          ErrorCode.UNAUTHENTICATED,
          ErrorCode.ACCESS_DENIED,
          ErrorCode.INVALID_REQUEST,
          ErrorCode.INVALID_CONFIGURATION,
          ErrorCode.INVALID_RESOURCE_REQUEST);

  private static final int MAX_CAUSES_LOGGED = 10;

  private final Set<String> causesLogged = new HashSet<>();
  private final CompletableFuture<Void> left = new CompletableFuture<>();
  private final EventLoop loop;
  private final ResourceManagerConnector connector;
  private final Supplier<NodeRegistration.Builder> registration;
  private final Consumer<NodeOrder> onOrder;
  private final Consumer<WeftException> onRefusal;
  private ResourceManagerConnector.@Nullable Stream stream;
  private Timer timer = Timer.NONE;
  private long generation;
  private long sent;
  private long epoch;
  private long retryMs = FIRST_RETRY_MS;
  private volatile boolean welcomed;
  private boolean pausing;
  private boolean leaving;

  /** After {@code onRefusal}, the cluster does not want this node and asking again cannot help. */
  ResourceManagerLink(
      EventLoop loop,
      ResourceManagerConnector connector,
      Supplier<NodeRegistration.Builder> registration,
      Consumer<NodeOrder> onOrder,
      Consumer<WeftException> onRefusal) {
    this.loop = loop;
    this.connector = connector;
    this.registration = registration;
    this.onOrder = onOrder;
    this.onRefusal = onRefusal;
    connector.onNewTerm(() -> loop.execute(this::retryNow));
  }

  /** The highest epoch that an earlier run of the node obeyed. */
  void inherit(long obeyed) {
    epoch = obeyed;
  }

  void open() {
    pausing = false;
    long opened = generation;
    sent = 0;
    stream =
        connector.open(
            order -> ifStill(opened, () -> receive(order)),
            cause -> ifStill(opened, () -> broke(cause)));
    timer =
        loop.after(
            WELCOME_WAIT,
            () -> broke(new WeftException(ErrorCode.UNAVAILABLE, "It did not answer.")));
    send(NodeMessage.newBuilder().setRegistration(registration.get().setEpoch(epoch)));
  }

  boolean isWelcomed() {
    return welcomed;
  }

  /** Without a stream the message is dropped, since the next registration tells all. */
  void send(NodeMessage.Builder message) {
    if (stream != null && !leaving) {
      stream.send(message.setSequence(++sent).setSentAtMs(loop.clock().monotonicMs()).build());
    }
  }

  /** Completes once the ResourceManager has heard, or cannot. */
  CompletableFuture<Void> leave(NodeFarewell farewell) {
    timer.cancel();
    send(NodeMessage.newBuilder().setFarewell(farewell));
    leaving = true;
    if (stream != null) {
      stream.close();
    }
    if (!welcomed) {
      left.complete(null);
    }
    return left;
  }

  private void retryNow() {
    if (pausing && !leaving) {
      timer.cancel();
      open();
    }
  }

  private void ifStill(long opened, Runnable event) {
    loop.execute(
        () -> {
          if (generation == opened) {
            event.run();
          }
        });
  }

  private void receive(NodeOrder order) {
    if (leaving) {
      // A successor's registration draws it again.
      return;
    }
    if (order.getEpoch() < epoch) {
      broke(new WeftException(ErrorCode.STALE_EPOCH, "It has been replaced by another."));
      return;
    }
    epoch = order.getEpoch();
    if (order.hasWelcome()) {
      LOG.info("Registered with the ResourceManager of epoch {}", epoch);
      timer.cancel();
      welcomed = true;
      causesLogged.clear();
      retryMs = FIRST_RETRY_MS;
    }
    onOrder.accept(order);
  }

  private void broke(WeftException cause) {
    generation++;
    timer.cancel();
    welcomed = false;
    ResourceManagerConnector.Stream broken = stream;
    stream = null;
    if (leaving) {
      left.complete(null);
      return;
    }
    if (broken != null) {
      broken.close();
    }
    if (REFUSALS.contains(cause.code())) {
      onRefusal.accept(cause);
      return;
    }
    // Each cause once: one that was down may come back with a certificate that is refused.
    if (causesLogged.size() < MAX_CAUSES_LOGGED && causesLogged.add(cause.getMessage())) {
      LOG.warn(
          "No contact with the ResourceManager; trying until there is: {}", cause.getMessage());
    }
    pausing = true;
    timer = loop.after(Duration.ofMillis(retryMs), this::open);
    retryMs = Math.min(LONGEST_RETRY_MS, 2 * retryMs);
  }
}
