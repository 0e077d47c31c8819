package io.weft.common.rpc;

import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A call that is ended once the token that opened it has expired, been revoked or lost its key. To
 * both sides that looks like a broken connection: the caller comes back with a newer token, or is
 * told then why its old one is refused. A call is for one thread at a time, and the cut comes from
 * another than the service's, so sending is synchronized.
 */
final class ExpiringCall<Q, A> extends SimpleForwardingServerCall<Q, A> {
  private final TokenVerifier verifier;
  private final Token token;
  private boolean closed;
  private volatile boolean cut;

  private ExpiringCall(ServerCall<Q, A> call, TokenVerifier verifier, Token token) {
    super(call);
    this.verifier = verifier;
    this.token = token;
  }

  static <Q, A> ServerCallHandler<Q, A> around(
      ServerCallHandler<Q, A> service, TokenVerifier verifier, Token token) {
    return (call, headers) -> new ExpiringCall<>(call, verifier, token).start(headers, service);
  }

  private Listener<Q> start(Metadata headers, ServerCallHandler<Q, A> service) {
    Listener<Q> listener = service.startCall(this, headers);
    Runnable endWatch = watchToken();
    return new SimpleForwardingServerCallListener<>(listener) {
      @Override
      public void onMessage(Q message) {
        if (!cut) {
          super.onMessage(message);
        }
      }

      @Override
      public void onHalfClose() {
        if (!cut) {
          super.onHalfClose();
        }
      }

      @Override
      public void onCancel() {
        endWatch.run();
        super.onCancel();
      }

      @Override
      public void onComplete() {
        endWatch.run();
        if (cut) {
          super.onCancel();
        } else {
          super.onComplete();
        }
      }
    };
  }

  @Override
  public synchronized void sendHeaders(Metadata headers) {
    if (!cut) {
      super.sendHeaders(headers);
    }
  }

  @Override
  public synchronized void sendMessage(A message) {
    if (!cut) {
      super.sendMessage(message);
    }
  }

  @Override
  public synchronized void close(Status status, Metadata trailers) {
    if (!closed) {
      closed = true;
      super.close(status, trailers);
    }
  }

  /** Returns what ends the watch. */
  private Runnable watchToken() {
    Runnable unwatch = verifier.watch(this::verifyAgain);
    // For a change between the call's authentication and the line above.
    verifyAgain();
    long expiresAtMs = token.claims().getExpiresAtMs();
    if (expiresAtMs == 0) {
      return unwatch;
    }
    long leftMs = expiresAtMs - Clock.SYSTEM.wallMs();
    Future<?> expiry =
        NetworkThreads.threads()
            .schedule(() -> cut("The token has expired."), leftMs, TimeUnit.MILLISECONDS);
    return () -> {
      unwatch.run();
      expiry.cancel(false);
    };
  }

  private void verifyAgain() {
    try {
      verifier.verify(token);
    } catch (WeftException refusal) {
      cut(refusal.getMessage());
    }
  }

  private synchronized void cut(String reason) {
    if (!closed) {
      cut = true;
      RpcErrors.close(this, new WeftException(ErrorCode.UNAVAILABLE, reason));
    }
  }
}
