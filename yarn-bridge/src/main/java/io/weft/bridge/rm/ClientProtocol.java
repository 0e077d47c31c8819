package io.weft.bridge.rm;

import static io.weft.rm.service.Operations.FAIL_ATTEMPT;
import static io.weft.rm.service.Operations.GET_APPLICATION;
import static io.weft.rm.service.Operations.GET_STATISTICS;
import static io.weft.rm.service.Operations.KILL_APPLICATION;
import static io.weft.rm.service.Operations.LIST_APPLICATIONS;
import static io.weft.rm.service.Operations.LIST_ATTEMPTS;
import static io.weft.rm.service.Operations.LIST_CONTAINERS;
import static io.weft.rm.service.Operations.LIST_NODES;
import static io.weft.rm.service.Operations.LIST_QUEUES;
import static io.weft.rm.service.Operations.MOVE_APPLICATION;
import static io.weft.rm.service.Operations.NEW_APPLICATION;
import static io.weft.rm.service.Operations.SET_EXPIRY;
import static io.weft.rm.service.Operations.SET_PRIORITY;
import static io.weft.rm.service.Operations.SIGNAL_CONTAINER;
import static io.weft.rm.service.Operations.SUBMIT_APPLICATION;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.ipc.CallTable;
import io.weft.bridge.records.ClientToAmTokens;
import io.weft.bridge.records.YarnApplications;
import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnLaunches;
import io.weft.bridge.records.YarnNodes;
import io.weft.bridge.records.YarnQueues;
import io.weft.bridge.records.YarnResources;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.reports.ContainerReports;
import io.weft.common.reports.WebLinks;
import io.weft.proto.ApplicationAttemptReport;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeIdProto;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.SetExpiryRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.SignalContainerRequest.Signal;
import io.weft.proto.Submission;
import io.weft.rm.service.ResourceManagerService;
import java.text.ParseException;
import java.time.DateTimeException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.CancelDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RenewDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityResponse;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsResponse;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.api.records.YarnClusterMetrics;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.Times;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** Answers YARN's clients. */
final class ClientProtocol {
  /** In its master's environment, Spark names the user as whom it submits. */
  private static final String SPARK_USER = "SPARK_USER";

  private final CallContext callContext;
  private final ResourceManagerService service;
  private final Supplier<String> webUrl;

  private ClientProtocol(
      CallContext callContext, ResourceManagerService service, Supplier<String> webUrl) {
    this.callContext = callContext;
    this.service = service;
    this.webUrl = webUrl;
  }

  static ApplicationClientProtocol of(
      CallContext context, ResourceManagerService service, Supplier<String> webUrl) {
    ClientProtocol calls = new ClientProtocol(context, service, webUrl);
    DelegationTokenCalls tokens = new DelegationTokenCalls(context, service);
    return new CallTable(context)
        .afterExpiry(new ExpiredTokenRights(service))
        .answer(GetNewApplicationRequest.class, (caller, unused) -> calls.create(caller))
        .answer(SubmitApplicationRequest.class, calls::submit)
        .answer(KillApplicationRequest.class, calls::kill)
        .answer(FailApplicationAttemptRequest.class, calls::failAttempt)
        .answer(MoveApplicationAcrossQueuesRequest.class, calls::move)
        .answer(UpdateApplicationPriorityRequest.class, calls::setPriority)
        .answer(UpdateApplicationTimeoutsRequest.class, calls::setExpiry)
        .answer(SignalContainerRequest.class, calls::signal)
        .answer(GetApplicationReportRequest.class, calls::application)
        .answer(GetApplicationsRequest.class, calls::applications)
        .answer(GetApplicationAttemptReportRequest.class, calls::attempt)
        .answer(GetApplicationAttemptsRequest.class, calls::attempts)
        .answer(GetContainerReportRequest.class, calls::container)
        .answer(GetContainersRequest.class, calls::containers)
        .answer(GetClusterMetricsRequest.class, (caller, unused) -> calls.metrics(caller))
        .answer(GetClusterNodesRequest.class, calls::nodes)
        .answer(GetQueueInfoRequest.class, calls::queue)
        .answer(GetQueueUserAclsInfoRequest.class, (caller, unused) -> calls.rights(caller))
        .answer(
            GetAllResourceTypeInfoRequest.class, (caller, unused) -> calls.resourceTypes(caller))
        .refuse(
            "A reservation",
            "getNewReservation",
            "submitReservation",
            "updateReservation",
            "deleteReservation",
            "listReservations")
        .refuse(
            "Listing labels apart from nodes",
            "getNodeToLabels",
            "getLabelsToNodes",
            "getClusterNodeLabels")
        .refuse("A resource profile", "getResourceProfiles", "getResourceProfile")
        .refuse(
            "A node attribute",
            "getAttributesToNodes",
            "getClusterNodeAttributes",
            "getNodesToAttributes")
        .answer(GetDelegationTokenRequest.class, tokens::issue)
        .answer(RenewDelegationTokenRequest.class, tokens::renew)
        .answer(CancelDelegationTokenRequest.class, tokens::cancel)
        .implement(ApplicationClientProtocol.class);
  }

  // Changes to applications. Each returns once it is stored.

  private GetNewApplicationResponse create(Caller caller) {
    NewApplicationResponse issued = service.call(NEW_APPLICATION, caller).join();
    return GetNewApplicationResponse.newInstance(
        YarnIds.toYarn(issued.getId()),
        YarnResources.toYarn(issued.getCluster().getMinimumAllocation()),
        YarnResources.toYarn(issued.getCluster().getMaximumAllocation()));
  }

  private SubmitApplicationResponse submit(Caller caller, SubmitApplicationRequest request) {
    var context = YarnIds.required(request.getApplicationSubmissionContext(), "a submission");
    requireIntendedUser(caller, context.getAMContainerSpec());
    Submission.Builder submission =
        YarnLaunches.fromYarn(context).toBuilder()
            .setSubmittersToken(callContext.tokenFingerprint());
    service.call(SUBMIT_APPLICATION, caller, submission.build()).join();
    return SubmitApplicationResponse.newInstance();
  }

  private KillApplicationResponse kill(Caller caller, KillApplicationRequest request) {
    var order =
        io.weft.proto.KillApplicationRequest.newBuilder()
            .setId(YarnIds.fromYarn(request.getApplicationId()))
            .setDiagnostics(Strings.nullToEmpty(request.getDiagnostics()));
    service.call(KILL_APPLICATION, caller, order.build()).join();
    return KillApplicationResponse.newInstance(true);
  }

  private FailApplicationAttemptResponse failAttempt(
      Caller caller, FailApplicationAttemptRequest request) {
    service.call(FAIL_ATTEMPT, caller, YarnIds.fromYarn(request.getApplicationAttemptId())).join();
    return Records.newRecord(FailApplicationAttemptResponse.class);
  }

  private MoveApplicationAcrossQueuesResponse move(
      Caller caller, MoveApplicationAcrossQueuesRequest request) {
    MoveApplicationRequest.Builder move =
        MoveApplicationRequest.newBuilder()
            .setId(YarnIds.fromYarn(request.getApplicationId()))
            .setQueue(YarnIds.required(request.getTargetQueue(), "a queue"));
    service.call(MOVE_APPLICATION, caller, move.build()).join();
    return Records.newRecord(MoveApplicationAcrossQueuesResponse.class);
  }

  private UpdateApplicationPriorityResponse setPriority(
      Caller caller, UpdateApplicationPriorityRequest request) {
    SetPriorityRequest.Builder change =
        SetPriorityRequest.newBuilder()
            .setId(YarnIds.fromYarn(request.getApplicationId()))
            .setPriority(
                YarnIds.required(request.getApplicationPriority(), "a priority").getPriority());
    int inForce = service.call(SET_PRIORITY, caller, change.build()).join().getPriority();
    return UpdateApplicationPriorityResponse.newInstance(Priority.newInstance(inForce));
  }

  private UpdateApplicationTimeoutsResponse setExpiry(
      Caller caller, UpdateApplicationTimeoutsRequest request) {
    String wanted = request.getApplicationTimeouts().get(ApplicationTimeoutType.LIFETIME);
    SetExpiryRequest.Builder change =
        SetExpiryRequest.newBuilder()
            .setId(YarnIds.fromYarn(request.getApplicationId()))
            .setExpiresAtMs(parseTime(YarnIds.required(wanted, "a time")));
    long inForceMs = service.call(SET_EXPIRY, caller, change.build()).join().getExpiresAtMs();
    // The client compares the texts, which are in the time zone of their writer.
    String inForce = inForceMs == change.getExpiresAtMs() ? wanted : Times.formatISO8601(inForceMs);
    UpdateApplicationTimeoutsResponse response = UpdateApplicationTimeoutsResponse.newInstance();
    response.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, inForce));
    return response;
  }

  private SignalContainerResponse signal(Caller caller, SignalContainerRequest request) {
    var order =
        io.weft.proto.SignalContainerRequest.newBuilder()
            .setContainer(YarnIds.fromYarn(request.getContainerId()))
            .setSignal(
                switch (YarnIds.required(request.getCommand(), "a signal")) {
                  case OUTPUT_THREAD_DUMP -> Signal.DUMP_THREADS;
                  case GRACEFUL_SHUTDOWN -> Signal.TERMINATE;
                  case FORCEFUL_SHUTDOWN -> Signal.KILL;
                });
    service.call(SIGNAL_CONTAINER, caller, order.build()).join();
    return Records.newRecord(SignalContainerResponse.class);
  }

  private static long parseTime(String text) {
    try {
      return Times.parseISO8601ToLocalTimeInMillis(text);
    } catch (ParseException | DateTimeException | ArithmeticException e) {
      throw WeftException.invalidRequest("The time must be like 2030-01-31T12:00:00.000+0000.");
    }
  }

  /** Otherwise a user's code would get the rights of the gateway that submits it. */
  private void requireIntendedUser(Caller caller, @Nullable ContainerLaunchContext master) {
    String name = caller.token().getSubject();
    boolean namesItself = master != null && name.equals(master.getEnvironment().get(SPARK_USER));
    if (!namesItself && DelegationTokenCalls.isGatewayForNobody(caller, service)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          ("%1$s is a gateway, and this token does not say for whom it submits, so the application"
                  + " would run as %1$s. Run eval \"$(HADOOP_PROXY_USER=NAME weft env)\" first, with"
                  + " the user's name, or with %1$s for the gateway's own work.")
              .formatted(name));
    }
  }

  // Questions about applications, attempts and containers.

  private GetApplicationReportResponse application(
      Caller caller, GetApplicationReportRequest request) {
    var report = report(caller, YarnIds.fromYarn(request.getApplicationId()));
    var translated = records().toYarn(report);
    // Only those who may view the application are told of its master.
    if (callContext.signIn().isPresent() && report.hasMaster()) {
      ByteString key = service.clientKey(caller, report.getAttempt()).join();
      String user =
          caller.onBehalfOf().isEmpty() ? caller.token().getSubject() : caller.onBehalfOf();
      if (!key.isEmpty()) {
        translated.setClientToAMToken(ClientToAmTokens.issue(report.getAttempt(), user, key));
      }
    }
    return GetApplicationReportResponse.newInstance(translated);
  }

  private GetApplicationsResponse applications(Caller caller, GetApplicationsRequest filter) {
    ListApplicationsRequest.Builder request =
        ListApplicationsRequest.newBuilder()
            .setScope(
                switch (filter.getScope()) {
                  case ALL -> ListApplicationsRequest.Scope.ALL;
                  case VIEWABLE -> ListApplicationsRequest.Scope.VIEWABLE;
                  case OWN -> ListApplicationsRequest.Scope.OWN;
                })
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
            .map(records()::toYarn)
            .toList());
  }

  private GetApplicationAttemptsResponse attempts(
      Caller caller, GetApplicationAttemptsRequest request) {
    var attempts = attemptsOf(caller, YarnIds.fromYarn(request.getApplicationId()));
    return GetApplicationAttemptsResponse.newInstance(attempts.map(records()::toYarn).toList());
  }

  private GetApplicationAttemptReportResponse attempt(
      Caller caller, GetApplicationAttemptReportRequest request) {
    AttemptIdProto id = YarnIds.fromYarn(request.getApplicationAttemptId());
    return attemptsOf(caller, id.getApplication())
        .filter(attempt -> attempt.getId().equals(id))
        .findAny()
        .map(attempt -> GetApplicationAttemptReportResponse.newInstance(records().toYarn(attempt)))
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.ATTEMPT_NOT_FOUND, AttemptId.from(id) + " is not known."));
  }

  /** The latest attempt has what earlier ones left running, too. */
  private GetContainersResponse containers(Caller caller, GetContainersRequest request) {
    AttemptIdProto attempt = YarnIds.fromYarn(request.getApplicationAttemptId());
    ApplicationReport application = report(caller, attempt.getApplication());
    return GetContainersResponse.newInstance(
        containersOf(
            caller,
            application,
            each ->
                attempt.equals(
                    each.hasExit() ? each.getId().getAttempt() : application.getAttempt())));
  }

  private GetContainerReportResponse container(Caller caller, GetContainerReportRequest request) {
    ContainerIdProto id = YarnIds.fromYarn(request.getContainerId());
    ApplicationReport application = report(caller, id.getAttempt().getApplication());
    var found = containersOf(caller, application, each -> each.getId().equals(id));
    if (found.isEmpty()) {
      throw new WeftException(
          ErrorCode.CONTAINER_NOT_FOUND,
          request.getContainerId() + " is not running, nor among the latest that have ended.");
    }
    return GetContainerReportResponse.newInstance(found.get(0));
  }

  private YarnApplications records() {
    return new YarnApplications(new WebLinks(webUrl.get()));
  }

  private ApplicationReport report(Caller caller, ApplicationIdProto id) {
    return service.call(GET_APPLICATION, caller, id).join();
  }

  private Stream<ApplicationAttemptReport> attemptsOf(Caller caller, ApplicationIdProto id) {
    return service.call(LIST_ATTEMPTS, caller, id).join().getAttemptsList().stream();
  }

  private List<ContainerReport> containersOf(
      Caller caller,
      ApplicationReport application,
      Predicate<io.weft.proto.ContainerReport> wanted) {
    Map<NodeIdProto, NodeAddress> nodes =
        service.call(LIST_NODES, caller).join().getNodesList().stream()
            .map(NodeReport::getAddress)
            .collect(Collectors.toMap(NodeAddress::getId, address -> address));
    YarnApplications translation = records();
    return ContainerReports.allIn(service.call(LIST_CONTAINERS, caller, application.getId()).join())
        .stream()
        .filter(wanted)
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

  // Questions about nodes and queues.

  private GetClusterMetricsResponse metrics(Caller caller) {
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

  private GetClusterNodesResponse nodes(Caller caller, GetClusterNodesRequest request) {
    var states = request.getNodeStates();
    return GetClusterNodesResponse.newInstance(
        service.call(LIST_NODES, caller).join().getNodesList().stream()
            .filter(node -> states.isEmpty() || states.contains(YarnNodes.toYarn(node.getState())))
            .map(YarnNodes::toYarn)
            .toList());
  }

  /** YARN's clients expect no queue, rather than an exception, for a name that is unknown. */
  private GetQueueInfoResponse queue(Caller caller, GetQueueInfoRequest request) {
    YarnQueues queues = new YarnQueues(service.call(LIST_QUEUES, caller).join().getQueuesList());
    int depth =
        !request.getIncludeChildQueues() ? 0 : request.getRecursive() ? Integer.MAX_VALUE : 1;
    Map<String, List<org.apache.hadoop.yarn.api.records.ApplicationReport>> live =
        request.getIncludeApplications() ? liveByQueue(caller) : Map.of();
    return GetQueueInfoResponse.newInstance(
        queues
            .find(YarnIds.required(request.getQueueName(), "a queue's name"))
            .map(queue -> queues.describe(queue, depth, path -> live.getOrDefault(path, List.of())))
            .orElse(null));
  }

  private GetQueueUserAclsInfoResponse rights(Caller caller) {
    var queues = service.call(LIST_QUEUES, caller).join().getQueuesList();
    return GetQueueUserAclsInfoResponse.newInstance(
        queues.stream().map(YarnQueues::rights).toList());
  }

  private GetAllResourceTypeInfoResponse resourceTypes(Caller caller) {
    // Only the service knows whether the caller is admitted.
    service.call(LIST_QUEUES, caller).join();
    GetAllResourceTypeInfoResponse response = GetAllResourceTypeInfoResponse.newInstance();
    response.setResourceTypeInfo(ResourceUtils.getResourcesTypeInfo());
    return response;
  }

  private Map<String, List<org.apache.hadoop.yarn.api.records.ApplicationReport>> liveByQueue(
      Caller caller) {
    GetApplicationsRequest live =
        GetApplicationsRequest.newInstance(
            EnumSet.range(YarnApplicationState.SUBMITTED, YarnApplicationState.RUNNING));
    return applications(caller, live).getApplicationList().stream()
        .collect(Collectors.groupingBy(report -> report.getQueue()));
  }
}
