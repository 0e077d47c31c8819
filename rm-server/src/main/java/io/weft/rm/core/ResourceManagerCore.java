package io.weft.rm.core;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.CoalescedEvent;
import io.weft.proto.Candidate;
import io.weft.proto.ClusterReport;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.ListSummariesResponse;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.StoredRecord;
import io.weft.proto.UsageReport;
import io.weft.rm.apps.ApplicationsManager;
import io.weft.rm.apps.MasterRequests;
import io.weft.rm.delegation.DelegationServices;
import io.weft.rm.delegation.UserFileRelay;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.queues.ActiveQueues;
import io.weft.rm.queues.EditedQueueFiles;
import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.engine.SchedulingEngine;
import io.weft.rm.term.Term;
import io.weft.rm.usage.UsageLedger;
import io.weft.rm.usage.UsageViewer;
import io.weft.rm.users.DelegationTokenRegistry;
import io.weft.rm.users.SessionRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All of a ResourceManager's state and logic, for one epoch. It has no thread, socket or disk of
 * its own, so it runs the same in a daemon and in a simulation. Only its event loop may touch it.
 */
public final class ResourceManagerCore {
  private static final Logger LOG = LoggerFactory.getLogger(ResourceManagerCore.class);
  private static final Duration AUDIT_INTERVAL = Duration.ofMinutes(10);

  private final Term term;
  private final SchedulingEngine scheduler;
  private final KeyRegistry keys;
  private final ActiveQueues queues;
  private final NodeTracker nodes;
  private final UsageLedger usage;
  private final ApplicationsManager applications;
  private final SessionRegistry sessions;
  private final SecretReplacement secretReplacement;
  private final DelegationTokenRegistry issuedTokens;

  public ResourceManagerCore(
      Term term, EditedQueueFiles queuePlan, HostLists hostLists, List<StoredRecord> records) {
    this.term = term;
    scheduler = new SchedulingEngine(queuePlan.configuration(), term.loop().clock());
    if (term.epoch() > 1) {
      scheduler.expectNodes();
    }
    // Raised after anything that may let the scheduler decide more.
    CoalescedEvent scheduling = new CoalescedEvent(term.loop());
    keys = new KeyRegistry(term, records);
    queues = new ActiveQueues(term, scheduler, scheduling, queuePlan);
    nodes = new NodeTracker(term, scheduler, scheduling, keys, hostLists, records);
    issuedTokens = new DelegationTokenRegistry(term, keys, records);
    usage =
        new UsageLedger(
            term.loop(),
            term.store(),
            term.limits().maxSummaryBytes(),
            () -> nodes.unreported().isEmpty(),
            records);
    applications =
        new ApplicationsManager(term, scheduler, scheduling, keys, issuedTokens, nodes, usage);
    applications.recover(records);
    scheduler.awaitNodes(nodes.unreported(), term.limits().nodeSuspicion());
    sessions = new SessionRegistry(term.loop(), term.store(), records);
    secretReplacement =
        new SecretReplacement(term, keys, nodes, applications.masters(), issuedTokens);
    auditLater();
  }

  public Candidate leader() {
    return term.leader();
  }

  public KeyRegistry keys() {
    return keys;
  }

  public SecretReplacement secretReplacement() {
    return secretReplacement;
  }

  public SessionRegistry sessions() {
    return sessions;
  }

  public DelegationTokenRegistry issuedTokens() {
    return issuedTokens;
  }

  public ActiveQueues queues() {
    return queues;
  }

  public NodeTracker nodes() {
    return nodes;
  }

  public ApplicationsManager applications() {
    return applications;
  }

  public CompletableFuture<UsageReport> usage(User user, GetUsageRequest request, Executor worker) {
    return usage.report(UsageViewer.of(user, scheduler), request, worker);
  }

  public CompletableFuture<ListSummariesResponse> summaries(
      User user, ListSummariesRequest request, Executor worker) {
    return usage.summaries(UsageViewer.of(user, scheduler), request, worker);
  }

  public MasterRequests masters() {
    return applications.masters();
  }

  public CompletableFuture<NewApplicationResponse> newApplication(User user) {
    NewApplicationResponse.Builder response =
        NewApplicationResponse.newBuilder().setCluster(describe(user));
    return applications.newId(user).thenApply(id -> response.setId(id.toProto()).build());
  }

  public ClusterReport describe(User user) {
    return ClusterReport.newBuilder()
        .setClusterId(term.clusterId())
        .setEpoch(term.epoch())
        .setUser(user.name())
        .setClusterDir(term.clusterDirectory().toString())
        .setMinimumAllocation(scheduler.minimumAllocation().toProto())
        .setMaximumAllocation(scheduler.maximumAllocation().toProto())
        .setTotal(nodes.room().toProto())
        .setAllocated(nodes.allocated().toProto())
        .setActiveNodes(nodes.active().nodes())
        .setWebUrl(leader().getWebUrl())
        .setPolicy(queues.plan().configuration().policyName())
        .setStartedAtMs(term.clusterTimestamp())
        .setTokenRenewer(term.delegation().map(it -> it.policy().principal()).orElse(""))
        .build();
  }

  public UserFileRelay userFiles() {
    return term.delegation()
        .map(DelegationServices::files)
        .orElseThrow(
            () ->
                WeftException.invalidRequest(
                    "Without Kerberos, nodes reach users' files by themselves."));
  }

  public ClusterStatistics statistics() {
    ClusterStatistics.Builder statistics = ClusterStatistics.newBuilder();
    nodes.count(statistics);
    applications.describe(statistics);
    return statistics.setStoreWrites(term.store().writeTimes()).build();
  }

  /** Names each of the scheduler's totals that differs from a recount. */
  public List<String> audit() {
    return scheduler.audit();
  }

  /** A slip in the books would otherwise show only as room that is lost without a reason. */
  private void auditLater() {
    term.loop()
        .after(
            AUDIT_INTERVAL,
            () -> {
              audit().forEach(slip -> LOG.error("The scheduler's books are out: {}", slip));
              auditLater();
            });
  }
}
