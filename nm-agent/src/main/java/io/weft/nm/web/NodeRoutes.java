package io.weft.nm.web;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.INTERNAL_SERVER_ERROR;
import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.weft.common.authority.AuditLog;
import io.weft.common.errors.WeftException;
import io.weft.common.metrics.MetricsExposition;
import io.weft.nm.core.NodeStatistics;
import io.weft.nm.frontend.NodeCondition;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * All that a node serves over HTTP, and to whom.
 *
 * @param readerCheck is given a request's Authorization header, and throws to refuse it
 */
record NodeRoutes(NodeCondition condition, Consumer<String> readerCheck) {
  static final String TRANSPORT = "http";

  private static final String TEXT = "text/plain; charset=utf-8";

  /** A path that ends in a slash stands for all below it. */
  enum Route {
    HEALTH("/healthz", false),
    READINESS("/readyz", false),
    METRICS("/metrics", true),
    /** Spark links to these. The ResourceManager's page checks who is asking. */
    LOGS("/node/containerlogs/", false);

    final String path;
    final boolean needsToken;

    Route(String path, boolean needsToken) {
      this.path = path;
      this.needsToken = needsToken;
    }

    static Optional<Route> of(String path) {
      return Arrays.stream(values())
          .filter(
              route ->
                  route.path.endsWith("/") ? path.startsWith(route.path) : path.equals(route.path))
          .findFirst();
    }
  }

  FullHttpResponse answer(HttpRequest request, InetAddress peer) {
    if (request.decoderResult().isFailure()) {
      return text(BAD_REQUEST, "That is not an HTTP request, or its head is too long.");
    }
    Optional<Route> route = Route.of(new QueryStringDecoder(request.uri()).rawPath());
    if (route.isEmpty()) {
      return text(NOT_FOUND, "A node serves /metrics, /healthz and /readyz.");
    }
    if (!Set.of(HttpMethod.GET, HttpMethod.HEAD).contains(request.method())) {
      return with("Allow", "GET, HEAD", text(METHOD_NOT_ALLOWED, "Nothing here can be changed."));
    }
    try {
      if (route.get().needsToken) {
        readerCheck.accept(request.headers().get("Authorization", ""));
      }
      return switch (route.get()) {
        case HEALTH -> status(condition.loopHealth().responds(), "stalled");
        case READINESS -> status(condition.ready().getAsBoolean(), "not taking work");
        case METRICS -> reply(OK, MetricsExposition.CONTENT_TYPE, metrics());
        case LOGS -> redirect(request.uri());
      };
    } catch (WeftException refusal) {
      AuditLog.LOG.refusedUnknown(
          "GET " + route.get().path, TRANSPORT, peer.getHostAddress(), refusal);
      return refuse(refusal);
    } catch (IOException | RuntimeException failure) {
      LoggerFactory.getLogger(NodeRoutes.class).warn("Cannot serve {}", route.get().path, failure);
      return text(INTERNAL_SERVER_ERROR, "That failed. The node's log says why.");
    }
  }

  private FullHttpResponse redirect(String target) {
    String pages = condition.webUrl().get();
    if (pages.isEmpty()) {
      return text(SERVICE_UNAVAILABLE, "The node knows of no web UI. Use 'weft logs'.");
    }
    if (!CharMatcher.inRange('!', '~').matchesAllOf(target)) {
      return text(BAD_REQUEST, "The path has characters that must be percent-encoded.");
    }
    return with("Location", pages + target, text(FOUND, "The ResourceManager shows logs."));
  }

  private static FullHttpResponse refuse(WeftException refusal) {
    return switch (refusal.code()) {
      case UNAUTHENTICATED ->
          with("WWW-Authenticate", "Bearer", text(UNAUTHORIZED, refusal.getMessage()));
      case ACCESS_DENIED -> text(FORBIDDEN, refusal.getMessage());
      default -> text(SERVICE_UNAVAILABLE, refusal.getMessage());
    };
  }

  private static FullHttpResponse status(boolean good, String otherwise) {
    return good ? text(OK, "ok") : text(SERVICE_UNAVAILABLE, otherwise);
  }

  private static FullHttpResponse text(HttpResponseStatus status, String line) {
    return reply(status, TEXT, (line + "\n").getBytes(UTF_8));
  }

  private static FullHttpResponse reply(HttpResponseStatus status, String type, byte[] body) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
    response
        .headers()
        .set("Content-Type", type)
        .setInt("Content-Length", body.length)
        .set("X-Content-Type-Options", "nosniff")
        .set("Cache-Control", "no-store");
    return response;
  }

  private static FullHttpResponse with(String header, String value, FullHttpResponse response) {
    response.headers().set(header, value);
    return response;
  }

  /** No label names a user, an application or a container. */
  private byte[] metrics() throws IOException {
    MetricsExposition metrics = new MetricsExposition();
    metrics.histogram(
        "weft_nm_event_loop_lag_seconds",
        "How long events waited for the event loop.",
        condition.loopLag().toProto());
    // A loop that is stuck must not hide its own lag.
    if (condition.loopHealth().responds()) {
      addStatistics(metrics, condition.statistics().get().join());
    }
    return metrics.toBytes();
  }

  private static void addStatistics(MetricsExposition metrics, NodeStatistics node) {
    metrics.gauge(
        "weft_nm_registered",
        "1 while it is in touch with a ResourceManager.",
        node.registered() ? 1 : 0);
    metrics.gauge(
        "weft_nm_healthy", "1 while its disks and health script pass.", node.healthy() ? 1 : 0);
    metrics.amounts("weft_nm_capacity", "What it offers.", node.capacity().toProto());
    metrics.amounts(
        "weft_nm_allocated", "What its containers were granted.", node.allocated().toProto());
    metrics.gauge("weft_nm_used_memory_bytes", "What its containers use.", node.usedBytes());
    metrics.gauge("weft_nm_containers", "Containers that have not ended.", node.running());
    metrics.counter(
        "weft_nm_containers_started", "Containers that it has taken on.", node.started());
    metrics.exits(
        "weft_nm_containers_ended", "Containers that have ended or been killed.", node.exits());
  }
}
