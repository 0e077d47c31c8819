package io.weft.common.reports;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.proto.ApplicationAttemptReport;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ClusterReport;
import io.weft.proto.ContainerReport;
import io.weft.proto.MasterEndpoint;
import io.weft.proto.Preemptions;
import io.weft.proto.QueueStatus;
import io.weft.proto.ResourcesProto;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the JSON records of one cluster's applications, attempts and containers. */
public final class ApplicationJson {
  public record Application(
      String id,
      String user,
      String name,
      String queue,
      ApplicationState state,
      String finalStatus,
      float progress,
      String trackingUI,
      String trackingUrl,
      String diagnostics,
      long clusterId,
      String applicationType,
      String applicationTags,
      int priority,
      long startedTime,
      long launchTime,
      long finishedTime,
      long elapsedTime,
      @JsonUnwrapped @Nullable Master master,
      @JsonInclude(NON_EMPTY) String amRPCAddress,
      @JsonUnwrapped Holdings holdings,
      @JsonUnwrapped Consumption consumption,
      boolean unmanagedApplication,
      String amNodeLabelExpression,
      Map<String, ?> timeouts,
      @JsonInclude(NON_EMPTY) String sizeAdvice) {}

  record Master(String amContainerLogs, String amHostHttpAddress, String masterNodeId) {}

  record Holdings(
      long allocatedMB,
      long allocatedVCores,
      long reservedMB,
      long reservedVCores,
      int runningContainers,
      float queueUsagePercentage,
      float clusterUsagePercentage) {}

  record Consumption(
      long memorySeconds,
      long vcoreSeconds,
      long preemptedResourceMB,
      long preemptedResourceVCores,
      long numNonAMContainerPreempted,
      long numAMContainerPreempted,
      long preemptedMemorySeconds,
      long preemptedVcoreSeconds,
      Map<String, ?> resourceSecondsMap,
      Map<String, ?> usage) {}

  public record Attempt(
      int id,
      long startTime,
      long finishedTime,
      String containerId,
      String nodeHttpAddress,
      String nodeId,
      String logsLink,
      String appAttemptId,
      String appAttemptState,
      String diagnosticsInfo) {}

  /** YARN has other members for an attempt that is asked for by its id. This has both sets. */
  public record SingleAttempt(
      @JsonUnwrapped Attempt listed,
      String host,
      int rpcPort,
      String trackingUrl,
      String originalTrackingUrl,
      String amContainerId,
      long startedTime) {}

  public record Container(
      String containerId,
      long allocatedMB,
      long allocatedVCores,
      String assignedNodeId,
      int priority,
      long startedTime,
      long finishedTime,
      long elapsedTime,
      @JsonInclude(NON_EMPTY) String diagnosticsInfo,
      String logUrl,
      int containerExitStatus,
      String containerState,
      String nodeHttpAddress,
      String nodeId,
      boolean applicationMaster,
      Map<String, ?> allocatedResources,
      Map<String, ?> usage) {}

  /** What YARN gives as the holdings of an application that has ended, and for no port. */
  private static final int NOT_APPLICABLE = -1;

  private final ClusterReport cluster;
  private final WebLinks links;
  private final Map<String, Long> guaranteesMb = new HashMap<>();

  public ApplicationJson(ClusterReport cluster, List<QueueStatus> queues) {
    this.cluster = cluster;
    this.links = WebLinks.of(cluster);
    queues.forEach(queue -> guaranteesMb.put(queue.getPath(), queue.getGuarantee().getMemoryMb()));
  }

  public Application application(ApplicationReport report) {
    ApplicationView view = new ApplicationView(report);
    MasterEndpoint rpc = report.getMaster();
    return new Application(
        view.id().toString(),
        report.getUser(),
        report.getName(),
        report.getQueue(),
        report.getState(),
        view.finalStatus(),
        view.progress() * 100,
        trackingKind(view),
        links.tracking(view.id()),
        report.getDiagnostics(),
        cluster.getStartedAtMs(),
        report.getType(),
        String.join(",", report.getTagsList()),
        report.getPriority(),
        report.getSubmittedAtMs(),
        report.getLaunchedAtMs(),
        report.getFinishedAtMs(),
        view.elapsedMs(),
        report.hasMasterContainer() ? master(report) : null,
        rpc.getPort() > 0 ? rpc.getHost() + ":" + rpc.getPort() : "",
        holdings(report, view.hasEnded()),
        consumption(report),
        report.getUnmanaged(),
        report.getLabel(),
        Map.of("timeout", List.of(view.lifetime())),
        String.join("\n", report.getSizeAdviceList()));
  }

  public Attempt attempt(ApplicationAttemptReport attempt) {
    boolean placed = attempt.hasMasterContainer();
    ContainerId master = ContainerId.from(attempt.getMasterContainer());
    return new Attempt(
        attempt.getId().getNumber(),
        attempt.getStartedAtMs(),
        attempt.getFinishedAtMs(),
        placed ? master.toString() : "",
        attempt.getMasterHttpAddress(),
        placed ? NodeId.from(attempt.getMasterNode()).toString() : "",
        placed ? links.logs(master) : "",
        AttemptId.from(attempt.getId()).toString(),
        attempt.getState().name(),
        attempt.getDiagnostics());
  }

  public SingleAttempt singleAttempt(ApplicationAttemptReport attempt) {
    Attempt listed = attempt(attempt);
    return new SingleAttempt(
        listed,
        YarnNames.orNotAvailable(attempt.getMaster().getHost()),
        attempt.getMaster().getPort() > 0 ? attempt.getMaster().getPort() : NOT_APPLICABLE,
        links.tracking(AttemptId.from(attempt.getId()).application()),
        YarnNames.orNotAvailable(attempt.getTrackingUrl()),
        listed.containerId(),
        listed.startTime());
  }

  public Container container(ContainerReport container) {
    ContainerId id = ContainerId.from(container.getId());
    String node = NodeId.from(container.getNode()).toString();
    long untilMs = container.hasExit() ? container.getEndedAtMs() : Clock.SYSTEM.wallMs();
    return new Container(
        id.toString(),
        container.getResources().getMemoryMb(),
        container.getResources().getVcores(),
        node,
        container.getPriority(),
        container.getGrantedAtMs(),
        container.getEndedAtMs(),
        Math.max(0, untilMs - container.getGrantedAtMs()),
        container.getExit().getDiagnostics(),
        links.logs(id),
        container.hasExit() ? YarnNames.exitStatus(container.getExit()) : 0,
        YarnNames.of(container.getState()),
        links.node(container.getNodeHttpAddress()),
        node,
        container.getMaster(),
        JsonShapes.entries(container.getResources()),
        JsonShapes.usage(container.getUsage()));
  }

  private static String trackingKind(ApplicationView view) {
    if (view.hasEnded()) {
      return "History";
    }
    return view.report().getState() == ApplicationState.RUNNING
        ? "ApplicationMaster"
        : "UNASSIGNED";
  }

  private Master master(ApplicationReport report) {
    return new Master(
        links.logs(ContainerId.from(report.getMasterContainer())),
        report.getMasterHttpAddress(),
        NodeId.from(report.getMasterNode()).toString());
  }

  private Holdings holdings(ApplicationReport report, boolean ended) {
    ResourcesProto allocated = report.getAllocated();
    ResourcesProto reserved = report.getBacklog().getReserved();
    return new Holdings(
        ended ? NOT_APPLICABLE : allocated.getMemoryMb(),
        ended ? NOT_APPLICABLE : allocated.getVcores(),
        ended ? NOT_APPLICABLE : reserved.getMemoryMb(),
        ended ? NOT_APPLICABLE : reserved.getVcores(),
        ended ? NOT_APPLICABLE : report.getRunningContainers(),
        JsonShapes.percent(allocated, guaranteesMb.getOrDefault(report.getQueue(), 0L)),
        JsonShapes.percent(allocated, cluster.getTotal().getMemoryMb()));
  }

  private static Consumption consumption(ApplicationReport report) {
    Preemptions preempted = report.getPreemptions();
    Resources seconds = Resources.of(report.getMemoryMbSeconds(), report.getVcoreSeconds());
    return new Consumption(
        report.getMemoryMbSeconds(),
        report.getVcoreSeconds(),
        preempted.getResources().getMemoryMb(),
        preempted.getResources().getVcores(),
        preempted.getWorkers(),
        preempted.getMasters(),
        preempted.getMemoryMbSeconds(),
        preempted.getVcoreSeconds(),
        JsonShapes.entries(seconds.toProto()),
        JsonShapes.usage(report.getUsage()));
  }
}
