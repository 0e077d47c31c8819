package io.weft.sdk.client;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.weft.common.cluster.MaxWait;
import io.weft.common.cluster.ResourceManagerConnections;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.OnBehalfOf;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.tls.RefusedCertificateException;
import io.weft.common.tls.Trust;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetClusterRequest;
import io.weft.sdk.connection.Backoff;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** Repeats calls until a ResourceManager answers them, for as long as a {@link MaxWait} allows. */
final class RetryingCalls implements AutoCloseable {
  /** For a ResourceManager that keeps its connections alive, but has stopped answering. */
  private static final long ANSWER_SECONDS = 60;

  /** For a peer that neither answers nor refuses. A busy machine needs seconds to connect. */
  private static final long FIRST_ANSWER_SECONDS = 10;

  /** A hand-over, or asking a standby first, takes less and is not worth a word. */
  private static final Duration QUIET_WAIT = Duration.ofSeconds(1);

  private final ResourceManagerConnections resourceManagers;
  private final MaxWait maxWait;
  private final String onBehalfOf;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final AtomicBoolean saidToBeWaiting = new AtomicBoolean();
  private volatile boolean reached;

  RetryingCalls(ResourceManagerConnections resourceManagers, MaxWait maxWait, String onBehalfOf) {
    this.resourceManagers = resourceManagers;
    this.maxWait = maxWait;
    this.onBehalfOf = onBehalfOf;
  }

  Trust trust() {
    return resourceManagers.trust();
  }

  <T> T call(Function<Channel, T> call) {
    return repeat(
        new Backoff(Clock.SYSTEM),
        channel -> call.apply(ClientInterceptors.intercept(channel, new AnswerDeadline())));
  }

  /** Reads a stream, opening it again after a break, up to the first message that is wanted. */
  <T> T readUntil(Function<Channel, Iterator<T>> open, Predicate<T> wanted) {
    Backoff backoff = new Backoff(Clock.SYSTEM);
    return repeat(
        backoff,
        channel -> {
          try (Context.CancellableContext scope = Context.current().withCancellation()) {
            Iterator<T> messages = openIn(scope, open, channel);
            while (messages.hasNext()) {
              T message = messages.next();
              backoff.succeeded();
              if (wanted.test(message)) {
                return message;
              }
            }
            throw new WeftException(ErrorCode.UNAVAILABLE, "the stream ended early");
          }
        });
  }

  @Override
  public void close() {
    closed.countDown();
    resourceManagers.close();
  }

  /** Only the stream belongs to the scope, and not the calls that its reader makes. */
  private static <T> T openIn(Context scope, Function<Channel, T> open, Channel channel) {
    Context outer = scope.attach();
    try {
      return open.apply(channel);
    } finally {
      scope.detach(outer);
    }
  }

  private <T> T repeat(Backoff backoff, Function<Channel, T> call) {
    WeftException refusal = null;
    while (true) {
      try {
        if (refusal != null && !resourceManagers.replaceRefusedToken()) {
          throw refusal;
        }
        Channel leader = OnBehalfOf.user(onBehalfOf, resourceManagers.leader());
        if (!reached) {
          checkReachable(leader);
        }
        return call.apply(leader);
      } catch (StatusRuntimeException | WeftException failure) {
        WeftException typed = RpcErrors.fromWire(failure);
        boolean isFirstRefusal =
            refusal == null
                && failure instanceof StatusRuntimeException
                && typed.code() == ErrorCode.UNAUTHENTICATED;
        refusal = isFirstRefusal ? typed : null;
        if (!isFirstRefusal) {
          prepareRetry(backoff, typed);
        }
      }
    }
  }

  /** A call that is always answered at once, so that it can have a deadline. */
  private void checkReachable(Channel leader) {
    ClientServiceGrpc.newBlockingStub(leader)
        .withDeadlineAfter(FIRST_ANSWER_SECONDS, TimeUnit.SECONDS)
        .getCluster(GetClusterRequest.getDefaultInstance());
    reached = true;
  }

  private void prepareRetry(Backoff backoff, WeftException failure) {
    if (!failure.isRetryable()) {
      throw failure;
    }
    if (failure.code() != ErrorCode.UNAVAILABLE) {
      reached = true;
    }
    Duration patience = patienceAfter(failure);
    if (backoff.hasFailedFor(patience)) {
      throw unreachable(failure);
    }
    if (!backoff.isFailing()) {
      saidToBeWaiting.set(false);
    }
    boolean waitsLong = patience.compareTo(MaxWait.INTERACTIVE.atFirst()) > 0;
    if (waitsLong && backoff.hasFailedFor(QUIET_WAIT) && !saidToBeWaiting.getAndSet(true)) {
      LoggerFactory.getLogger(WeftClient.class)
          .warn(
              "Waiting for the ResourceManager at {}: {}", resourceManagers, failure.getMessage());
    }
    resourceManagers.tryNext();
    pause(backoff.failed());
  }

  /** A certificate that is refused from the start is a mistake, which waiting does not mend. */
  private Duration patienceAfter(WeftException failure) {
    if (reached) {
      return maxWait.later();
    }
    return RefusedCertificateException.behind(failure).isPresent()
        ? MaxWait.INTERACTIVE.atFirst()
        : maxWait.atFirst();
  }

  void pause(Duration pause) {
    try {
      if (closed.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
        throw WeftException.invalidRequest("The connection to the cluster has been closed.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WeftException(
          ErrorCode.INVALID_REQUEST, "Interrupted while waiting for the ResourceManager.", e);
    }
  }

  private WeftException unreachable(WeftException cause) {
    String remedy =
        RefusedCertificateException.behind(cause).isPresent()
            ? "Check the address, and that your credentials and the daemon's are current."
            : "Start it, or correct yarn.resourcemanager.address.";
    return new WeftException(
        ErrorCode.UNAVAILABLE,
        "Cannot reach the ResourceManager at %s (%s). %s"
            .formatted(resourceManagers, cause.getMessage(), remedy),
        cause);
  }

  private static final class AnswerDeadline implements ClientInterceptor {
    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(
        MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
      return next.newCall(method, options.withDeadlineAfter(ANSWER_SECONDS, TimeUnit.SECONDS));
    }
  }
}
