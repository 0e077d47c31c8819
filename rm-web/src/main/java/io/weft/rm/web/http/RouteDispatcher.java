package io.weft.rm.web.http;

import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.weft.common.authority.ConcurrencyLimiter;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.web.HttpErrors;
import io.weft.proto.ErrorCode;
import io.weft.proto.Standing;
import io.weft.rm.service.FrontEndContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one way to a route's handler: past the leader's check and authentication. */
public final class RouteDispatcher {
  /** The server has a thread for each. */
  public static final int MOST_REQUESTS = 96;

  private static final int PROBE_TIMEOUT_MS = 1_000;

  private static final Logger LOG = LoggerFactory.getLogger(RouteDispatcher.class);

  private final ConcurrencyLimiter limiter =
      new ConcurrencyLimiter("requests", MOST_REQUESTS / 3, MOST_REQUESTS);
  private final Authenticator authenticator;
  private final Supplier<Standing> standing;

  public RouteDispatcher(
      FrontEndContext daemon, WebSessions sessions, Optional<SpnegoAuthenticator> spnego) {
    this.authenticator = new Authenticator(daemon, sessions, spnego);
    this.standing = daemon.knownLeader()::current;
  }

  /** What holds for every response, unless its route says otherwise. */
  public static void protect(Context http) {
    http.header(Header.CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'")
        .header(Header.X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(Header.REFERRER_POLICY, "no-referrer")
        .header(Header.CACHE_CONTROL, "no-store");
  }

  public void serve(RouteGroup group, Route route, Context http) {
    try {
      if (route.leaderOnly() && !standing.get().getActive()) {
        throw new WeftException(
            ErrorCode.NOT_LEADER, "This ResourceManager is a standby, and no other leads yet.");
      }
      WebRequest call = authenticator.admit(route, http);
      http.attribute(WebRequest.class.getName(), call);
      WebSessions.offerHandOver(call, standing.get());
      try (ConcurrencyLimiter.Permit permit = limiter.take(call.caller())) {
        route.handler().handle(call);
      }
    } catch (IOException e) {
      refuse(
          group,
          route,
          http,
          new WeftException(ErrorCode.UNAVAILABLE, String.valueOf(e.getMessage()), e));
    } catch (HttpResponseException e) {
      http.status(e.getStatus());
      group.explain(http, WeftException.invalidRequest(String.valueOf(e.getMessage())));
    } catch (RuntimeException e) {
      WeftException failure = RpcErrors.fromWire(e);
      if (failure.code() == ErrorCode.INTERNAL) {
        LOG.error("{} failed unexpectedly", route, e);
      }
      refuse(group, route, http, failure);
    }
  }

  private void refuse(RouteGroup group, Route route, Context http, WeftException refusal) {
    if (WebRequest.isStreaming(http)) {
      // Otherwise half a reply would pass for a whole one, or share a page with our refusal.
      ServletContextRequest.getServletContextRequest(http.req()).getServletChannel().abort(refusal);
      return;
    }
    Standing now = standing.get();
    String leader = now.getLeader().getWebUrl();
    if (refusal.code() == ErrorCode.NOT_LEADER
        && !leader.isEmpty()
        // A page that comes from a dead leader waits here, until the election has noticed too.
        && !leader.equals(http.queryParam("silent"))
        && !leader.equals(now.getSelf().getWebUrl())
        // The election names a dead leader until its session ends, and a page sent there is lost.
        && (!isFromOurScript(http) || isListening(Endpoint.parse(now.getLeader().getAddress())))) {
      sendTo(leader, http);
      return;
    }
    http.status(HttpErrors.status(refusal.code()));
    if (refusal.code() == ErrorCode.UNAUTHENTICATED) {
      authenticator.challenge(route, http);
    } else if (refusal.isRetryable()) {
      http.header("Retry-After", "1");
    }
    group.explain(http, refusal);
  }

  private static boolean isFromOurScript(Context http) {
    return "same-origin".equals(http.header("Sec-Fetch-Site"))
        && "cors".equals(http.header("Sec-Fetch-Mode"));
  }

  private static boolean isListening(Endpoint daemon) {
    try (Socket probe = new Socket()) {
      probe.connect(new InetSocketAddress(daemon.dialledHost(), daemon.port()), PROBE_TIMEOUT_MS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private static void sendTo(String leader, Context http) {
    // Our script cannot follow a redirect to another origin, so it is told where to take the page.
    if (isFromOurScript(http)) {
      http.status(HttpStatus.SERVICE_UNAVAILABLE).header("Weft-Leader", leader);
    } else {
      String query = http.queryString();
      http.status(HttpStatus.TEMPORARY_REDIRECT)
          .header(Header.LOCATION, leader + http.path() + (query == null ? "" : "?" + query));
    }
    http.result("This ResourceManager is a standby. The leader is at " + leader + ".\n");
  }
}
