package io.weft.rm.web.rest;

import static io.weft.rm.service.Operations.GET_CLUSTER;
import static io.weft.rm.service.Operations.GET_STATISTICS;
import static io.weft.rm.service.Operations.GET_USAGE;
import static io.weft.rm.service.Operations.LIST_NODES;
import static io.weft.rm.service.Operations.LIST_QUEUES;

import io.weft.common.config.WeftVersion;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.reports.ClusterJson;
import io.weft.common.reports.JsonShapes;
import io.weft.common.reports.NodeJson;
import io.weft.common.reports.SchedulerJson;
import io.weft.common.reports.UsageFigures;
import io.weft.common.reports.YarnNames;
import io.weft.common.web.RestFormat.Rooted;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.ListNodesRequest;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.QueueStatus;
import io.weft.proto.Standing;
import io.weft.rm.web.http.WebRequest;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.util.VersionInfo;

/** The routes that describe the cluster, its queues and its nodes. */
record ClusterResources(Supplier<Standing> standing) {
  record ClusterInfo(
      long id,
      long startedOn,
      String state,
      String haState,
      String rmStateStoreName,
      String resourceManagerVersion,
      String resourceManagerBuildVersion,
      String hadoopVersion,
      String hadoopBuildVersion,
      String hadoopVersionBuiltOn,
      String haZooKeeperConnectionState) {}

  /** A standby answers too, since that is how YARN's tools find the leader. */
  Object info(WebRequest call) {
    boolean active = standing.get().getActive();
    long startedAtMs =
        active
            ? call.ask(GET_CLUSTER).getStartedAtMs()
            : ProcessHandle.current().info().startInstant().orElse(Instant.EPOCH).toEpochMilli();
    ClusterInfo info =
        new ClusterInfo(
            startedAtMs,
            startedAtMs,
            "STARTED",
            active ? "ACTIVE" : "STANDBY",
            "ZooKeeper",
            WeftVersion.version(),
            "weft " + WeftVersion.version(),
            VersionInfo.getVersion(),
            VersionInfo.getBuildVersion(),
            VersionInfo.getDate(),
            active || standing.get().getCandidatesCount() > 0 ? "CONNECTED" : "DISCONNECTED");
    return Map.of("clusterInfo", info);
  }

  Object metrics(WebRequest call) {
    QueueStatus root = call.ask(LIST_QUEUES).getQueues(0);
    return Map.of(
        "clusterMetrics", ClusterJson.of(call.ask(GET_CLUSTER), call.ask(GET_STATISTICS), root));
  }

  Object scheduler(WebRequest call) {
    SchedulerJson scheduler =
        new SchedulerJson(call.ask(GET_CLUSTER), call.ask(LIST_QUEUES).getQueuesList());
    return Map.of("scheduler", Map.of("schedulerInfo", scheduler.info()));
  }

  Object nodes(WebRequest call) {
    Collection<NodeState> states =
        YarnNames.choose("states", call.values("states"), YarnNames.NODE_STATES).values();
    ListNodesRequest filter = ListNodesRequest.newBuilder().addAllStates(states).build();
    return Map.of(
        "nodes",
        JsonShapes.list("node", call.ask(LIST_NODES, filter).getNodesList(), NodeJson::of));
  }

  Object node(WebRequest call) {
    NodeId id = NodeId.parse(call.http().pathParam("node"));
    for (NodeReport node : call.ask(LIST_NODES).getNodesList()) {
      if (node.getAddress().getId().equals(id.toProto())) {
        return Map.of("node", NodeJson.of(node));
      }
    }
    throw new WeftException(ErrorCode.NODE_NOT_FOUND, "There is no node " + id + ".");
  }

  Object usage(WebRequest call) {
    GetUsageRequest request =
        UsageFigures.request(
            call.parameter("by"),
            call.parameter("since"),
            call.parameter("user"),
            call.parameter("queue"),
            Clock.SYSTEM.wallMs());
    return Map.of("usage", UsageFigures.of(request.getBy(), call.ask(GET_USAGE, request)));
  }

  Object user(WebRequest call) {
    return new Rooted("clusterUserInfo", Map.of("requestedUser", call.ask(GET_CLUSTER).getUser()));
  }
}
