package io.weft.system.simulation;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.loop.EventLoop;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.Standing;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.core.ResourceManagerCore;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.queues.EditedQueueFiles;
import io.weft.rm.store.StateStore;
import io.weft.rm.store.StoreReplica;
import io.weft.rm.store.StoreTakeover;
import io.weft.rm.store.StoredState;
import io.weft.rm.store.Znodes;
import io.weft.rm.term.ResourceManagerLimits;
import io.weft.rm.term.Term;
import io.weft.rm.term.TermLoop;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.KeeperException;

/**
 * A host's ResourceManager, run after run. Its takeover, terms and core are the production ones.
 * Curator has threads, so the election and the lease that it gives are modelled here.
 */
final class SimulatedResourceManager {
  private static final RootSecrets SECRETS =
      RootSecrets.of(new SigningKey(1, new byte[SigningKey.SECRET_BYTES]));
  private static final int PULSE_MS = SimulatedZooKeeper.SESSION_MS / 4;

  final String host;

  private final Cluster cluster;
  private final World world;
  private final SimulatedZooKeeper zooKeeper;
  private Run run;

  SimulatedResourceManager(Cluster cluster, String host) {
    this.cluster = cluster;
    this.world = cluster.world;
    this.zooKeeper = cluster.zooKeeper;
    this.host = host;
    this.run = new Run();
  }

  /** The latest, which may be dead. */
  Run run() {
    return run;
  }

  boolean leads() {
    return run.process.isAlive() && run.access.isOpen();
  }

  boolean leadsIdleCluster() {
    if (!leads()) {
      return false;
    }
    NodeTracker nodes = run.access.require().nodes();
    return nodes.allocated().isNone() && nodes.active().nodes() == cluster.machines.size();
  }

  void crashFor(Duration time) {
    if (run.process.isAlive()) {
      run.process.kill();
      run.replica.close();
      world.time.after(time, () -> run = new Run());
    }
  }

  void pauseFor(Duration time) {
    run.unpausedFromMs = Math.max(run.unpausedFromMs, world.nowMs() + time.toMillis());
    run.process.pauseFor(time);
  }

  void handOver() {
    run.process.execute(run::withdraw);
  }

  /** As when its clock stands still: it trusts its lease while another leads. */
  void loseSessionUnawares(Duration time) {
    if (leads()) {
      zooKeeper.closeSession(run.ticket);
      run.leaseEndsAtMs += time.toMillis();
      run.isUnawareUntilMs = run.leaseEndsAtMs;
    }
  }

  @Override
  public String toString() {
    return host;
  }

  /** One process. */
  final class Run {
    final SimulatedProcess process = new SimulatedProcess(world, host, host);
    final CoreAccess access =
        new CoreAccess(
            process, () -> new WeftException(ErrorCode.NOT_LEADER, host + " does not lead."));

    private final Znodes znodes = zooKeeper.connect();
    private final StoreReplica replica = StoreReplica.following(znodes, SECRETS, () -> {});
    private String ticket = "";
    private TermLoop term;
    private QueueChecks queueChecks;
    private long epoch;
    private long leaseEndsAtMs;
    private long isUnawareUntilMs;
    private long unpausedFromMs;

    Run() {
      process.checkAfterEachEvent(this::audit);
      process.after(world.upToMs(PULSE_MS), this::pulse);
    }

    boolean isDeposed() {
      return epoch < cluster.ledger.latestEpoch();
    }

    private void pulse() {
      process.after(Duration.ofMillis(PULSE_MS), this::pulse);
      checkLeader();
      if (term != null && term.isOver()) {
        withdraw();
      }
      if (!zooKeeper.answers(host) || world.nowMs() < isUnawareUntilMs) {
        return;
      }
      if (!zooKeeper.ping(ticket)) {
        withdraw();
        ticket = zooKeeper.openSession();
      }
      try {
        if (zooKeeper.winningTicket().equals(Optional.of(ticket))) {
          leaseEndsAtMs = world.nowMs() + SimulatedZooKeeper.SESSION_MS;
          beginTermIfNone();
        } else if (world.oneIn(4)) {
          replica.catchUp();
        }
      } catch (KeeperException | InterruptedException lost) {
        withdraw();
      }
    }

    private void withdraw() {
      if (term != null) {
        world.note("Steps down");
        term.end();
        term = null;
      }
      if (zooKeeper.answers(host)) {
        zooKeeper.closeSession(ticket);
      }
      ticket = "";
    }

    private void beginTermIfNone() throws KeeperException, InterruptedException {
      if (term != null) {
        return;
      }
      StoreTakeover takeover = new StoreTakeover(znodes, SECRETS, world.time);
      takeover.prepare();
      StoreTakeover.Result taken = takeover.run(Optional.of(ticket), 0, replica);
      epoch = taken.state().epoch();
      world.note("Leads in epoch " + epoch);
      cluster.ledger.tookOver(taken.state());
      TermLoop loop = new TermLoop(process, () -> world.nowMs() < leaseEndsAtMs);
      term = loop;
      StateStore store = new SimulatedStore(cluster, process, loop, taken, fencedOff -> loop.end());
      ResourceManagerCore core = recover(taken.state(), loop, store);
      queueChecks = new QueueChecks(cluster, core, epoch);
      if (cluster.administrator.hasChangedQueues()) {
        world.occurred(Occurrence.A_NEW_LEADER_FINDS_CHANGED_QUEUES);
      }
      access.open(core, loop);
    }

    private ResourceManagerCore recover(StoredState stored, EventLoop loop, StateStore store) {
      return new ResourceManagerCore(
          new Term(
              stored.epoch(),
              stored.clusterTimestamp(),
              SECRETS,
              URI.create("file:///cluster"),
              cluster.resourceManagers.stream().map(each -> new Endpoint(each.host, 8032)).toList(),
              Standing::getDefaultInstance,
              ResourceManagerLimits.from(Settings.of(cluster.site)),
              loop,
              store,
              Optional.empty()),
          EditedQueueFiles.recovered(cluster.administrator.files(), stored.records()),
          HostLists.OPEN,
          stored.records());
    }

    /** Only the leader's own pause excuses it, since what a node has said may then lie unread. */
    private void checkLeader() {
      if (!access.isOpen()) {
        return;
      }
      if (!isDeposed()) {
        world.usage.ask(access.require());
      }
      if (world.nowMs() < unpausedFromMs + Cluster.SUSPICION_MS) {
        queueChecks.forgetStarvation();
        return;
      }
      checkSilentNodes();
      if (answersForQueues()) {
        queueChecks.checkQueues();
      }
    }

    private boolean answersForQueues() {
      return cluster.administrator.hasQueueFile() && !isDeposed();
    }

    private void checkSilentNodes() {
      for (NodeReport node : access.require().nodes().list(List.of(NodeState.NODE_RUNNING))) {
        world.require(
            world.time.wallMs() - node.getLastHeartbeatAtMs() <= Cluster.SUSPICION_MS + PULSE_MS,
            Invariant.NO_SILENT_NODE_IS_GIVEN_WORK,
            node.getAddress().getId().getHost());
      }
    }

    private void audit() {
      if (access.isOpen()) {
        List<String> slips = access.require().audit();
        world.require(slips.isEmpty(), Invariant.THE_BOOKS_OF_THE_SCHEDULER_BALANCE, slips);
        if (answersForQueues()) {
          queueChecks.checkGrants();
        }
      }
    }
  }
}
