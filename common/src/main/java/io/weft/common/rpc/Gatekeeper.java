package io.weft.common.rpc;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.StatusRuntimeException;
import io.weft.common.errors.WeftException;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.util.Objects;
import java.util.Set;

/** Lets a call reach its service only with a valid token of an allowed role. */
record Gatekeeper(TokenVerifier verifier, Set<Role> allowed) implements ServerInterceptor {
  static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  static final String SCHEME = "Bearer ";

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    TokenIdentifier caller;
    try {
      caller = admit(headers, call.getMethodDescriptor().getFullMethodName());
    } catch (WeftException refusal) {
      StatusRuntimeException wire = RpcErrors.toWire(refusal);
      call.close(wire.getStatus(), Objects.requireNonNull(wire.getTrailers()));
      return new ServerCall.Listener<>() {};
    }
    return Contexts.interceptCall(
        Context.current().withValue(Calls.CALLER, caller), call, headers, next);
  }

  private TokenIdentifier admit(Metadata headers, String method) {
    String header = headers.get(AUTHORIZATION);
    if (header == null || !header.startsWith(SCHEME)) {
      throw new WeftException(ErrorCode.UNAUTHENTICATED, "The call carries no token.");
    }
    TokenIdentifier caller = verifier.verify(Token.decode(header.substring(SCHEME.length())));
    if (!allowed.contains(caller.getRole())) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "A " + caller.getRole().name() + " token may not call " + method + ".");
    }
    return caller;
  }
}
