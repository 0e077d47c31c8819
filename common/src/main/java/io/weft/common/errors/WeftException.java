package io.weft.common.errors;

import io.weft.proto.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * A failure whose message is fit to show a user: it names the cause and, where known, the remedy.
 */
public final class WeftException extends RuntimeException {
  private final ErrorCode code;

  public WeftException(ErrorCode code, String message) {
    this(code, message, null);
  }

  public WeftException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public static WeftException invalidRequest(String message) {
    return new WeftException(ErrorCode.INVALID_REQUEST, message);
  }

  public static WeftException invalidConfiguration(String message) {
    return new WeftException(ErrorCode.INVALID_CONFIGURATION, message);
  }

  public ErrorCode code() {
    return code;
  }

  /** Whether the same call may succeed later, or at another ResourceManager. */
  public boolean isRetryable() {
    return code == ErrorCode.UNAVAILABLE
        || code == ErrorCode.OVERLOADED
        || code == ErrorCode.NOT_LEADER;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
