package io.weft.rm.web.metrics;

import static io.weft.rm.service.Operations.GET_CLUSTER;
import static io.weft.rm.service.Operations.GET_STATISTICS;
import static io.weft.rm.service.Operations.LIST_NODES;
import static io.weft.rm.service.Operations.LIST_QUEUES;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.javalin.http.HttpStatus;
import io.weft.common.containers.NodeEndpoints;
import io.weft.common.ids.NodeId;
import io.weft.common.metrics.LoopHealthCheck;
import io.weft.common.metrics.MetricsExposition;
import io.weft.common.tls.ServerIdentity;
import io.weft.proto.ListNodesRequest;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.rm.scheduler.SchedulerKeys;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.RouteGroup;
import io.weft.rm.web.http.WebRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What Prometheus and a supervisor ask of a ResourceManager, whether it leads or not. */
public final class MonitoringRoutes implements RouteGroup {
  record TargetGroup(List<String> targets, Labels labels) {}

  record Labels(String node, String rack) {}

  private static final ObjectMapper JSON = new ObjectMapper();

  private final FrontEndContext daemon;
  private final Optional<ServerIdentity> identity;
  private final LoopHealthCheck loopHealth;

  public MonitoringRoutes(FrontEndContext daemon, Optional<ServerIdentity> identity) {
    this.daemon = daemon;
    this.identity = identity;
    this.loopHealth = new LoopHealthCheck(daemon.access().loop());
  }

  @Override
  public List<Route> routes() {
    return List.of(
        Route.get(
                "/healthz",
                RouteAccess.ANYONE,
                call -> answerCheck(call, loopHealth.responds(), "stalled"))
            .alsoOnStandby(),
        Route.get(
                "/readyz",
                RouteAccess.ANYONE,
                call -> answerCheck(call, daemon.access().isOpen(), "not leading"))
            .alsoOnStandby(),
        Route.get("/metrics", RouteAccess.READERS, this::metrics).alsoOnStandby(),
        Route.get("/metrics/nodes", RouteAccess.READERS, this::nodeTargets));
  }

  private static void answerCheck(WebRequest call, boolean good, String otherwise) {
    call.http()
        .status(good ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE)
        .contentType("text/plain; charset=utf-8")
        .result((good ? "ok" : otherwise) + "\n");
  }

  private void metrics(WebRequest call) throws IOException {
    MetricsExposition metrics = new MetricsExposition();
    boolean leads = daemon.access().isOpen();
    metrics.gauge("weft_rm_leader", "1 while this ResourceManager leads.", leads ? 1 : 0);
    metrics.counter(
        "weft_rm_takeovers",
        "Times that this process has begun to lead.",
        daemon.knownLeader().takeovers());
    metrics.histogram(
        "weft_rm_event_loop_lag_seconds",
        "How long events waited for the event loop.",
        daemon.access().loop().lag().toProto());
    metrics.gauge(
        "weft_rm_max_live_applications",
        "How many applications may wait or run.",
        daemon.settings().get(SchedulerKeys.MAX_LIVE_APPLICATIONS));
    metrics.expiries(
        identity.map(ServerIdentity::expiry),
        call.credentials()
            .map(shown -> Map.of("scraper_token", shown.token().claims()))
            .orElse(Map.of()));
    // A loop that is stuck must not hide its own lag.
    if (leads && loopHealth.responds()) {
      new ClusterMetrics(metrics)
          .add(
              call.ask(GET_CLUSTER),
              call.ask(GET_STATISTICS),
              call.ask(LIST_QUEUES).getQueuesList());
    }
    call.http().contentType(MetricsExposition.CONTENT_TYPE).result(metrics.toBytes());
  }

  /** In the form of Prometheus's HTTP service discovery. */
  private void nodeTargets(WebRequest call) throws IOException {
    ListNodesRequest present =
        ListNodesRequest.newBuilder()
            .addStates(NodeState.NODE_RUNNING)
            .addStates(NodeState.NODE_UNHEALTHY)
            .addStates(NodeState.NODE_DECOMMISSIONING)
            .build();
    List<TargetGroup> targets =
        call.ask(LIST_NODES, present).getNodesList().stream()
            .map(NodeReport::getAddress)
            .filter(node -> node.containsEndpoints(NodeEndpoints.HTTP))
            .map(MonitoringRoutes::target)
            .toList();
    call.http().contentType("application/json").result(JSON.writeValueAsBytes(targets));
  }

  private static TargetGroup target(NodeAddress node) {
    Labels labels = new Labels(NodeId.from(node.getId()).toString(), node.getRack());
    return new TargetGroup(List.of(NodeEndpoints.httpAddress(node)), labels);
  }
}
