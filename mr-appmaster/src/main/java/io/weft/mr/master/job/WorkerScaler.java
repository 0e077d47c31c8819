package io.weft.mr.master.job;

import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.mr.master.job.JobPlan.Reuse;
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

  /** Maps go first, since reducers can only wait for them. */
  private static final int MAP_PRIORITY = 10;

  private static final int REDUCE_PRIORITY = 20;

  private final JobPlan plan;
  private final Clock clock;
  private final KnownNodes nodes;
  private final TaskTable tasks;
  private final WorkerPool workers;
  private final MasterSession cluster;
  private final SuspectNodes suspects;

  // What the ResourceManager has been told, so that only changes are sent.
  private final Map<TaskKind, Integer> asked = new EnumMap<>(TaskKind.class);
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
    return priority == MAP_PRIORITY ? TaskKind.MAP : TaskKind.REDUCE;
  }

  void granted(Grant grant) {
    asked.merge(kindOf(grant.getPriority()), -1, Integer::sum);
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
    if (outstanding(TaskKind.MAP) == 0 || tasks.maps.pending.needed() == 0) {
      mapsServedAtMs = nowMs;
    }
    Set<NodeId> excluded = new TreeSet<>(nodes.blacklist());
    boolean oneIsServed = false;
    for (JobPhase phase : tasks.phases()) {
      int count = mayStart(phase) ? shortfall(phase) : 0;
      // An ask cannot exclude a node, so the job as a whole does, for one task at a time.
      Optional<Task> avoiding =
          mayStart(phase) ? taskNeedingAnotherNode(phase, nowMs) : Optional.empty();
      if (avoiding.isPresent() && !oneIsServed) {
        oneIsServed = true;
        excluded.addAll(avoiding.get().avoidedNodes());
        count = Math.max(1, count);
      }
      sendAsk(phase, count);
    }
    exclude(excluded);
  }

  /**
   * The reducers that should make room for maps: the youngest, which have fetched least, on nodes
   * that the maps can use.
   */
  List<TaskAttempt> reducersToYield() {
    JobPhase maps = tasks.maps;
    boolean seemsToFit =
        maps.rules.resources().fitsIn(Resources.from(nodes.outlook().getHeadroom()));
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
    int mapWorkers = workersFor(maps);
    int fairShare = Math.max(1, (mapWorkers + waiting.size()) / 2);
    int count = Math.min(outstanding(TaskKind.MAP), fairShare - mapWorkers);
    return waiting.subList(waiting.size() - clamp(count, waiting.size()), waiting.size());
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

  private int outstanding(TaskKind kind) {
    return asked.getOrDefault(kind, 0);
  }

  private void sendAsk(JobPhase phase, int count) {
    if (count != outstanding(phase.kind)) {
      asked.put(phase.kind, count);
      cluster.ask(
          Ask.newBuilder()
              .setPriority(phase.kind == TaskKind.MAP ? MAP_PRIORITY : REDUCE_PRIORITY)
              .setResources(phase.rules.resources().toProto())
              .setLabel(phase.rules.nodeLabel())
              .setCount(count)
              .putAllHosts(count == 0 ? Map.of() : phase.pending.countsByHost(count))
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
                workers.starting(phase.kind).allMatch(on -> task.avoidedNodes().contains(on.node)));
  }

  private int shortfall(JobPhase phase) {
    int waiting = phase.pending.waiting();
    long lacking = worthHaving(phase, waiting + running(phase)) - workersFor(phase);
    boolean needsNewOne =
        phase.pending.oneNeedsOwnJvm() && workers.starting(phase.kind).findAny().isEmpty();
    return clamp(needsNewOne ? Math.max(1, lacking) : lacking, waiting);
  }

  /** The workers that run this phase's tasks, or soon can. */
  private int workersFor(JobPhase phase) {
    boolean inheritsMapWorkers =
        phase.kind == TaskKind.REDUCE
            && (workers.reuse() == Reuse.ANY_KIND || workers.oneIsInsideMaster());
    return workers.free(phase.kind)
        + running(phase)
        + (inheritsMapWorkers ? running(tasks.maps) : 0);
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
