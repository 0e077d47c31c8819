package io.weft.bridge.rm;

import static io.weft.rm.service.Operations.GET_APPLICATION;
import static io.weft.rm.service.Operations.LIST_APPLICATIONS;
import static io.weft.rm.service.Operations.LIST_ATTEMPTS;
import static io.weft.rm.service.Operations.LIST_CONTAINERS;
import static io.weft.rm.service.Operations.LIST_NODES;

import io.weft.bridge.records.YarnApplications;
import io.weft.bridge.records.YarnIds;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.proto.ApplicationAttemptReport;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeIdProto;
import io.weft.proto.NodeReport;
import io.weft.rm.service.ResourceManagerService;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersResponse;
import org.apache.hadoop.yarn.api.records.ContainerReport;

/** What YARN's clients ask about applications, attempts and containers. */
record ApplicationQueries(ResourceManagerService service, Supplier<YarnApplications> records) {
  GetApplicationReportResponse application(Caller caller, GetApplicationReportRequest request) {
    var report = report(caller, YarnIds.fromYarn(request.getApplicationId()));
    return GetApplicationReportResponse.newInstance(records.get().toYarn(report));
  }

  GetApplicationsResponse applications(Caller caller, GetApplicationsRequest filter) {
    ListApplicationsRequest.Builder request =
        ListApplicationsRequest.newBuilder()
            .addAllTypes(filter.getApplicationTypes())
            .addAllTags(filter.getApplicationTags());
    Stream.of(ApplicationState.values())
        .filter(state -> state != ApplicationState.UNRECOGNIZED)
        .filter(state -> filter.getApplicationStates().contains(YarnApplications.toYarn(state)))
        .forEach(request::addStates);
    return GetApplicationsResponse.newInstance(
        service
            .call(LIST_APPLICATIONS, caller, request.build())
            .join()
            .getApplicationsList()
            .stream()
            .filter(application -> matches(filter, application))
            .limit(Math.max(0, filter.getLimit()))
            .map(records.get()::toYarn)
            .toList());
  }

  GetApplicationAttemptsResponse attempts(Caller caller, GetApplicationAttemptsRequest request) {
    var attempts = attemptsOf(caller, YarnIds.fromYarn(request.getApplicationId()));
    return GetApplicationAttemptsResponse.newInstance(attempts.map(records.get()::toYarn).toList());
  }

  GetApplicationAttemptReportResponse attempt(
      Caller caller, GetApplicationAttemptReportRequest request) {
    AttemptIdProto id = YarnIds.fromYarn(request.getApplicationAttemptId());
    return attemptsOf(caller, id.getApplication())
        .filter(attempt -> attempt.getId().equals(id))
        .findAny()
        .map(
            attempt ->
                GetApplicationAttemptReportResponse.newInstance(records.get().toYarn(attempt)))
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.ATTEMPT_NOT_FOUND, AttemptId.from(id) + " is not known."));
  }

  /** The latest attempt has what earlier ones left, too. */
  GetContainersResponse containers(Caller caller, GetContainersRequest request) {
    AttemptIdProto attempt = YarnIds.fromYarn(request.getApplicationAttemptId());
    ApplicationReport application = report(caller, attempt.getApplication());
    return GetContainersResponse.newInstance(
        containersOf(caller, application, unused -> application.getAttempt().equals(attempt)));
  }

  GetContainerReportResponse container(Caller caller, GetContainerReportRequest request) {
    ContainerIdProto id = YarnIds.fromYarn(request.getContainerId());
    var found = containersOf(caller, report(caller, id.getAttempt().getApplication()), id::equals);
    if (found.isEmpty()) {
      throw new WeftException(
          ErrorCode.CONTAINER_NOT_FOUND, request.getContainerId() + " is not running.");
    }
    return GetContainerReportResponse.newInstance(found.get(0));
  }

  private ApplicationReport report(Caller caller, ApplicationIdProto id) {
    return service.call(GET_APPLICATION, caller, id).join();
  }

  private Stream<ApplicationAttemptReport> attemptsOf(Caller caller, ApplicationIdProto id) {
    return service.call(LIST_ATTEMPTS, caller, id).join().getAttemptsList().stream();
  }

  private List<ContainerReport> containersOf(
      Caller caller, ApplicationReport application, Predicate<ContainerIdProto> wanted) {
    Map<NodeIdProto, NodeAddress> nodes =
        service.call(LIST_NODES, caller).join().getNodesList().stream()
            .map(NodeReport::getAddress)
            .collect(Collectors.toMap(NodeAddress::getId, address -> address));
    YarnApplications translation = records.get();
    return service
        .call(LIST_CONTAINERS, caller, application.getId())
        .join()
        .getContainersList()
        .stream()
        .filter(container -> wanted.test(container.getId()))
        .map(
            container -> {
              NodeAddress bare = NodeAddress.newBuilder().setId(container.getNode()).build();
              NodeAddress node = nodes.getOrDefault(container.getNode(), bare);
              return translation.toYarn(container, node, application.getUser());
            })
        .toList();
  }

  private static boolean matches(GetApplicationsRequest filter, ApplicationReport application) {
    String queue = "." + application.getQueue();
    return admits(filter.getApplicationStates(), YarnApplications.toYarn(application.getState()))
        && admits(filter.getUsers(), application.getUser())
        && (filter.getQueues().isEmpty()
            || filter.getQueues().stream().anyMatch(name -> queue.endsWith("." + name)))
        && (filter.getName() == null || filter.getName().equals(application.getName()))
        && (filter.getStartRange() == null
            || filter.getStartRange().contains(application.getSubmittedAtMs()))
        && (filter.getFinishRange() == null
            || filter.getFinishRange().contains(application.getFinishedAtMs()));
  }

  private static <T> boolean admits(Set<T> wanted, T value) {
    return wanted.isEmpty() || wanted.contains(value);
  }
}
