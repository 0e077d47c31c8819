package io.weft.nm.web;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Maps;
import io.weft.common.config.WeftVersion;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.reports.JsonShapes;
import io.weft.common.reports.WebLinks;
import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Resources;
import io.weft.nm.core.ContainerSnapshot;
import io.weft.nm.core.HealthReport;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.nm.isolation.IsolationKeys;
import io.weft.proto.ContainerStatus;
import io.weft.proto.ErrorCode;
import io.weft.proto.LocalApplicationRecord;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.util.VersionInfo;

/** The routes that describe the node, its applications and its containers, in YARN's shapes. */
final class NodeResources {
  record NodeInfo(
      String healthReport,
      long totalVmemAllocatedContainersMB,
      long totalPmemAllocatedContainersMB,
      long totalVCoresAllocatedContainers,
      boolean vmemCheckEnabled,
      boolean pmemCheckEnabled,
      long lastNodeUpdateTime,
      String resourceTypes,
      boolean nodeHealthy,
      String nodeManagerVersion,
      String nodeManagerBuildVersion,
      String hadoopVersion,
      String hadoopBuildVersion,
      String hadoopVersionBuiltOn,
      String id,
      String nodeHostName,
      long nmStartupTime) {}

  record ServiceInfo(String name, String startTime) {}

  record AppInfo(
      String id, String state, String user, @JsonInclude(NON_EMPTY) List<String> containerids) {}

  record ContainerInfo(
      String id,
      String state,
      int exitCode,
      String diagnostics,
      String user,
      long totalMemoryNeededMB,
      long totalVCoresNeeded,
      String executionType,
      String containerLogsLink,
      String nodeId,
      @JsonInclude(NON_EMPTY) List<String> containerLogFiles) {}

  /** A node of weft's has only RUNNING and FINISHED. */
  private static final Map<String, String> STATES =
      Maps.toMap(
          List.of(
              "NEW",
              "INITING",
              "RUNNING",
              "FINISHING_CONTAINERS_WAIT",
              "APPLICATION_RESOURCES_CLEANINGUP",
              "FINISHED"),
          name -> name);

  private static final DateTimeFormatter START_TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT)
          .withZone(ZoneId.systemDefault());

  private final long startedAtMs = Clock.SYSTEM.wallMs();
  private final NodeFrontEndContext node;
  private final NodeAccess access;

  NodeResources(NodeFrontEndContext node, NodeAccess access) {
    this.node = node;
    this.access = access;
  }

  static NodeId idOf(NodeFrontEndContext node) {
    if (!node.address().isDone()) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "The node is starting.");
    }
    return NodeId.from(node.address().join().getId());
  }

  Object info() {
    NodeId id = idOf(node);
    HealthReport health = node.condition().health().get();
    Resources capacity = node.condition().statistics().get().join().capacity();
    return Map.of(
        "nodeInfo",
        new NodeInfo(
            health.problem(),
            (long) (capacity.memoryMb() * node.settings().get(IsolationKeys.VIRTUAL_MEMORY_RATIO)),
            capacity.memoryMb(),
            capacity.vcores(),
            node.settings().get(IsolationKeys.CHECK_VIRTUAL_MEMORY),
            /* pmemCheckEnabled= */ true,
            health.checkedAtMs(),
            Stream.concat(
                    Stream.of(Resources.MEMORY + " (unit=Mi)", Resources.VCORES),
                    capacity.others().keySet().stream().sorted())
                .collect(Collectors.joining(", ")),
            health.problem().isEmpty(),
            WeftVersion.version(),
            "weft " + WeftVersion.version(),
            VersionInfo.getVersion(),
            VersionInfo.getBuildVersion(),
            VersionInfo.getDate(),
            id.toString(),
            id.host(),
            startedAtMs));
  }

  Object services() {
    return Map.of(
        "services",
        JsonShapes.list(
            "service",
            List.copyOf(node.services().startTimesMs().entrySet()),
            service ->
                new ServiceInfo(
                    service.getKey(),
                    START_TIME.format(Instant.ofEpochMilli(service.getValue())))));
  }

  Object applications(NodeRequest request) {
    String state = request.parameter("state");
    String user = request.parameter("user");
    Set<String> states =
        YarnNames.choose("state", List.of(state.isEmpty() ? "ALL" : state), STATES).keySet();
    List<AppInfo> chosen =
        allApplications(request).stream()
            .filter(
                app -> states.contains(app.state()) && (user.isEmpty() || user.equals(app.user())))
            .toList();
    return Map.of("apps", JsonShapes.list("app", chosen, Function.identity()));
  }

  Object application(NodeRequest request) {
    String id = ApplicationId.parse(request.part("application")).toString();
    return allApplications(request).stream()
        .filter(app -> app.id().equals(id))
        .map(app -> Map.of("app", app))
        .findFirst()
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.APPLICATION_NOT_FOUND, id + " has nothing on this node."));
  }

  Object containers(NodeRequest request) throws IOException {
    List<ContainerInfo> described = new ArrayList<>();
    for (ContainerSnapshot container : viewable(request, node.contents().containers().get())) {
      described.add(describe(container));
    }
    return Map.of("containers", JsonShapes.list("container", described, Function.identity()));
  }

  Object container(NodeRequest request) throws IOException {
    ContainerId id = request.container();
    List<ContainerSnapshot> found = node.contents().container().apply(id).stream().toList();
    boolean isViewable = !viewable(request, found).isEmpty();
    if (found.isEmpty()) {
      throw new WeftException(ErrorCode.CONTAINER_NOT_FOUND, id + " is not known on this node.");
    }
    if (!isViewable) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "%s may not see the containers of %s. Only its owner, administrators and those in its view ACL may, while the cluster remembers it."
              .formatted(NodeAccess.caller(request).token().getSubject(), id.application()));
    }
    return Map.of("container", describe(found.get(0)));
  }

  private List<AppInfo> allApplications(NodeRequest request) {
    List<ContainerSnapshot> containers = viewable(request, node.contents().containers().get());
    return node.contents().applications().get().stream()
        .sorted(Comparator.comparing(record -> ApplicationId.from(record.getId())))
        .map(record -> describe(record, containers))
        .toList();
  }

  private List<ContainerSnapshot> viewable(
      NodeRequest request, List<ContainerSnapshot> containers) {
    BiPredicate<ApplicationId, String> mayView =
        access.viewable(request, containers.stream().map(each -> each.id().application()).toList());
    return containers.stream()
        .filter(each -> mayView.test(each.id().application(), each.grant().getUser()))
        .toList();
  }

  private static AppInfo describe(
      LocalApplicationRecord record, List<ContainerSnapshot> containers) {
    ApplicationId id = ApplicationId.from(record.getId());
    return new AppInfo(
        id.toString(),
        record.getFinishedAtMs() == 0 ? "RUNNING" : "FINISHED",
        record.getUser(),
        containers.stream()
            .map(ContainerSnapshot::id)
            .filter(each -> each.application().equals(id))
            .map(ContainerId::toString)
            .toList());
  }

  private ContainerInfo describe(ContainerSnapshot container) throws IOException {
    ContainerStatus status = container.status();
    return new ContainerInfo(
        container.id().toString(),
        container.state(),
        status.hasExit() ? YarnNames.exitStatus(status.getExit()) : YarnNames.NO_EXIT_STATUS,
        status.getExit().getDiagnostics(),
        container.grant().getUser(),
        status.getResources().getMemoryMb(),
        status.getResources().getVcores(),
        "GUARANTEED",
        new WebLinks(node.condition().webUrl().get()).logs(container.id()),
        idOf(node).toString(),
        node.contents().logs().localNames(container.id()));
  }
}
