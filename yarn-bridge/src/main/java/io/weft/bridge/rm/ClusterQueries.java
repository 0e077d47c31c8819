package io.weft.bridge.rm;

import static io.weft.rm.service.Operations.GET_STATISTICS;
import static io.weft.rm.service.Operations.LIST_NODES;
import static io.weft.rm.service.Operations.LIST_QUEUES;

import com.google.common.primitives.Ints;
import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnNodes;
import io.weft.bridge.records.YarnQueues;
import io.weft.common.authority.Caller;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.NodeState;
import io.weft.rm.service.ResourceManagerService;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoResponse;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.api.records.YarnClusterMetrics;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** What YARN's clients ask about nodes and queues. */
record ClusterQueries(ResourceManagerService service, ApplicationQueries applications) {
  GetClusterMetricsResponse metrics(Caller caller) {
    ClusterStatistics statistics = service.call(GET_STATISTICS, caller).join();
    ToIntFunction<NodeState> count =
        state -> Ints.saturatedCast(statistics.getNodesOrDefault(state.name(), 0));
    int running = count.applyAsInt(NodeState.NODE_RUNNING);
    int draining = count.applyAsInt(NodeState.NODE_DECOMMISSIONING);
    int unhealthy = count.applyAsInt(NodeState.NODE_UNHEALTHY);
    YarnClusterMetrics metrics = YarnClusterMetrics.newInstance(running + draining + unhealthy);
    metrics.setNumActiveNodeManagers(running);
    metrics.setNumDecommissioningNodeManagers(draining);
    metrics.setNumUnhealthyNodeManagers(unhealthy);
    metrics.setNumDecommissionedNodeManagers(count.applyAsInt(NodeState.NODE_DECOMMISSIONED));
    metrics.setNumLostNodeManagers(count.applyAsInt(NodeState.NODE_LOST_CONTACT));
    metrics.setNumShutdownNodeManagers(count.applyAsInt(NodeState.NODE_SHUTDOWN));
    return GetClusterMetricsResponse.newInstance(metrics);
  }

  GetClusterNodesResponse nodes(Caller caller, GetClusterNodesRequest request) {
    var states = request.getNodeStates();
    return GetClusterNodesResponse.newInstance(
        service.call(LIST_NODES, caller).join().getNodesList().stream()
            .filter(node -> states.isEmpty() || states.contains(YarnNodes.toYarn(node.getState())))
            .map(YarnNodes::toYarn)
            .toList());
  }

  /** YARN's clients expect no queue, rather than an exception, for a name that is unknown. */
  GetQueueInfoResponse queue(Caller caller, GetQueueInfoRequest request) {
    YarnQueues queues = new YarnQueues(service.call(LIST_QUEUES, caller).join().getQueuesList());
    int depth =
        !request.getIncludeChildQueues() ? 0 : request.getRecursive() ? Integer.MAX_VALUE : 1;
    Map<String, List<ApplicationReport>> live =
        request.getIncludeApplications() ? liveByQueue(caller) : Map.of();
    return GetQueueInfoResponse.newInstance(
        queues
            .find(YarnIds.required(request.getQueueName(), "a queue's name"))
            .map(queue -> queues.describe(queue, depth, path -> live.getOrDefault(path, List.of())))
            .orElse(null));
  }

  GetQueueUserAclsInfoResponse rights(Caller caller) {
    var queues = service.call(LIST_QUEUES, caller).join().getQueuesList();
    return GetQueueUserAclsInfoResponse.newInstance(
        queues.stream().map(YarnQueues::rights).toList());
  }

  GetAllResourceTypeInfoResponse resourceTypes() {
    GetAllResourceTypeInfoResponse response = GetAllResourceTypeInfoResponse.newInstance();
    response.setResourceTypeInfo(ResourceUtils.getResourcesTypeInfo());
    return response;
  }

  private Map<String, List<ApplicationReport>> liveByQueue(Caller caller) {
    GetApplicationsRequest live =
        GetApplicationsRequest.newInstance(
            EnumSet.range(YarnApplicationState.SUBMITTED, YarnApplicationState.RUNNING));
    return applications.applications(caller, live).getApplicationList().stream()
        .collect(Collectors.groupingBy(ApplicationReport::getQueue));
  }
}
