package io.weft.rm.core;

import io.weft.common.loop.CoalescedEvent;
import io.weft.common.loop.EventLoop;
import io.weft.proto.ClusterReport;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.StoredRecord;
import io.weft.rm.apps.ApplicationsManager;
import io.weft.rm.apps.MasterRequests;
import io.weft.rm.config.ResourceManagerLimits;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.NodeAdministration;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.queues.ActiveQueues;
import io.weft.rm.queues.EditedQueueFiles;
import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.engine.SchedulingEngine;
import io.weft.rm.sessions.SessionRegistry;
import io.weft.rm.store.StateStore;
import io.weft.rm.term.Term;
import io.weft.rm.term.TermContext;
import io.weft.rm.term.TermCounts;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All of a ResourceManager's state and logic, for one epoch. It has no thread, socket or disk of
 * its own, so it runs the same in a daemon and in a simulation. Only its event loop may touch it.
 */
public final class ResourceManagerCore {
  private static final Logger LOG = LoggerFactory.getLogger(ResourceManagerCore.class);
  private static final Duration AUDIT_INTERVAL = Duration.ofMinutes(10);

  private final TermContext context;
  private final ActiveQueues queues;
  private final NodeTracker nodes;
  private final ApplicationsManager applications;
  private final SessionRegistry sessions;

  public ResourceManagerCore(
      Term term,
      ResourceManagerLimits limits,
      EventLoop loop,
      StateStore store,
      EditedQueueFiles queuePlan,
      HostLists hostLists,
      List<StoredRecord> records) {
    SchedulingEngine scheduler = new SchedulingEngine(queuePlan.configuration(), loop.clock());
    if (term.epoch() > 1) {
      scheduler.expectNodes();
    }
    TermCounts counts = new TermCounts();
    context =
        new TermContext(
            term,
            limits,
            loop,
            counts.timing(store, loop.clock()),
            scheduler,
            new CoalescedEvent(loop),
            counts,
            new KeyRegistry(term.rootKey(), limits.rotation(), loop, store, records));
    queues = new ActiveQueues(context, queuePlan);
    nodes = new NodeTracker(context, hostLists, records);
    applications = new ApplicationsManager(context, nodes);
    applications.recover(records);
    scheduler.awaitNodes(nodes.unreported(), limits.nodeSuspicion());
    sessions = new SessionRegistry(loop, store, records);
    auditLater();
  }

  public KeyRegistry keys() {
    return context.keys();
  }

  public SessionRegistry sessions() {
    return sessions;
  }

  public ActiveQueues queues() {
    return queues;
  }

  public NodeAdministration nodeAdministration() {
    return new NodeAdministration(context, nodes);
  }

  public NodeTracker nodes() {
    return nodes;
  }

  public ApplicationsManager applications() {
    return applications;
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
        .setClusterId(context.term().clusterId())
        .setEpoch(context.term().epoch())
        .setUser(user.name())
        .setClusterDir(context.term().clusterDirectory().toString())
        .setMinimumAllocation(context.scheduler().minimumAllocation().toProto())
        .setMaximumAllocation(context.scheduler().maximumAllocation().toProto())
        .setTotal(nodes.room().toProto())
        .setAllocated(nodes.allocated().toProto())
        .setActiveNodes(nodes.active().nodes())
        .setWebUrl(context.term().leader().get().getWebUrl())
        .setPolicy(queues.plan().configuration().policy())
        .setStartedAtMs(context.term().clusterTimestamp())
        .build();
  }

  public ClusterStatistics statistics() {
    ClusterStatistics.Builder statistics = ClusterStatistics.newBuilder();
    nodes.count(statistics);
    applications.describe(statistics);
    context.counts().describe(statistics);
    return statistics.build();
  }

  /** Names each of the scheduler's totals that differs from a recount. */
  public List<String> audit() {
    return context.scheduler().audit();
  }

  /** A slip in the books would otherwise show only as room that is lost without a reason. */
  private void auditLater() {
    context
        .loop()
        .after(
            AUDIT_INTERVAL,
            () -> {
              audit().forEach(slip -> LOG.error("The scheduler's books are out: {}", slip));
              auditLater();
            });
  }
}
