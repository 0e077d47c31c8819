package io.weft.common.rpc;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.StatusRuntimeException;
import io.weft.common.errors.WeftException;
import io.weft.common.tls.RefusedCertificateException;
import io.weft.proto.ErrorCode;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.slf4j.LoggerFactory;

/** Carries a {@link WeftException} across a call, code and message intact. */
public final class RpcErrors {
  private static final Metadata.Key<String> CODE =
      Metadata.Key.of("weft-error", Metadata.ASCII_STRING_MARSHALLER);

  /** gRPC allows 8 KiB of trailers, and may spend nine bytes on a character. */
  private static final int MAX_MESSAGE_CHARS = 800;

  private RpcErrors() {}

  /** For the server: what to end the call with. An unexpected failure is logged here. */
  public static StatusRuntimeException toWire(Throwable failure) {
    WeftException error = fromWire(failure);
    if (error.code() == ErrorCode.INTERNAL) {
      LoggerFactory.getLogger(RpcErrors.class).error("A call failed unexpectedly", failure);
    }
    String message = error.getMessage();
    if (message.length() > MAX_MESSAGE_CHARS) {
      message = message.substring(0, MAX_MESSAGE_CHARS) + "...";
    }
    Metadata trailers = new Metadata();
    trailers.put(CODE, error.code().name());
    return status(error.code()).withDescription(message).asRuntimeException(trailers);
  }

  static void close(ServerCall<?, ?> call, WeftException refusal) {
    StatusRuntimeException wire = toWire(refusal);
    call.close(wire.getStatus(), Objects.requireNonNull(wire.getTrailers()));
  }

  /** For the client: the typed form of whatever a stub, or a future of its answer, threw. */
  public static WeftException fromWire(Throwable failure) {
    if (failure instanceof WeftException typed) {
      return typed;
    }
    Throwable cause = failure.getCause();
    if (cause != null
        && (failure instanceof CompletionException || failure instanceof ExecutionException)) {
      return fromWire(cause);
    }
    if (!(failure instanceof StatusRuntimeException || failure instanceof StatusException)) {
      return new WeftException(ErrorCode.INTERNAL, failure.toString(), failure);
    }
    Status status = Status.fromThrowable(failure);
    Metadata trailers = Status.trailersFromThrowable(failure);
    String named = trailers == null ? null : trailers.get(CODE);
    String description = Objects.toString(status.getDescription(), status.getCode().name());
    for (ErrorCode code : ErrorCode.values()) {
      if (code.name().equals(named)) {
        return new WeftException(code, description, failure);
      }
    }
    if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
      return new WeftException(code(status), "it did not answer in time", failure);
    }
    String detail =
        cause == null ? null : RefusedCertificateException.behind(cause).orElse(cause.getMessage());
    return new WeftException(code(status), Objects.toString(detail, description), failure);
  }

  private static Status status(ErrorCode code) {
    return switch (code) {
      case INVALID_REQUEST, INVALID_RESOURCE_REQUEST, INVALID_CONFIGURATION ->
          Status.INVALID_ARGUMENT;
      case UNAUTHENTICATED -> Status.UNAUTHENTICATED;
      case ACCESS_DENIED, INVALID_GRANT -> Status.PERMISSION_DENIED;
      case UNAVAILABLE, NOT_LEADER -> Status.UNAVAILABLE;
      case OVERLOADED -> Status.RESOURCE_EXHAUSTED;
      case STALE_EPOCH, MASTER_NOT_REGISTERED -> Status.FAILED_PRECONDITION;
      case APPLICATION_NOT_FOUND,
          ATTEMPT_NOT_FOUND,
          CONTAINER_NOT_FOUND,
          NODE_NOT_FOUND,
          QUEUE_NOT_FOUND ->
          Status.NOT_FOUND;
      case NOT_SUPPORTED -> Status.UNIMPLEMENTED;
      case INTERNAL, UNRECOGNIZED -> Status.INTERNAL;
    };
  }

  /** For failures that gRPC itself reports. */
  private static ErrorCode code(Status status) {
    return switch (status.getCode()) {
      case UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED, UNKNOWN, INTERNAL -> ErrorCode.UNAVAILABLE;
      case RESOURCE_EXHAUSTED -> ErrorCode.INVALID_REQUEST;
      case UNIMPLEMENTED -> ErrorCode.NOT_SUPPORTED;
      default -> ErrorCode.INTERNAL;
    };
  }
}
