package io.weft.common.rpc;

import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.Caller;
import io.weft.common.authority.CallerLimitKeys;
import io.weft.common.authority.Rule;
import io.weft.common.errors.WeftException;
import io.weft.common.resources.Sizes;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Counts the calls that each user has open on one server, and the bytes of their requests, as these
 * arrive. A user's ApplicationMasters and tasks count with the user.
 */
final class OpenCallLimiter extends ServerStreamTracer.Factory {
  /** The meter of the call that this thread is serving. */
  static final Context.Key<Meter> METER = Context.key("weft meter");

  private static final class Account {
    private int calls;
    private long bytes;
  }

  private final ServerLimits limits;
  private final Map<String, Account> accounts = new HashMap<>();

  OpenCallLimiter(ServerLimits limits) {
    this.limits = limits;
  }

  @Override
  public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
    return new Meter();
  }

  private synchronized Account open(String holder, int maxCalls) {
    Account account = accounts.computeIfAbsent(holder, unused -> new Account());
    if (account.calls >= maxCalls) {
      throw new WeftException(
          ErrorCode.OVERLOADED,
          "The %s has %d calls open, which is the limit (%s)."
              .formatted(holder, maxCalls, CallerLimitKeys.OPEN_CALLS_PER_USER.name()));
    }
    account.calls++;
    return account;
  }

  private synchronized long charge(Account account, long bytes) {
    account.bytes += bytes;
    return account.bytes;
  }

  private synchronized void close(String holder, Account account, long bytes) {
    account.bytes -= bytes;
    if (--account.calls == 0) {
      accounts.remove(holder);
    }
  }

  private record Admission(
      Rule rule, Caller caller, String holder, Account account, boolean unary) {}

  /** One call's share. It belongs to the call's network thread. */
  final class Meter extends ServerStreamTracer {
    private @Nullable Admission admission;
    private CompletableFuture<?> work = CompletableFuture.completedFuture(null);
    private long bytes;

    @Override
    public Context filterContext(Context context) {
      return context.withValue(METER, this);
    }

    /** Nothing of the request is read before this. */
    void admit(Rule rule, Caller caller, boolean unary) {
      boolean isUser = !caller.isAnonymous() && caller.token().getRole() != Role.NODE;
      String holder = isUser ? "user " + caller.token().getSubject() : caller.principal();
      admission =
          new Admission(rule, caller, holder, open(holder, limits.openCallsFor(caller)), unary);
    }

    /** A request that its client has cancelled takes memory for as long as the work goes on. */
    void holdUntil(CompletableFuture<?> answer) {
      work = answer;
    }

    /** What this throws ends the call, as gRPC's own limit on size does from the same place. */
    @Override
    public void inboundWireSize(long more) {
      if (admission == null) {
        return;
      }
      bytes += more;
      long inAll = charge(admission.account(), more);
      int limit = ServerLimits.messageBytesFor(admission.rule(), admission.caller());
      if (bytes > limit) {
        throw refusal(
            admission,
            Status.RESOURCE_EXHAUSTED,
            "The request is over the limit of %s. Ship large data as files."
                .formatted(Sizes.ofBytes(limit)));
      }
      if (inAll > ServerLimits.MAX_BYTES_PER_USER) {
        throw refusal(
            admission,
            Status.UNAVAILABLE,
            "The %s has over %s of requests under way, which is the limit. Slow down."
                .formatted(admission.holder(), Sizes.ofBytes(ServerLimits.MAX_BYTES_PER_USER)));
      }
    }

    @Override
    public void inboundMessageRead(int sequence, long wireBytes, long uncompressedBytes) {
      if (admission != null && !admission.unary()) {
        charge(admission.account(), -bytes);
        bytes = 0;
      }
    }

    @Override
    public void streamClosed(Status status) {
      Admission ended = admission;
      long held = bytes;
      admission = null;
      if (ended != null) {
        var unused =
            work.whenComplete((value, failure) -> close(ended.holder(), ended.account(), held));
      }
    }
  }

  private static StatusRuntimeException refusal(Admission call, Status status, String why) {
    AuditLog.LOG.failed(
        call.rule(), call.caller(), "", new WeftException(ErrorCode.OVERLOADED, why));
    return status.withDescription(why).asRuntimeException();
  }
}
