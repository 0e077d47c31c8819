package io.weft.rm.web.http;

import io.javalin.http.HandlerType;
import java.io.IOException;

/**
 * One method and path, with the rule of who may call it.
 *
 * @param path in Javalin's form: {@code {name}} is one segment, and {@code <name>} any number
 * @param leaderOnly whether a standby sends the caller to the leader
 */
public record Route(
    HandlerType method, String path, RouteAccess access, boolean leaderOnly, Handler handler) {

  /** Runs on a thread of the web server, which it may block. It refuses with a WeftException. */
  public interface Handler {
    void handle(WebRequest call) throws IOException;
  }

  public Route {
    if (access == RouteAccess.READERS && !method.equals(HandlerType.GET)) {
      throw new IllegalArgumentException("Only a GET can be opened to all, not " + path);
    }
  }

  public static Route get(String path, RouteAccess access, Handler handler) {
    return new Route(HandlerType.GET, path, access, true, handler);
  }

  public static Route post(String path, RouteAccess access, Handler handler) {
    return new Route(HandlerType.POST, path, access, true, handler);
  }

  public static Route put(String path, RouteAccess access, Handler handler) {
    return new Route(HandlerType.PUT, path, access, true, handler);
  }

  public Route alsoOnStandby() {
    return new Route(method, path, access, false, handler);
  }

  @Override
  public String toString() {
    return method.name() + " " + path;
  }
}
