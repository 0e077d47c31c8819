package io.weft.mr.master.job;

import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeMultiset;
import com.google.common.math.LongMath;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.worker.WorkerSizes;
import io.weft.proto.Ask;
import io.weft.proto.Grant;
import io.weft.proto.mr.TaskKind;
import io.weft.sdk.master.MasterSession;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Decides how many workers the job should have, asks for them, and makes room for maps. */
final class WorkerScaler {
  /** How long the master works alone before it judges whether a small job needs workers. */
  private static final long HEAD_START_MS = 1_500;

  /** Tasks may be waiting for others to start, so this long without a success doubles the limit. */
  private static final long STALL_MS = 10_000;

  private static final int MAX_DOUBLINGS = 20;
  private static final long YIELD_AFTER_MS = 2_000;

  /** Headroom can lie in pieces that are each too small for a map. */
  private static final long YIELD_DESPITE_HEADROOM_AFTER_MS = 10_000;

  private static final long DISTRUST_BLACKLIST_AFTER_MS = 30_000;

  private final JobPlan plan;
  private final Clock clock;
  private final KnownNodes nodes;
  private final TaskTable tasks;
  private final WorkerPool workers;
  private final MasterSession cluster;
  private final SuspectNodes suspects;

  // What the ResourceManager has been told, so that only changes are sent.
  private final Map<TaskKind, Multiset<Long>> asked = new EnumMap<>(TaskKind.class);
  private Set<NodeId> excludedNodes = Set.of();

  private long beganAtMs;
  private long mapsServedAtMs;
  private long hadWorkersAtMs;

  WorkerScaler(
      JobPlan plan,
      JobEnvironment outside,
      KnownNodes nodes,
      TaskTable tasks,
      WorkerPool workers,
      SuspectNodes suspects) {
    this.plan = plan;
    this.clock = outside.loop().clock();
    this.nodes = nodes;
    this.tasks = tasks;
    this.workers = workers;
    this.cluster = outside.cluster();
    this.suspects = suspects;
  }

  void begin() {
    beganAtMs = clock.monotonicMs();
    mapsServedAtMs = beganAtMs;
    hadWorkersAtMs = beganAtMs;
  }

  static TaskKind kindOf(int priority) {
    return priority == WorkerSizes.priority(TaskKind.MAP) ? TaskKind.MAP : TaskKind.REDUCE;
  }

  /** Each size has an ask of its own. The lowest id goes first, and so the largest. */
  static long memoryOf(long requestId) {
    return -requestId;
  }

  void granted(Grant grant) {
    outstanding(kindOf(grant.getPriority())).remove(memoryOf(grant.getRequestId()));
  }

  /** A reducer never takes a place that a map could use. */
  boolean mayStart(JobPhase phase) {
    JobPhase maps = tasks.maps;
    return running(phase) < phase.rules.maxRunning()
        && (phase.kind == TaskKind.MAP
            || (maps.pending.needed() == 0 && maps.done() >= plan.slowStart() * maps.tasks.size()));
  }

  void ask() {
    long nowMs = clock.monotonicMs();
    if (outstanding(TaskKind.MAP).isEmpty() || tasks.maps.pending.needed() == 0) {
      mapsServedAtMs = nowMs;
    }
    Set<NodeId> excluded = new TreeSet<>(nodes.blacklist());
    boolean oneIsServed = false;
    for (JobPhase phase : tasks.phases()) {
      Multiset<Long> wanted = mayStart(phase) ? shortfall(phase) : TreeMultiset.create();
      // An ask cannot exclude a node, so the job as a whole does, for one task at a time.
      Optional<Task> avoiding =
          mayStart(phase) ? taskNeedingAnotherNode(phase, nowMs) : Optional.empty();
      if (avoiding.isPresent() && !oneIsServed) {
        oneIsServed = true;
        excluded.addAll(avoiding.get().avoidedNodes());
        wanted.setCount(phase.pending.sizeOf(avoiding.get()), 0, 1);
      }
      for (long memoryMb :
          Sets.union(wanted.elementSet(), outstanding(phase.kind).elementSet()).immutableCopy()) {
        sendAsk(phase, memoryMb, wanted.count(memoryMb));
      }
    }
    exclude(excluded);
  }

  /**
   * The reducers that should make room for maps: the youngest, which have fetched least, on nodes
   * that the maps can use.
   */
  List<TaskAttempt> reducersToYield() {
    JobPhase maps = tasks.maps;
    Resources headroom = Resources.from(nodes.outlook().getHeadroom());
    boolean seemsToFit =
        outstanding(TaskKind.MAP).elementSet().stream()
            .allMatch(memoryMb -> maps.resources(memoryMb).fitsIn(headroom));
    long patienceMs = seemsToFit ? YIELD_DESPITE_HEADROOM_AFTER_MS : YIELD_AFTER_MS;
    if (clock.monotonicMs() - mapsServedAtMs < patienceMs) {
      return List.of();
    }
    mapsServedAtMs = clock.monotonicMs();
    List<TaskAttempt> waiting =
        tasks.reducers.liveAttempts().stream()
            .filter(reducer -> reducer.isShuffling() && !suspects.isOutOfReach(reducer.worker))
            .sorted(Comparator.comparing(reducer -> !excludedNodes.contains(reducer.worker.node)))
            .toList();
    int mapWorkers = workersFor(maps) + maps.countOfOtherSizes();
    int fairShare = Math.max(1, (mapWorkers + waiting.size()) / 2);
    int count = Math.min(outstanding(TaskKind.MAP).size(), fairShare - mapWorkers);
    return waiting.subList(waiting.size() - clamp(count, waiting.size()), waiting.size());
  }

  /** The workers that the phase has, or has asked for. */
  int wanted(JobPhase phase) {
    return workersFor(phase) + outstanding(phase.kind).size();
  }

  /** A blacklist must not keep the job from the only nodes that can take it. */
  void reviewBlacklist() {
    // A task may have chosen to wait for a node that has been blacklisted since.
    boolean leavesATaskNoNode =
        !nodes.blacklist().isEmpty()
            && tasks.phases().stream()
                .flatMap(phase -> phase.pending.firstAvoidingNodes(clock.monotonicMs()).stream())
                .anyMatch(task -> !nodes.hasNodeBesides(task.avoidedNodes()));
    if (leavesATaskNoNode) {
      nodes.trustAllAgain();
    }
    if (!workers.isEmpty()) {
      hadWorkersAtMs = clock.monotonicMs();
    } else if (clock.monotonicMs() - hadWorkersAtMs > DISTRUST_BLACKLIST_AFTER_MS) {
      nodes.trustAllAgain();
    }
  }

  /** The memory of each worker that has been asked for. */
  private Multiset<Long> outstanding(TaskKind kind) {
    return asked.computeIfAbsent(kind, unused -> TreeMultiset.create());
  }

  private void sendAsk(JobPhase phase, long memoryMb, int count) {
    if (outstanding(phase.kind).setCount(memoryMb, count) != count) {
      boolean takesFreshTasks = count > 0 && memoryMb == phase.memory.startMb();
      cluster.ask(
          Ask.newBuilder()
              .setPriority(WorkerSizes.priority(phase.kind))
              .setRequestId(-memoryMb)
              .setResources(phase.resources(memoryMb).toProto())
              .setLabel(phase.rules.nodeLabel())
              .setCount(count)
              .putAllHosts(takesFreshTasks ? phase.pending.countsByHost(count) : Map.of())
              .build());
    }
  }

  /** Keeps grants off these nodes, and no others. */
  private void exclude(Set<NodeId> wanted) {
    Sets.difference(wanted, excludedNodes).forEach(node -> cluster.blacklist(node.toString()));
    Sets.difference(excludedNodes, wanted)
        .forEach(node -> cluster.removeFromBlacklist(node.toString()));
    excludedNodes = wanted;
  }

  private Optional<Task> taskNeedingAnotherNode(JobPhase phase, long nowMs) {
    return phase
        .pending
        .firstAvoidingNodes(nowMs)
        .filter(
            task ->
                workers
                    .starting(phase.kind, phase.pending.sizeOf(task))
                    .allMatch(on -> task.avoidedNodes().contains(on.node)));
  }

  /** The memory of each worker that is lacking. Every task that has grown is worth one. */
  private Multiset<Long> shortfall(JobPhase phase) {
    Multiset<Long> lacking = TreeMultiset.create();
    int room = phase.rules.maxRunning() - running(phase);
    Multiset<Long> sizes = phase.pending.sizes();
    for (long memoryMb : sizes.elementSet()) {
      int waiting = clamp(sizes.count(memoryMb), room);
      long count =
          memoryMb == phase.memory.startMb()
              ? worthHaving(phase, sizes.count(memoryMb) + runningAtStartSize(phase))
                  - workersFor(phase)
              : waiting - workers.free(phase.kind, memoryMb);
      boolean needsNewOne =
          phase.pending.oneNeedsOwnJvm(memoryMb)
              && workers.starting(phase.kind, memoryMb).findAny().isEmpty();
      lacking.add(memoryMb, clamp(needsNewOne ? Math.max(1, count) : count, waiting));
      room -= waiting;
    }
    return lacking;
  }

  /** The workers that run this phase's fresh tasks, or soon can. */
  private int workersFor(JobPhase phase) {
    long memoryMb = phase.memory.startMb();
    boolean inheritsMapWorkers =
        phase.kind == TaskKind.REDUCE
            && ((workers.reuse() == Reuse.ANY_KIND && memoryMb == tasks.maps.memory.startMb())
                || workers.oneIsInsideMaster());
    return workers.free(phase.kind, memoryMb)
        + runningAtStartSize(phase)
        + (inheritsMapWorkers ? runningAtStartSize(tasks.maps) : 0);
  }

  private int runningAtStartSize(JobPhase phase) {
    return Math.max(0, running(phase) - phase.countOfOtherSizes());
  }

  private int running(JobPhase phase) {
    return phase.liveAttempts().size() - suspects.countOutOfReach(phase);
  }

  /** As many as have enough work to repay their start, and a processor to do it on. */
  private long worthHaving(JobPhase phase, int unfinished) {
    long nowMs = clock.monotonicMs();
    long most = Math.min(unfinished, phase.rules.maxRunning());
    if (!workers.sharesJvms()) {
      return most;
    }
    // A head start teaches nothing if no map is likely to end within it.
    boolean mapsAreLong = phase.kind == TaskKind.MAP && phase.statistics.taskMs(0) >= HEAD_START_MS;
    if (workers.oneIsInsideMaster() && nowMs - beganAtMs < HEAD_START_MS && !mapsAreLong) {
      return 1;
    }
    long oldestMs = phase.liveAttempts().stream().findFirst().map(tasks::workedMs).orElse(0L);
    long workMs = unfinished * phase.statistics.taskMs(oldestMs);
    // The master is warm by now and a new worker is not, so the first one needs more to repay it.
    long leastWorkMs = workers.oneIsInsideMaster() ? 2 * TaskStatistics.WORKER_START_MS : 0;
    long repaid =
        workMs <= leastWorkMs
            ? 1
            : LongMath.divide(workMs, TaskStatistics.WORKER_START_MS, RoundingMode.CEILING);

    long vcores = Math.max(1, phase.rules.resources().vcores());
    long busy =
        Math.max(1, nodes.outlook().getProcessors() / vcores)
            * phase.statistics.tasksPerProcessor();
    long stalls = Math.min(oldestMs, nowMs - tasks.lastSuccessAtMs()) / STALL_MS;
    return Math.min(most, Math.min(repaid, busy << Math.min(MAX_DOUBLINGS, stalls)));
  }

  private static int clamp(long count, int most) {
    return (int) Math.max(0, Math.min(count, most));
  }
}
