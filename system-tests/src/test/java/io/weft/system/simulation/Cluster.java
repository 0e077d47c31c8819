package io.weft.system.simulation;

import io.weft.common.config.Key;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.rm.scheduler.SchedulerKeys;
import io.weft.rm.scheduler.capacity.CapacityKeys;
import io.weft.rm.scheduler.fair.FairKeys;
import io.weft.rm.term.ResourceManagerKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The parts of one run, and the containers that they have started. */
final class Cluster {
  static final int EXPIRY_MS = 16_000;
  static final int SUSPICION_MS = 6_000;
  static final int GRANT_EXPIRY_MS = 20_000;

  /** More than a run has faults, so that no job has an excuse to fail. */
  static final int AMPLE_ATTEMPTS = 50;

  static final int MACHINES = 3;

  private static final int LONGEST_START_MS = 400;
  private static final int PREEMPTION_STEP_MS = 500;

  final World world;
  final FaultSet faultSet;
  final String policy;
  final boolean preempts;
  final Map<String, String> site;
  final SimulatedNetwork network;
  final SimulatedZooKeeper zooKeeper;
  final Ledger ledger;
  final StagingFolders staging;
  final ClusterFolder folder;
  final Administrator administrator;
  final List<SimulatedResourceManager> resourceManagers = new ArrayList<>();
  final List<Machine> machines = new ArrayList<>();

  private final Map<ApplicationId, Workload> workloads = new HashMap<>();
  private final Set<ContainerId> startedContainers = new HashSet<>();
  private final Set<AttemptId> startedAttempts = new HashSet<>();

  Cluster(World world) {
    this.world = world;
    this.faultSet = world.anyOf(List.of(FaultSet.values()));
    this.policy = world.anyOf(List.of("capacity", "capacity", "fair", "fair", "fifo"));
    boolean hasQueueFile = !policy.equals("fifo") && !world.oneIn(8);
    this.preempts = hasQueueFile && !world.oneIn(4);
    this.site = siteFor(policy, preempts);
    this.network = new SimulatedNetwork(world);
    this.zooKeeper = new SimulatedZooKeeper(world, network);
    this.ledger = new Ledger(this);
    this.staging = new StagingFolders(world, ledger);
    this.folder = new ClusterFolder(world);
    for (int left = world.between(2, 3); left > 0; left--) {
      resourceManagers.add(new SimulatedResourceManager(this, "rm" + left));
    }
    for (int number = 1; number <= MACHINES; number++) {
      machines.add(new Machine(this, "node" + number));
    }
    this.administrator = new Administrator(this, hasQueueFile);
    world.note(
        faultSet + ", " + policy + (preempts ? " with preemption, " : ", ") + resourceManagers);
  }

  Machine machine(NodeId id) {
    return machines.stream().filter(machine -> machine.id.equals(id)).findAny().orElseThrow();
  }

  List<SimulatedContainer> running() {
    return machines.stream().flatMap(machine -> machine.running().stream()).toList();
  }

  boolean hasGang() {
    return workloads.values().stream().anyMatch(Workload::isGang);
  }

  void install(ApplicationId id, Workload workload) {
    workloads.put(id, workload);
  }

  void run(SimulatedContainer container) {
    ContainerId id = container.plan.id();
    world.require(startedContainers.add(id), Invariant.NO_CONTAINER_STARTS_TWICE, id);
    world.require(
        !container.isMaster() || startedAttempts.add(id.attempt()),
        Invariant.NO_ATTEMPT_STARTS_TWICE,
        id.attempt());
    container.process.after(
        world.upToMs(LONGEST_START_MS), () -> workloads.get(id.application()).run(container));
  }

  private static Map<String, String> siteFor(String policy, boolean preempts) {
    return Map.ofEntries(
        entry(SchedulerKeys.POLICY, policy),
        entry(CapacityKeys.PREEMPTION, preempts),
        entry(CapacityKeys.PREEMPTION_INTERVAL, PREEMPTION_STEP_MS),
        entry(CapacityKeys.PREEMPTION_GRACE, PREEMPTION_STEP_MS),
        entry(FairKeys.PREEMPTION, preempts),
        entry(FairKeys.PREEMPTION_GRACE, PREEMPTION_STEP_MS),
        entry(FairKeys.PREEMPTION_UTILIZATION, 0),
        entry(ResourceManagerKeys.MAX_ATTEMPTS, AMPLE_ATTEMPTS),
        entry(ResourceManagerKeys.NODE_EXPIRY, EXPIRY_MS),
        entry(ResourceManagerKeys.NODE_SUSPICION, SUSPICION_MS),
        entry(ResourceManagerKeys.MASTER_EXPIRY, EXPIRY_MS),
        entry(ResourceManagerKeys.MASTER_GRACE, EXPIRY_MS / 2),
        entry(ResourceManagerKeys.GRANT_EXPIRY, GRANT_EXPIRY_MS));
  }

  private static Map.Entry<String, String> entry(Key<?> key, Object value) {
    return Map.entry(key.name(), value.toString());
  }
}
