package io.weft.nm.web;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectDecoder;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.metrics.MetricsExposition;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.tls.ServerIdentity;
import io.weft.common.web.HttpErrors;
import io.weft.common.web.RestFormat;
import io.weft.nm.core.NodeStatistics;
import io.weft.nm.frontend.NodeCondition;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** The one way to what a {@link NodeRoute} serves: past its rule, and with refusals audited. */
final class NodeRoutes {
  private final NodeFrontEndContext node;
  private final NodeCondition condition;
  private final NodeAccess access;
  private final NodeResources resources;
  private final LogResources logs;

  NodeRoutes(NodeFrontEndContext node) {
    this.node = node;
    this.condition = node.condition();
    this.access =
        new NodeAccess(node.settings(), node.access(), node.binding().advertised().host());
    this.resources = new NodeResources(node, access);
    this.logs = new LogResources(node, access);
  }

  int maxHeaderBytes() {
    return access.takesTickets()
        ? TicketAcceptor.MAX_HTTP_HEADER_BYTES
        : HttpObjectDecoder.DEFAULT_MAX_HEADER_SIZE;
  }

  HttpReply answer(HttpRequest http, InetAddress peer) {
    if (http.decoderResult().isFailure()) {
      return HttpReply.text(400, "That is not an HTTP request, or its head is too long.");
    }
    QueryStringDecoder uri = new QueryStringDecoder(http.uri());
    Optional<NodeRoute> route = NodeRoute.of(uri.rawPath());
    if (route.isEmpty()) {
      return refuse(
          http,
          404,
          "A node serves /metrics, /healthz, /readyz, and the routes under /ws/v1/node that docs/reference/rest.md lists.");
    }
    if (access.takesTickets() && http.method().equals(HttpMethod.OPTIONS)) {
      // Hadoop's Java client asks this before each call, and gives up unless the answer is 200.
      return HttpReply.text(200, "ok").with("Allow", "GET, HEAD");
    }
    if (!Set.of(HttpMethod.GET, HttpMethod.HEAD).contains(http.method())) {
      return refuse(http, 405, "Nothing here can be changed.").with("Allow", "GET, HEAD");
    }
    NodeRequest request =
        new NodeRequest(route.get(), uri, http.headers(), peer.getHostAddress(), Optional.empty());
    Optional<Caller> caller = Optional.empty();
    try {
      Optional<NodeRequest> admitted = access.admit(request);
      caller = admitted.map(NodeAccess::caller);
      HttpReply reply = serve(admitted.orElse(request));
      return admitted
          .flatMap(NodeRequest::holder)
          .flatMap(holder -> holder.ticket().replyHeader())
          .map(proof -> reply.with("WWW-Authenticate", proof))
          .orElse(reply);
    } catch (IOException | RuntimeException e) {
      WeftException refusal = e instanceof IOException ? unreadable(e) : RpcErrors.fromWire(e);
      if (refusal.code() == ErrorCode.INTERNAL) {
        LoggerFactory.getLogger(NodeRoutes.class).warn("Cannot serve {}", route.get().path(), e);
        return refuse(http, 500, "That failed. The node's log says why.");
      }
      audit(request, caller, refusal);
      return refuse(http, HttpErrors.status(refusal.code()), refusal.getMessage());
    }
  }

  private HttpReply serve(NodeRequest request) throws IOException {
    return switch (request.route()) {
      case HEALTH -> status(condition.loopHealth().responds(), "stalled");
      case READINESS -> status(condition.ready().getAsBoolean(), "not taking work");
      case METRICS -> HttpReply.of(200, MetricsExposition.CONTENT_TYPE, metrics());
      case LOG_PAGES -> redirect(request.uri().uri());
      case ROOT, INFO -> request.reply(resources.info());
      case SERVICES -> request.reply(resources.services());
      case APPLICATIONS -> request.reply(resources.applications(request));
      case APPLICATION -> request.reply(resources.application(request));
      case CONTAINERS -> request.reply(resources.containers(request));
      case CONTAINER -> request.reply(resources.container(request));
      case LOGS -> request.reply(logs.list(request));
      case LOG, LOG_BY_OLDER_PATH -> logs.read(request);
    };
  }

  /** A refusal behind it, as of a user who has no account here, is no reason to try again. */
  private static WeftException unreadable(Exception failure) {
    return Throwables.getRootCause(failure) instanceof WeftException refusal
        ? refusal
        : new WeftException(
            ErrorCode.UNAVAILABLE, "That cannot be read now: " + FailureMessages.describe(failure));
  }

  private static void audit(NodeRequest request, Optional<Caller> caller, WeftException refusal) {
    String operation = "GET " + request.route().path();
    if (caller.isPresent()) {
      AuditLog.LOG.failed(
          Rule.read(operation, Rule.USERS), caller.get(), request.uri().rawPath(), refusal);
    } else {
      AuditLog.LOG.refusedUnknown(operation, NodeRequest.TRANSPORT, request.address(), refusal);
    }
  }

  private HttpReply redirect(String target) {
    String pages = condition.webUrl().get();
    if (pages.isEmpty()) {
      return HttpReply.text(503, "The node knows of no web UI. Use 'weft logs'.");
    }
    if (!CharMatcher.inRange('!', '~').matchesAllOf(target)) {
      return HttpReply.text(400, "The path has characters that must be percent-encoded.");
    }
    return HttpReply.text(302, "The ResourceManager shows logs.").with("Location", pages + target);
  }

  private HttpReply refuse(HttpRequest http, int status, String message) {
    HttpReply reply = HttpReply.text(status, message);
    if (http.uri().startsWith(NodeRoute.REST_ROOT)) {
      RestFormat format = RestFormat.accepted(http.headers().get("Accept"));
      reply =
          HttpReply.of(
              status, format.contentType(), format.toBytes(HttpErrors.restReply(status, message)));
    }
    String scheme = access.takesTickets() ? TicketAcceptor.HTTP_SCHEME : "Bearer";
    return status == 401 ? reply.with("WWW-Authenticate", scheme) : reply;
  }

  private static HttpReply status(boolean good, String otherwise) {
    return good ? HttpReply.text(200, "ok") : HttpReply.text(503, otherwise);
  }

  /** No label names a user, an application or a container. */
  private byte[] metrics() throws IOException {
    MetricsExposition metrics = new MetricsExposition();
    metrics.histogram(
        "weft_nm_event_loop_lag_seconds",
        "How long events waited for the event loop.",
        condition.loopLag().toProto());
    metrics.expiries(
        node.binding().identity().map(ServerIdentity::expiry),
        Map.of("node_token", node.access().token().claims()));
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
