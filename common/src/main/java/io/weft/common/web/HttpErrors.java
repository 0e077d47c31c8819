package io.weft.common.web;

import io.weft.proto.ErrorCode;
import java.util.Map;

/** How the daemons' web servers refuse a request. */
public final class HttpErrors {
  record RemoteException(String exception, String message, String javaClassName) {}

  private HttpErrors() {}

  public static int status(ErrorCode code) {
    return switch (code) {
      case UNAUTHENTICATED -> 401;
      case ACCESS_DENIED -> 403;
      case APPLICATION_NOT_FOUND,
          ATTEMPT_NOT_FOUND,
          CONTAINER_NOT_FOUND,
          NODE_NOT_FOUND,
          QUEUE_NOT_FOUND ->
          404;
      case OVERLOADED -> 429;
      case UNAVAILABLE, NOT_LEADER -> 503;
      case NOT_SUPPORTED -> 501;
      case INTERNAL, UNRECOGNIZED -> 500;
      default -> 400;
    };
  }

  /** The body that YARN's REST API gives with that status, for a {@link RestFormat} to write. */
  public static Object restReply(int status, String message) {
    String className =
        switch (status) {
          case 400 -> "org.apache.hadoop.yarn.webapp.BadRequestException";
          case 401 -> "org.apache.hadoop.security.authorize.AuthorizationException";
          case 403 -> "org.apache.hadoop.yarn.webapp.ForbiddenException";
          case 404 -> "org.apache.hadoop.yarn.webapp.NotFoundException";
          default -> "org.apache.hadoop.yarn.exceptions.YarnException";
        };
    String name = className.substring(className.lastIndexOf('.') + 1);
    return Map.of("RemoteException", new RemoteException(name, message, className));
  }
}
