package io.weft.common.rpc;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Rules;
import io.weft.common.errors.WeftException;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.function.Consumer;

/** Lets a call reach its service only with a valid token that the method's rule allows. */
record AuthenticationInterceptor(TokenVerifier verifier, Rules rules, Consumer<Caller> policy)
    implements ServerInterceptor {
  static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  static final String SCHEME = "Bearer ";

  static final String TRANSPORT = "grpc";

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    Rule rule = rules.of(Objects.requireNonNull(call.getMethodDescriptor().getBareMethodName()));
    boolean unary = call.getMethodDescriptor().getType() == MethodType.UNARY;
    Token token = null;
    Caller caller;
    try {
      if (!rule.needsToken()) {
        caller = Caller.anonymous(TRANSPORT, addressOf(call));
      } else {
        token = tokenIn(headers);
        String onBehalfOf = Objects.toString(headers.get(OnBehalfOf.HEADER), "");
        caller = new Caller(verifier.verify(token), TRANSPORT, addressOf(call), onBehalfOf);
      }
    } catch (WeftException refusal) {
      AuditLog.LOG.refusedUnknown(rule.operation(), TRANSPORT, addressOf(call), refusal);
      return refuse(call, refusal);
    }
    try {
      rule.require(caller);
      policy.accept(caller);
      OpenCallLimiter.METER.get().admit(rule, caller, unary);
    } catch (WeftException refusal) {
      AuditLog.LOG.failed(rule, caller, "", refusal);
      return refuse(call, refusal);
    }
    // Besides streams, ApplicationMasters hold their clients' calls until there is news.
    boolean mayLast = !unary || (caller.token().hasApplication() && !caller.token().hasAttempt());
    ServerCallHandler<Q, A> handler =
        token != null && mayLast ? ExpiringCall.around(next, verifier, token) : next;
    return Contexts.interceptCall(
        Context.current().withValue(GrpcFutures.CALLER, caller), call, headers, handler);
  }

  private static Token tokenIn(Metadata headers) {
    String header = headers.get(AUTHORIZATION);
    if (header == null || !header.startsWith(SCHEME)) {
      throw new WeftException(ErrorCode.UNAUTHENTICATED, "The call carries no token.");
    }
    return Token.decode(header.substring(SCHEME.length()));
  }

  private static String addressOf(ServerCall<?, ?> call) {
    return call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR)
            instanceof InetSocketAddress peer
        ? peer.getAddress().getHostAddress()
        : "";
  }

  private static <Q> ServerCall.Listener<Q> refuse(ServerCall<Q, ?> call, WeftException refusal) {
    RpcErrors.close(call, refusal);
    return new ServerCall.Listener<>() {};
  }
}
