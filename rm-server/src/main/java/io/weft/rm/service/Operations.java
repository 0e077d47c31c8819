package io.weft.rm.service;

import static io.weft.common.authority.Rule.Kind.CHANGE;
import static io.weft.common.authority.Rule.Kind.READ;
import static io.weft.common.authority.Rule.Kind.ROUTINE;
import static io.weft.rm.service.Operation.Callers.ADMINISTRATORS;
import static io.weft.rm.service.Operation.Callers.MASTERS;
import static io.weft.rm.service.Operation.Callers.NODES;
import static io.weft.rm.service.Operation.Callers.USERS;
import static io.weft.rm.service.Operation.Callers.USERS_AT_ANY_RESOURCE_MANAGER;

import io.grpc.MethodDescriptor;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Service;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.security.Token;
import io.weft.proto.AdminServiceGrpc;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.CancelDelegationTokenResponse;
import io.weft.proto.Candidate;
import io.weft.proto.ChangeQueuesRequest;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ClusterReport;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.DeleteUserFilesResponse;
import io.weft.proto.DescribeKeysRequest;
import io.weft.proto.DescribeSecretRequest;
import io.weft.proto.DrainNodeRequest;
import io.weft.proto.ElectionServiceGrpc;
import io.weft.proto.Explanation;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.FinishMasterResponse;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.GetGroupsRequest;
import io.weft.proto.GetGroupsResponse;
import io.weft.proto.GetLeaderRequest;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.HandOverRequest;
import io.weft.proto.HandOverResponse;
import io.weft.proto.IssueDelegationTokenRequest;
import io.weft.proto.KeyServiceGrpc;
import io.weft.proto.KeyState;
import io.weft.proto.KillApplicationRequest;
import io.weft.proto.LabelNodesRequest;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.ListApplicationsResponse;
import io.weft.proto.ListAttemptsResponse;
import io.weft.proto.ListContainersResponse;
import io.weft.proto.ListNodesRequest;
import io.weft.proto.ListNodesResponse;
import io.weft.proto.ListQueuesRequest;
import io.weft.proto.ListQueuesResponse;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.ListSummariesResponse;
import io.weft.proto.LocateLogsRequest;
import io.weft.proto.LogLocations;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.NewApplicationRequest;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeServiceGrpc;
import io.weft.proto.QueueEdit;
import io.weft.proto.ReadUserFilesRequest;
import io.weft.proto.ReadUserFilesResponse;
import io.weft.proto.RefreshAccessRequest;
import io.weft.proto.RefreshAccessResponse;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.RefreshQueuesRequest;
import io.weft.proto.RefreshQueuesResponse;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.RenewDelegationTokenResponse;
import io.weft.proto.RetireOldSecretRequest;
import io.weft.proto.Revocation;
import io.weft.proto.Role;
import io.weft.proto.RotateKeysRequest;
import io.weft.proto.SecretStatus;
import io.weft.proto.SetExpiryRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.ShareLabelsRequest;
import io.weft.proto.SignalContainerRequest;
import io.weft.proto.SignalContainerResponse;
import io.weft.proto.SignedProto;
import io.weft.proto.Submission;
import io.weft.proto.UpdateNodeResourceRequest;
import io.weft.proto.UsageReport;
import io.weft.proto.UsageServiceGrpc;
import io.weft.proto.UserPath;
import io.weft.rm.apps.LogLocator;
import io.weft.rm.service.Operation.Call;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Every request that the ResourceManager answers: who may make it, whether it is audited, and which
 * part of the core handles it. gRPC, REST, the pages and the YARN bridge all go through this table.
 */
public final class Operations {
  private static final List<Operation<?, ?>> ALL = new ArrayList<>();

  // The cluster

  public static final Operation<GetClusterRequest, ClusterReport> GET_CLUSTER =
      row(ClientServiceGrpc.getGetClusterMethod(), READ, USERS)
          .underNoService()
          .answers((call, none) -> call.core().describe(call.user()));

  public static final Operation<GetClusterRequest, ClusterStatistics> GET_STATISTICS =
      row(ClientServiceGrpc.getGetStatisticsMethod(), READ, USERS)
          .answers((call, none) -> call.core().statistics());

  public static final Operation<GetLeaderRequest, Candidate> GET_LEADER =
      row(ElectionServiceGrpc.getGetLeaderMethod(), READ, USERS)
          .underNoService()
          .answers((call, none) -> call.core().leader());

  /** Off the loop, since its answer comes after the end of the term. */
  public static final Operation<HandOverRequest, HandOverResponse> HAND_OVER =
      row(ElectionServiceGrpc.getHandOverMethod(), CHANGE, USERS_AT_ANY_RESOURCE_MANAGER)
          .under(Service.FAILOVER)
          .about(HandOverRequest::getTo)
          .answersLater((call, request) -> call.leadership().handOver(call.user(), request));

  // Applications

  public static final Operation<NewApplicationRequest, NewApplicationResponse> NEW_APPLICATION =
      row(ClientServiceGrpc.getNewApplicationMethod(), ROUTINE, USERS)
          .answersLater((call, none) -> call.core().newApplication(call.user()));

  public static final Operation<Submission, ApplicationReport> SUBMIT_APPLICATION =
      row(ClientServiceGrpc.getSubmitApplicationMethod(), CHANGE, USERS)
          .about(submission -> ApplicationId.from(submission.getId()))
          .answersLater((call, submission) -> call.applications().submit(call.user(), submission));

  public static final Operation<ApplicationIdProto, ApplicationReport> GET_APPLICATION =
      row(ClientServiceGrpc.getGetApplicationMethod(), READ, USERS)
          .about(ApplicationId::from)
          .answers((call, id) -> call.applications().get(call.user(), ApplicationId.from(id)));

  public static final Operation<ListApplicationsRequest, ListApplicationsResponse>
      LIST_APPLICATIONS =
          row(ClientServiceGrpc.getListApplicationsMethod(), READ, USERS)
              .answers((call, filter) -> call.applications().list(call.user(), filter));

  public static final Operation<ApplicationIdProto, Explanation> EXPLAIN_APPLICATION =
      row(ClientServiceGrpc.getExplainApplicationMethod(), READ, USERS)
          .about(ApplicationId::from)
          .answers((call, id) -> call.applications().explain(call.user(), id));

  public static final Operation<ApplicationIdProto, ListAttemptsResponse> LIST_ATTEMPTS =
      row(ClientServiceGrpc.getListAttemptsMethod(), READ, USERS)
          .about(ApplicationId::from)
          .answers((call, id) -> call.applications().attempts(call.user(), ApplicationId.from(id)));

  public static final Operation<ApplicationIdProto, ListContainersResponse> LIST_CONTAINERS =
      row(ClientServiceGrpc.getListContainersMethod(), READ, USERS)
          .about(ApplicationId::from)
          .answers((call, id) -> call.applications().listContainers(call.user(), id));

  public static final Operation<LocateLogsRequest, LogLocations> LOCATE_LOGS =
      row(ClientServiceGrpc.getLocateLogsMethod(), READ, USERS)
          .about(request -> ApplicationId.from(request.getId()))
          .answers(
              (call, request) -> {
                LogLocator locator = call.applications().logLocator();
                return request.getEveryNode()
                    ? locator.locateLogsAnywhere(
                        call.user(), request.getId(), request.getFormerOwner())
                    : locator.locateLogs(call.user(), request.getId(), request.getFormerOwner());
              });

  public static final Operation<KillApplicationRequest, ApplicationReport> KILL_APPLICATION =
      row(ClientServiceGrpc.getKillApplicationMethod(), CHANGE, USERS)
          .about(request -> ApplicationId.from(request.getId()))
          .answersLater((call, request) -> call.applications().kill(call.user(), request));

  public static final Operation<MoveApplicationRequest, ApplicationReport> MOVE_APPLICATION =
      row(ClientServiceGrpc.getMoveApplicationMethod(), CHANGE, USERS)
          .about(request -> ApplicationId.from(request.getId()) + " to " + request.getQueue())
          .answersLater((call, request) -> call.applications().move(call.user(), request));

  public static final Operation<SetPriorityRequest, ApplicationReport> SET_PRIORITY =
      row(ClientServiceGrpc.getSetPriorityMethod(), CHANGE, USERS)
          .about(request -> ApplicationId.from(request.getId()) + " to " + request.getPriority())
          .answersLater((call, request) -> call.applications().setPriority(call.user(), request));

  public static final Operation<SetExpiryRequest, ApplicationReport> SET_EXPIRY =
      row(ClientServiceGrpc.getSetExpiryMethod(), CHANGE, USERS)
          .about(
              request ->
                  ApplicationId.from(request.getId())
                      + " to "
                      + Instant.ofEpochMilli(request.getExpiresAtMs()))
          .answersLater((call, request) -> call.applications().setExpiry(call.user(), request));

  public static final Operation<AttemptIdProto, ApplicationReport> FAIL_ATTEMPT =
      row(ClientServiceGrpc.getFailAttemptMethod(), CHANGE, USERS)
          .about(AttemptId::from)
          .answersLater((call, id) -> call.applications().failAttempt(call.user(), id));

  public static final Operation<SignalContainerRequest, SignalContainerResponse> SIGNAL_CONTAINER =
      row(ClientServiceGrpc.getSignalContainerMethod(), CHANGE, USERS)
          .about(
              request ->
                  request.getSignal().name() + " to " + ContainerId.from(request.getContainer()))
          .answers((call, request) -> call.applications().signal(call.user(), request));

  // Usage

  private static final Executor USAGE_QUERIES = DaemonThreads.boundedPool("usage queries", 2);

  public static final Operation<GetUsageRequest, UsageReport> GET_USAGE =
      row(UsageServiceGrpc.getGetUsageMethod(), READ, USERS)
          .answersLater((call, request) -> call.core().usage(call.user(), request, USAGE_QUERIES));

  public static final Operation<ListSummariesRequest, ListSummariesResponse> LIST_SUMMARIES =
      row(UsageServiceGrpc.getListSummariesMethod(), READ, USERS)
          .answersLater(
              (call, request) -> call.core().summaries(call.user(), request, USAGE_QUERIES));

  public static final Operation<ContainerIdProto, LogLocations.Location> ACCESS_CONTAINER =
      row(ClientServiceGrpc.getAccessContainerMethod(), CHANGE, USERS)
          .about(ContainerId::from)
          .answers((call, id) -> call.applications().access(call.user(), ContainerId.from(id)));

  // ApplicationMasters

  public static final Operation<RegisterMasterRequest, RegisterMasterResponse> REGISTER_MASTER =
      row(MasterServiceGrpc.getRegisterMethod(), CHANGE, MASTERS)
          .answers((call, request) -> call.core().masters().register(call.attempt(), request));

  public static final Operation<AllocateRequest, AllocateResponse> ALLOCATE =
      row(MasterServiceGrpc.getAllocateMethod(), ROUTINE, MASTERS)
          .answersLater((call, request) -> call.core().masters().allocate(call.attempt(), request));

  public static final Operation<FinishMasterRequest, FinishMasterResponse> FINISH_MASTER =
      row(MasterServiceGrpc.getFinishMethod(), CHANGE, MASTERS)
          .answersLater((call, request) -> call.core().masters().finish(call.attempt(), request));

  // Queues

  public static final Operation<ListQueuesRequest, ListQueuesResponse> LIST_QUEUES =
      row(ClientServiceGrpc.getListQueuesMethod(), READ, USERS)
          .answers((call, none) -> call.core().queues().listFor(call.user()));

  public static final Operation<ChangeQueuesRequest, ListQueuesResponse> CHANGE_QUEUES =
      row(ClientServiceGrpc.getChangeQueuesMethod(), CHANGE, USERS)
          .about(request -> request.getEditsList().stream().map(Operations::describe).toList())
          .answersLater((call, request) -> call.reloader().changeQueues(call.user(), request));

  public static final Operation<RefreshQueuesRequest, RefreshQueuesResponse> REFRESH_QUEUES =
      row(AdminServiceGrpc.getRefreshQueuesMethod(), CHANGE, ADMINISTRATORS)
          .answersLater((call, none) -> call.reloader().refreshQueues());

  // Nodes

  public static final Operation<ListNodesRequest, ListNodesResponse> LIST_NODES =
      row(ClientServiceGrpc.getListNodesMethod(), READ, USERS)
          .answers(
              (call, filter) ->
                  ListNodesResponse.newBuilder()
                      .addAllNodes(call.core().nodes().list(filter.getStatesList()))
                      .build());

  public static final Operation<RefreshNodesRequest, ListNodesResponse> REFRESH_NODES =
      row(AdminServiceGrpc.getRefreshNodesMethod(), CHANGE, ADMINISTRATORS)
          .answersLater((call, request) -> call.reloader().refreshNodes(request));

  public static final Operation<UpdateNodeResourceRequest, NodeReport> UPDATE_NODE_RESOURCE =
      row(AdminServiceGrpc.getUpdateNodeResourceMethod(), CHANGE, ADMINISTRATORS)
          .about(request -> NodeId.from(request.getNode()))
          .answersLater((call, request) -> call.core().nodes().resize(request));

  public static final Operation<LabelNodesRequest, ListNodesResponse> LABEL_NODES =
      row(AdminServiceGrpc.getLabelNodesMethod(), CHANGE, ADMINISTRATORS)
          .about(LabelNodesRequest::getLabelsMap)
          .answersLater((call, request) -> call.core().nodes().label(request.getLabelsMap()));

  public static final Operation<ShareLabelsRequest, ListNodesResponse> SHARE_LABELS =
      row(AdminServiceGrpc.getShareLabelsMethod(), CHANGE, ADMINISTRATORS)
          .about(ShareLabelsRequest::getSharedMap)
          .answersLater((call, request) -> call.core().nodes().share(request.getSharedMap()));

  public static final Operation<DrainNodeRequest, NodeReport> DRAIN_NODE =
      row(AdminServiceGrpc.getDrainNodeMethod(), CHANGE, ADMINISTRATORS)
          .about(request -> NodeId.from(request.getNode()) + " drained=" + request.getDrained())
          .answersLater((call, request) -> call.core().nodes().drain(request));

  public static final Operation<ReadUserFilesRequest, ReadUserFilesResponse> READ_USER_FILES =
      row(NodeServiceGrpc.getReadUserFilesMethod(), READ, NODES)
          .about(request -> String.join("/", request.getPath().getNamesList()))
          .answersLater((call, request) -> call.core().userFiles().read(request));

  public static final Operation<UserPath, DeleteUserFilesResponse> DELETE_USER_FILES =
      row(NodeServiceGrpc.getDeleteUserFilesMethod(), CHANGE, NODES)
          .about(path -> String.join("/", path.getNamesList()))
          .answersLater(
              (call, path) -> call.core().userFiles().delete(path, call.applications()::isLive));

  // Users and keys

  public static final Operation<RefreshAccessRequest, RefreshAccessResponse> REFRESH_ACCESS =
      row(AdminServiceGrpc.getRefreshAccessMethod(), CHANGE, USERS_AT_ANY_RESOURCE_MANAGER)
          .under(Service.ADMINISTRATION)
          .answersLater((call, none) -> call.reloader().refreshAccess(call.user()));

  public static final Operation<GetGroupsRequest, GetGroupsResponse> GET_GROUPS =
      row(AdminServiceGrpc.getGetGroupsMethod(), READ, USERS_AT_ANY_RESOURCE_MANAGER)
          .under(Service.ADMINISTRATION)
          .about(GetGroupsRequest::getUser)
          .answersLater(
              (call, request) -> call.users().describeGroups(call.user(), request.getUser()));

  public static final Operation<DescribeKeysRequest, KeyState> DESCRIBE_KEYS =
      row(KeyServiceGrpc.getDescribeKeysMethod(), READ, ADMINISTRATORS)
          .answers((call, none) -> call.core().keys().state());

  public static final Operation<RotateKeysRequest, KeyState> ROTATE_KEYS =
      row(KeyServiceGrpc.getRotateKeysMethod(), CHANGE, ADMINISTRATORS)
          .answersLater((call, none) -> call.core().keys().rotate());

  public static final Operation<Revocation, KeyState> REVOKE =
      row(KeyServiceGrpc.getRevokeMethod(), CHANGE, ADMINISTRATORS)
          .about(Operations::describe)
          .answersLater((call, revocation) -> call.core().keys().revoke(revocation));

  public static final Operation<DescribeSecretRequest, SecretStatus> DESCRIBE_SECRET =
      row(KeyServiceGrpc.getDescribeSecretMethod(), READ, ADMINISTRATORS)
          .answers((call, none) -> call.core().secretReplacement().status());

  public static final Operation<RetireOldSecretRequest, SecretStatus> RETIRE_OLD_SECRET =
      row(KeyServiceGrpc.getRetireOldSecretMethod(), CHANGE, ADMINISTRATORS)
          .answersLater(
              (call, request) ->
                  call.core().secretReplacement().retireOld(call.caller(), request.getForce()));

  // Delegation tokens

  public static final Operation<IssueDelegationTokenRequest, SignedProto> ISSUE_DELEGATION_TOKEN =
      row(ClientServiceGrpc.getIssueDelegationTokenMethod(), CHANGE, USERS)
          .about(request -> "renewer " + request.getRenewer())
          .answersLater(
              (call, request) ->
                  call.core()
                      .issuedTokens()
                      .issue(call.caller().token(), call.user().name(), request));

  public static final Operation<SignedProto, RenewDelegationTokenResponse> RENEW_DELEGATION_TOKEN =
      row(ClientServiceGrpc.getRenewDelegationTokenMethod(), CHANGE, USERS)
          .about(Operations::describe)
          .answersLater(
              (call, token) ->
                  call.core()
                      .issuedTokens()
                      .renew(call.caller().token(), call.user().name(), token));

  public static final Operation<SignedProto, CancelDelegationTokenResponse>
      CANCEL_DELEGATION_TOKEN =
          row(ClientServiceGrpc.getCancelDelegationTokenMethod(), CHANGE, USERS)
              .about(Operations::describe)
              .answersLater(
                  (call, token) ->
                      call.core()
                          .issuedTokens()
                          .cancel(call.caller().token(), call.user().name(), token));

  // Streams have only their rules here.

  public static final Rule WATCH_APPLICATION =
      rule(ClientServiceGrpc.getWatchApplicationMethod(), READ, Rule.USERS);

  public static final Rule WATCH_STANDING =
      rule(
          ElectionServiceGrpc.getWatchStandingMethod(),
          READ,
          Set.of(Role.USER, Role.ADMINISTRATOR, Role.APPLICATION_MASTER, Role.NODE));

  public static final Rule NEGOTIATE =
      rule(MasterServiceGrpc.getNegotiateMethod(), ROUTINE, Rule.MASTERS);

  public static final Rule ATTACH_NODE =
      rule(NodeServiceGrpc.getAttachMethod(), CHANGE, Set.of(Role.NODE));

  private Operations() {}

  /** All but the streams. */
  public static List<Operation<?, ?>> all() {
    return List.copyOf(ALL);
  }

  private record Row<Q, A>(
      MethodDescriptor<Q, A> method,
      Rule.Kind kind,
      Operation.Callers callers,
      Set<Service> services,
      Function<Q, ?> target) {
    Row<Q, A> under(Service... others) {
      return new Row<>(method, kind, callers, Set.of(others), target);
    }

    /** Every client asks it on connecting, whichever service it goes on to call. */
    Row<Q, A> underNoService() {
      return under();
    }

    Row<Q, A> about(Function<Q, ?> subject) {
      return new Row<>(method, kind, callers, services, subject);
    }

    Operation<Q, A> answers(BiFunction<Call, Q, A> handler) {
      return answersLater(handler.andThen(CompletableFuture::completedFuture));
    }

    Operation<Q, A> answersLater(BiFunction<Call, Q, CompletableFuture<A>> handler) {
      Operation<Q, A> operation =
          new Operation<>(
              method, rule(method, kind, callers.roles()), callers, services, target, handler);
      ALL.add(operation);
      return operation;
    }
  }

  private static <Q, A> Row<Q, A> row(
      MethodDescriptor<Q, A> method, Rule.Kind kind, Operation.Callers callers) {
    Service service = callers == ADMINISTRATORS ? Service.ADMINISTRATION : Service.CLIENTS;
    return new Row<>(method, kind, callers, Set.of(service), request -> "");
  }

  private static Rule rule(MethodDescriptor<?, ?> method, Rule.Kind kind, Set<Role> roles) {
    return new Rule(Objects.requireNonNull(method.getBareMethodName()), kind, roles);
  }

  private static String describe(QueueEdit edit) {
    return edit.getKind().name() + " " + edit.getPath() + " " + edit.getPropertiesMap();
  }

  private static String describe(SignedProto delegationToken) {
    try {
      return "a token of " + new Token(delegationToken).claims().getSubject();
    } catch (WeftException malformed) {
      return "a malformed token";
    }
  }

  private static String describe(Revocation revocation) {
    String kind = revocation.getNode() ? "node " : "user ";
    return (kind + revocation.getSubject() + " " + revocation.getSerial()).strip();
  }
}
