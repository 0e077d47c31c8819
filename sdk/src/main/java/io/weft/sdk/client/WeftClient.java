package io.weft.sdk.client;

import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.MaxWait;
import io.weft.common.cluster.ResourceManagerConnections;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.common.reports.ContainerReports;
import io.weft.common.rpc.OnBehalfOf;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.proto.ApplicationAttemptReport;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ChangeQueuesRequest;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ClientServiceGrpc.ClientServiceBlockingStub;
import io.weft.proto.ClusterReport;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.ContainerReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.Explanation;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.IssueDelegationTokenRequest;
import io.weft.proto.KillApplicationRequest;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.ListNodesRequest;
import io.weft.proto.ListQueuesRequest;
import io.weft.proto.ListQueuesResponse;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.ListSummariesResponse;
import io.weft.proto.LocateLogsRequest;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.NewApplicationRequest;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.QueueEdit;
import io.weft.proto.QueueStatus;
import io.weft.proto.SetExpiryRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.SignalContainerRequest;
import io.weft.proto.Submission;
import io.weft.proto.UsageReport;
import io.weft.proto.UsageServiceGrpc;
import io.weft.sdk.connection.Backoff;
import io.weft.sdk.files.SubmissionTokens;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A cluster, as those who submit and watch applications see it. Calls block, may come from any
 * thread, and fail with a {@code WeftException}. Once the ResourceManager has answered a call,
 * later ones ride out its restart.
 */
public final class WeftClient implements AutoCloseable {
  private static final Duration MASTER_PATIENCE = Duration.ofMinutes(1);

  private final RetryingCalls calls;

  /** Known once an id has been asked for, and so as a rule before a submission. */
  private volatile @Nullable ClusterReport lastOffer;

  private WeftClient(RetryingCalls calls) {
    this.calls = calls;
  }

  /** Nothing is sent before the first call. It acts for $HADOOP_PROXY_USER, if that is set. */
  public static WeftClient connect(ClusterAccess access) {
    return connectFor(OnBehalfOf.fromEnvironment(), access);
  }

  /** Waits only so long for a ResourceManager that has answered before to come back. */
  public static WeftClient connect(ClusterAccess access, Duration patience) {
    return connect(access.waiting(new MaxWait(MaxWait.INTERACTIVE.atFirst(), patience)));
  }

  /** For a gateway, which {@code hadoop.proxyuser.*} must allow to act for that user. */
  public static WeftClient connectFor(String user, ClusterAccess gateway) {
    return new WeftClient(
        new RetryingCalls(new ResourceManagerConnections(gateway), gateway.maxWait(), user));
  }

  public ClusterReport cluster() {
    return call(stub -> stub.getCluster(GetClusterRequest.getDefaultInstance()));
  }

  /** An id to submit under, with the cluster's limits and folders. */
  public NewApplicationResponse newApplication() {
    NewApplicationResponse offer =
        call(stub -> stub.newApplication(NewApplicationRequest.getDefaultInstance()));
    lastOffer = offer.getCluster();
    return offer;
  }

  /**
   * Returns once the application is stored. Under Kerberos, a submission that has no delegation
   * tokens gets those of {@link SubmissionTokens#addTo}.
   */
  public ApplicationReport submit(Submission submission) {
    ClusterReport cluster = Objects.requireNonNullElseGet(lastOffer, this::cluster);
    Submission complete =
        cluster.getTokenRenewer().isEmpty() || submission.getTokensCount() > 0
            ? submission
            : SubmissionTokens.addTo(
                submission, cluster, SettingsFiles.toHadoop(SettingsFiles.current()), List.of());
    return call(stub -> stub.submitApplication(complete));
  }

  public ApplicationReport report(ApplicationId id) {
    return call(stub -> stub.getApplication(id.toProto()));
  }

  /**
   * Shows {@code until} the current report and then each change, on this thread.
   *
   * @return the first report that it accepts, or else the final one
   */
  public ApplicationReport watch(ApplicationId id, Predicate<ApplicationReport> until) {
    return calls.readUntil(
        channel -> ClientServiceGrpc.newBlockingStub(channel).watchApplication(id.toProto()),
        until.or(Reports::isFinal));
  }

  public ApplicationReport awaitEnd(ApplicationId id) {
    return watch(id, Reports::isFinal);
  }

  /** Returns the final report. Killing an application that has ended changes nothing. */
  public ApplicationReport kill(ApplicationId id, String reason) {
    KillApplicationRequest request =
        KillApplicationRequest.newBuilder().setId(id.toProto()).setDiagnostics(reason).build();
    return call(stub -> stub.killApplication(request));
  }

  public List<ApplicationReport> applications(ListApplicationsRequest filter) {
    return call(stub -> stub.listApplications(filter)).getApplicationsList();
  }

  /** What it waits for, or what it died of. */
  public Explanation explain(ApplicationId id) {
    return call(stub -> stub.explainApplication(id.toProto()));
  }

  /** Those that have not ended. */
  public List<ContainerReport> containers(ApplicationId id) {
    return call(stub -> stub.listContainers(id.toProto())).getContainersList();
  }

  /** As {@link #containers}, together with the latest that have ended. */
  public List<ContainerReport> containersWithEnded(ApplicationId id) {
    return ContainerReports.allIn(call(stub -> stub.listContainers(id.toProto())));
  }

  /** The latest few, oldest first. */
  public List<ApplicationAttemptReport> attempts(ApplicationId id) {
    return call(stub -> stub.listAttempts(id.toProto())).getAttemptsList();
  }

  /** Stops its ApplicationMaster. That counts against the application's attempts. */
  public ApplicationReport failAttempt(AttemptId id) {
    return call(stub -> stub.failAttempt(id.toProto()));
  }

  public ClusterStatistics statistics() {
    return call(stub -> stub.getStatistics(GetClusterRequest.getDefaultInstance()));
  }

  public ApplicationReport move(ApplicationId id, String queue) {
    MoveApplicationRequest request =
        MoveApplicationRequest.newBuilder().setId(id.toProto()).setQueue(queue).build();
    return call(stub -> stub.moveApplication(request));
  }

  /** The report has the priority in force, which the cluster may have capped. */
  public ApplicationReport setPriority(ApplicationId id, int priority) {
    SetPriorityRequest request =
        SetPriorityRequest.newBuilder().setId(id.toProto()).setPriority(priority).build();
    return call(stub -> stub.setPriority(request));
  }

  /** Has it killed at that time. The report has the time in force, which its queue may cap. */
  public ApplicationReport setExpiry(ApplicationId id, long atMs) {
    SetExpiryRequest request =
        SetExpiryRequest.newBuilder().setId(id.toProto()).setExpiresAtMs(atMs).build();
    return call(stub -> stub.setExpiry(request));
  }

  public void signal(ContainerId container, SignalContainerRequest.Signal signal) {
    SignalContainerRequest request =
        SignalContainerRequest.newBuilder()
            .setContainer(container.toProto())
            .setSignal(signal)
            .build();
    call(stub -> stub.signalContainer(request));
  }

  /** That of this user, and of the queues that they administer. */
  public UsageReport usage(GetUsageRequest request) {
    return calls.call(channel -> UsageServiceGrpc.newBlockingStub(channel).getUsage(request));
  }

  /** One page of the summaries of the applications that {@link #usage} counts. */
  public ListSummariesResponse summaries(ListSummariesRequest request) {
    return calls.call(channel -> UsageServiceGrpc.newBlockingStub(channel).listSummaries(request));
  }

  /** For the application's owner alone. The caller closes it. */
  public ContainerChannel enter(ContainerId container) {
    return new ContainerChannel(
        calls, () -> call(stub -> stub.accessContainer(container.toProto())));
  }

  /** Parents come before their children. */
  public List<QueueStatus> queues() {
    return queuesWithEdits().getQueuesList();
  }

  public ListQueuesResponse queuesWithEdits() {
    return call(stub -> stub.listQueues(ListQueuesRequest.getDefaultInstance()));
  }

  /** Makes all the changes or none, and returns all queues. */
  public List<QueueStatus> changeQueues(List<QueueEdit> edits) {
    ChangeQueuesRequest request =
        ChangeQueuesRequest.newBuilder()
            .addAllEdits(edits)
            .setRequestId(new SecureRandom().nextLong())
            .build();
    return call(stub -> stub.changeQueues(request)).getQueuesList();
  }

  /**
   * A token with which an application can call as this user.
   *
   * @param renewer the user who may renew it, or empty
   */
  public Token delegationToken(String renewer) {
    IssueDelegationTokenRequest request =
        IssueDelegationTokenRequest.newBuilder().setRenewer(renewer).build();
    return new Token(call(stub -> stub.issueDelegationToken(request)));
  }

  /** Returns the time until which it now lasts. */
  public long renew(Token delegationToken) {
    return call(stub -> stub.renewDelegationToken(delegationToken.signed())).getExpiresAtMs();
  }

  public void cancel(Token delegationToken) {
    call(stub -> stub.cancelDelegationToken(delegationToken.signed()));
  }

  public Administration administration() {
    return new Administration(calls);
  }

  /** The nodes in any of these states, or all of them if none is given. */
  public List<NodeReport> nodes(Collection<NodeState> states) {
    ListNodesRequest request = ListNodesRequest.newBuilder().addAllStates(states).build();
    return call(stub -> stub.listNodes(request)).getNodesList();
  }

  /**
   * Calls an ApplicationMaster, again if the connection breaks, so the call must be safe to repeat.
   *
   * @return empty if its attempt is over
   */
  public <T> Optional<T> callMaster(MasterChannel master, Function<Channel, T> call) {
    Backoff backoff = new Backoff(Clock.SYSTEM);
    while (true) {
      try {
        return Optional.of(call.apply(master.channel()));
      } catch (StatusRuntimeException wire) {
        WeftException failure = RpcErrors.fromWire(wire);
        boolean staleToken = failure.code() == ErrorCode.UNAUTHENTICATED;
        if (!failure.isRetryable() && !staleToken) {
          throw failure;
        }
        ApplicationReport report = report(master.attempt().application());
        if (Reports.isFinal(report)
            || report.getAttempt().getNumber() > master.attempt().number()) {
          return Optional.empty();
        }
        if (master.takeNewerToken(report)) {
          backoff.succeeded();
        } else if (staleToken && report.hasMasterToken()) {
          throw failure;
        }
        if (backoff.hasFailedFor(MASTER_PATIENCE)) {
          throw new WeftException(
              ErrorCode.UNAVAILABLE,
              "Cannot reach the ApplicationMaster of %s (%s). It may still be running."
                  .formatted(master.attempt().application(), failure.getMessage()));
        }
        calls.pause(backoff.failed());
      }
    }
  }

  /** The caller closes it. */
  public ApplicationLogs logs(ApplicationId id) {
    return logs(id, "");
  }

  /** For an administrator, who must name the owner of an application that has been forgotten. */
  public ApplicationLogs logs(ApplicationId id, String formerOwner) {
    LocateLogsRequest request =
        LocateLogsRequest.newBuilder().setId(id.toProto()).setFormerOwner(formerOwner).build();
    return new ApplicationLogs(
        id,
        calls.trust(),
        everyNode ->
            call(stub -> stub.locateLogs(request.toBuilder().setEveryNode(everyNode).build())));
  }

  /** Calls in progress on other threads fail. */
  @Override
  public void close() {
    calls.close();
  }

  private <T> T call(Function<ClientServiceBlockingStub, T> call) {
    return calls.call(channel -> call.apply(ClientServiceGrpc.newBlockingStub(channel)));
  }
}
