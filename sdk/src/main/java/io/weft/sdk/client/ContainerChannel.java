package io.weft.sdk.client;

import io.grpc.StatusRuntimeException;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExecServiceGrpc;
import io.weft.proto.ExecServiceGrpc.ExecServiceBlockingStub;
import io.weft.proto.LogLocations.Location;
import io.weft.sdk.connection.Backoff;
import io.weft.sdk.connection.NodeChannels;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The owner's connection to a running container. Calls block, and may come from any thread. */
public final class ContainerChannel implements AutoCloseable {
  /** Longer than the node holds a call. */
  private static final long ANSWER_SECONDS = 40;

  private final RetryingCalls calls;
  private final Supplier<Location> locator;
  private final NodeChannels nodes;
  private @Nullable Location location;
  private volatile boolean closed;

  ContainerChannel(RetryingCalls calls, Supplier<Location> locator) {
    this.calls = calls;
    this.locator = locator;
    this.nodes = new NodeChannels(calls.trust());
  }

  /** Rides out a restart of the NodeManager, so the call must be safe to repeat. */
  public <T> T call(Function<ExecServiceBlockingStub, T> call) {
    return call(call, Backoff.NODE_PATIENCE);
  }

  public <T> T callOnce(Function<ExecServiceBlockingStub, T> call) {
    return call(call, Duration.ZERO);
  }

  @Override
  public void close() {
    closed = true;
    nodes.close();
  }

  private <T> T call(Function<ExecServiceBlockingStub, T> call, Duration patience) {
    Backoff backoff = new Backoff(Clock.SYSTEM);
    while (true) {
      Location place = locate();
      NodeId node = NodeId.from(place.getNode());
      try {
        return call.apply(
            ExecServiceGrpc.newBlockingStub(nodes.to(node, place.getToken()))
                .withDeadlineAfter(ANSWER_SECONDS, TimeUnit.SECONDS));
      } catch (StatusRuntimeException wire) {
        WeftException failure = RpcErrors.fromWire(wire);
        if (failure.code() == ErrorCode.UNAUTHENTICATED) {
          forget(place);
        } else if (!failure.isRetryable()) {
          throw failure;
        }
        Duration pause = backoff.failed();
        if (closed || backoff.hasFailedFor(patience)) {
          throw new WeftException(
              ErrorCode.UNAVAILABLE,
              "Cannot reach the NodeManager at %s (%s).".formatted(node, failure.getMessage()));
        }
        calls.pause(pause);
      }
    }
  }

  private synchronized Location locate() {
    if (location == null) {
      location = locator.get();
    }
    return location;
  }

  private synchronized void forget(Location refused) {
    if (refused.equals(location)) {
      location = null;
    }
  }
}
