package io.weft.system.simulation;

import com.google.common.collect.Maps;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.proto.ContainerReport;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.QueueStatus;
import io.weft.proto.StoredApplication;
import io.weft.rm.core.ResourceManagerCore;
import io.weft.rm.nodes.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Holds one leader's grants to the queue file. It counts only the containers that the leader knows
 * to be on nodes that take work, since the scheduler does not wait for the others.
 */
final class QueueChecks {
  /** The file's time-outs, a warning, a stop and a node's suspicion all fit in it. */
  private static final int LONGEST_STARVATION_MS = 15_000;

  private static final long CLUSTER_MB = Cluster.MACHINES * Machine.CAPACITY.memoryMb();

  private record Held(ContainerId id, String user, String queue, long memoryMb, boolean isMaster) {}

  private record Starvation(long usedMb, long sinceMs) {}

  private final Cluster cluster;
  private final World world;
  private final ResourceManagerCore core;
  private final long epoch;
  private final Set<ContainerId> seen = new HashSet<>();
  private final Set<ContainerId> onceOutOfSight = new HashSet<>();
  private final Map<String, Starvation> starving = new HashMap<>();
  private long allocatedMb;
  private int activeNodes;

  QueueChecks(Cluster cluster, ResourceManagerCore core, long epoch) {
    this.cluster = cluster;
    this.world = cluster.world;
    this.core = core;
    this.epoch = epoch;
  }

  void checkGrants() {
    long beforeMb = allocatedMb;
    int nodesBefore = activeNodes;
    allocatedMb = core.nodes().allocated().memoryMb();
    activeNodes = core.nodes().active().nodes();
    if (allocatedMb > beforeMb || activeNodes != nodesBefore) {
      List<Held> held = survey();
      for (Held container : held) {
        if (container.id.epoch() == epoch && seen.add(container.id)) {
          checkGrant(container, held);
        }
      }
    }
  }

  /** For a leader that is neither deposed nor lately paused. */
  void checkQueues() {
    Map<String, QueueStatus> listed =
        Maps.uniqueIndex(core.queues().list().getQueuesList(), QueueStatus::getPath);
    world.require(
        queuesNow().stream().anyMatch(file -> agree(file, listed)),
        Invariant.THE_LATEST_QUEUES_ARE_IN_FORCE,
        "epoch " + epoch);
    if (cluster.preempts) {
      QueueFile.LEAVES.forEach(leaf -> checkStarvation(listed.get(leaf)));
    }
  }

  void forgetStarvation() {
    starving.clear();
  }

  private static boolean agree(QueueFile file, Map<String, QueueStatus> listed) {
    return file.queues().stream()
        .allMatch(
            queue ->
                listed.get(queue.path()).getRules().getMaxRunningApplications() == queue.running());
  }

  private void checkStarvation(QueueStatus leaf) {
    String path = leaf.getPath();
    long usedMb = leaf.getUsed().getMemoryMb();
    long pendingMb = leaf.getPending().getMemoryMb();
    long nextMb =
        path.equals(QueueFile.ROOMY_LEAF) && cluster.hasGang()
            ? pendingMb
            : Math.min(pendingMb, Workload.TASK.memoryMb());
    boolean isStarved =
        nextMb > 0
            && activeNodes == Cluster.MACHINES
            && queuesNow().stream()
                .allMatch(file -> usedMb + nextMb + unusableMb() <= file.queue(path).guaranteeMb());
    Starvation known = starving.remove(path);
    if (isStarved) {
      boolean goesOn = known != null && known.usedMb == usedMb;
      Starvation starvation = goesOn ? known : new Starvation(usedMb, world.nowMs());
      starving.put(path, starvation);
      world.require(
          world.nowMs() - starvation.sinceMs <= LONGEST_STARVATION_MS,
          Invariant.A_STARVED_QUEUE_GETS_ITS_GUARANTEE,
          path + " holds " + usedMb + " MB, and waits for " + pendingMb);
    }
  }

  /** What is free in pieces too small for a task may have to come out of any queue's guarantee. */
  private long unusableMb() {
    return core.nodes().list(List.of(NodeState.NODE_RUNNING)).stream()
        .mapToLong(node -> Machine.CAPACITY.memoryMb() - node.getAllocated().getMemoryMb())
        .map(freeMb -> Math.floorMod(freeMb, Workload.TASK.memoryMb()))
        .sum();
  }

  private List<Held> survey() {
    List<Held> held = new ArrayList<>();
    for (NodeReport node : core.nodes().list(List.of())) {
      NodeId id = NodeId.from(node.getAddress().getId());
      if (core.nodes().find(id).map(Node::isExpected).orElse(true)) {
        continue;
      }
      for (ContainerReport container :
          core.applications().pageQueries().occupancy(Administrator.USER, id, false).containers()) {
        if (node.getState() != NodeState.NODE_RUNNING) {
          onceOutOfSight.add(ContainerId.from(container.getId()));
        } else if (holdsRoom(container, cluster.machine(id))) {
          held.add(describe(container));
        }
      }
    }
    return held;
  }

  /**
   * A master may have named a container that has ended, or a grant that was never used. One that a
   * new leader finds of an ended application is in no queue.
   */
  private boolean holdsRoom(ContainerReport container, Machine machine) {
    ContainerId id = ContainerId.from(container.getId());
    if (cluster.ledger.hasEnded(id.application())) {
      return false;
    }
    return switch (container.getState()) {
      case GRANTED -> id.epoch() == epoch;
      case RUNNING -> machine.running().stream().anyMatch(each -> each.plan.id().equals(id));
      default -> false;
    };
  }

  private Held describe(ContainerReport container) {
    ContainerId id = ContainerId.from(container.getId());
    StoredApplication owner = cluster.ledger.record(id.application());
    return new Held(
        id,
        owner.getUser(),
        owner.getSubmission().getQueue(),
        container.getResources().getMemoryMb(),
        container.getMaster());
  }

  private void checkGrant(Held granted, List<Held> held) {
    world.require(
        queuesNow().stream().anyMatch(file -> keepsToMaximums(file, granted, held)),
        Invariant.NO_QUEUE_IS_GRANTED_PAST_ITS_MAXIMUM,
        granted);
    if (granted.isMaster) {
      // It may have been let through long before it got its room.
      long submittedAtMs = cluster.ledger.record(granted.id.application()).getSubmittedAtMs();
      world.require(
          cluster.administrator.queuesSince(submittedAtMs).stream()
              .anyMatch(file -> keepsToMasterShare(file.queue(granted.queue), held)),
          Invariant.NO_MASTER_IS_GRANTED_PAST_THE_SHARE_OF_MASTERS,
          granted);
    } else if (cluster.policy.equals("capacity") && !cluster.hasGang()) {
      world.require(
          queuesNow().stream().anyMatch(file -> keepsToUserLimit(file, granted, held)),
          Invariant.NO_USER_IS_GRANTED_PAST_THEIR_LIMIT,
          granted);
    }
  }

  private boolean keepsToMaximums(QueueFile file, Held granted, List<Held> held) {
    long clusterMb = activeNodes * Machine.CAPACITY.memoryMb();
    return file.queues().stream()
        .filter(queue -> queue.contains(granted.queue))
        .allMatch(
            queue -> sum(held, each -> queue.contains(each.queue)) <= queue.maximumMbOf(clusterMb));
  }

  /** A queue's first master starts whatever the limit. */
  private boolean keepsToMasterShare(QueueFile.Queue leaf, List<Held> held) {
    List<Held> masters =
        held.stream()
            .filter(each -> each.isMaster && leaf.contains(each.queue))
            .filter(each -> each.id.epoch() == epoch && !onceOutOfSight.contains(each.id))
            .toList();
    return masters.size() <= 1
        || sum(masters, each -> true) <= leaf.masterShare() * leaf.maximumMbOf(CLUSTER_MB);
  }

  /** The task that takes a user to their limit may also take them past it. */
  private boolean keepsToUserLimit(QueueFile file, Held granted, List<Held> held) {
    QueueFile.Queue leaf = file.queue(granted.queue);
    long tasksMb =
        sum(
            held,
            each -> !each.isMaster && each.user.equals(granted.user) && leaf.contains(each.queue));
    return tasksMb - granted.memoryMb < leaf.guaranteeMb() * leaf.userFactor();
  }

  private List<QueueFile> queuesNow() {
    return cluster.administrator.queuesSince(world.time.wallMs());
  }

  private static long sum(List<Held> held, Predicate<Held> counts) {
    return held.stream().filter(counts).mapToLong(Held::memoryMb).sum();
  }
}
