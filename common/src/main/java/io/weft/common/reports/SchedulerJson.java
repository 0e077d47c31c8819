package io.weft.common.reports;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.weft.common.reports.JsonShapes.Resource;
import io.weft.common.resources.Resources;
import io.weft.proto.ClusterReport;
import io.weft.proto.LabelShare;
import io.weft.proto.LeafRules;
import io.weft.proto.QueueRules;
import io.weft.proto.QueueStatus;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The queue tree, in the shape that YARN has for the scheduler of the same policy. */
public final class SchedulerJson {
  /** What a queue has under either policy. */
  record QueueUsage(
      long allocatedContainers,
      long reservedContainers,
      long pendingContainers,
      Map<String, ?> resources) {}

  record Partition(
      String partitionName,
      Resource used,
      Resource pending,
      Resource effectiveMinResource,
      Resource effectiveMaxResource) {}

  /** The role is a {@link CapacityParent} or a {@link CapacityLeaf}. */
  record CapacityQueue(
      @JsonUnwrapped QueueUsage usage,
      String queueName,
      String queuePath,
      String queueType,
      String state,
      float capacity,
      float usedCapacity,
      float maxCapacity,
      float absoluteCapacity,
      float absoluteMaxCapacity,
      float absoluteUsedCapacity,
      float weight,
      int numApplications,
      long maxParallelApps,
      List<String> nodeLabels,
      Resource resourcesUsed,
      Resource minEffectiveCapacity,
      Resource maxEffectiveCapacity,
      @JsonUnwrapped Record role) {}

  record CapacityParent(Map<String, ?> queues) {}

  record CapacityLeaf(
      long maxApplicationsPerUser,
      float userLimit,
      float userLimitFactor,
      float configuredMaxAMResourceLimit,
      int defaultPriority,
      @JsonProperty("AMResourceLimit") Resource masterLimit,
      Resource usedAMResource,
      String type,
      String orderingPolicyInfo,
      int numActiveApplications,
      int numPendingApplications,
      long numContainers,
      long maxApplications,
      boolean preemptionDisabled,
      boolean intraQueuePreemptionDisabled) {}

  /** The role is a {@link FairParent} or a {@link FairLeaf}. */
  record FairQueue(
      @JsonUnwrapped QueueUsage usage,
      String queueName,
      long maxApps,
      String schedulingPolicy,
      boolean preemptable,
      Resource minResources,
      Resource maxResources,
      Resource usedResources,
      Resource demandResources,
      Resource fairResources,
      Resource reservedResources,
      Resource amMaxResources,
      Resource amUsedResources,
      Resource clusterResources,
      @JsonUnwrapped Record role) {}

  record FairParent(Map<String, ?> childQueues) {}

  record FairLeaf(String type, int numActiveApps, int numPendingApps) {}

  record CapacityScheduler(@JsonUnwrapped CapacityQueue root, String type) {}

  record FairScheduler(String type, FairQueue rootQueue) {}

  record FifoScheduler(
      String type,
      float capacity,
      float usedCapacity,
      String qstate,
      long minQueueMemoryCapacity,
      long maxQueueMemoryCapacity,
      int numNodes,
      long usedNodeCapacity,
      long availNodeCapacity,
      long totalNodeCapacity,
      long numContainers) {}

  public static final String FAIR = "FairScheduler";

  private final ClusterReport cluster;
  private final QueueStatus root;
  private final Map<String, List<QueueStatus>> childrenByPath;

  /** The root comes first. */
  public SchedulerJson(ClusterReport cluster, List<QueueStatus> queues) {
    this.cluster = cluster;
    this.root = queues.get(0);
    this.childrenByPath =
        queues.stream().skip(1).collect(Collectors.groupingBy(SchedulerJson::parentOf));
  }

  /** Such as CapacityScheduler. A third party's policy goes by the name of its class. */
  public static String name(ClusterReport cluster) {
    return cluster
        .getPolicy()
        .replaceFirst("^io\\.weft\\.rm\\.scheduler\\..*\\.(\\w+)Policy$", "$1Scheduler");
  }

  public Record info() {
    return switch (name(cluster)) {
      case FAIR -> new FairScheduler("fairScheduler", fairQueue(root));
      case "FifoScheduler" -> fifo();
      default -> new CapacityScheduler(capacityQueue(root), "capacityScheduler");
    };
  }

  private CapacityQueue capacityQueue(QueueStatus queue) {
    QueueFigures figures = new QueueFigures(queue);
    long totalMb = root.getGuarantee().getMemoryMb();
    return new CapacityQueue(
        usage(queue),
        figures.name(),
        queue.getPath(),
        queue.getLeaf() ? "leaf" : "parent",
        queue.getState().name(),
        figures.capacity(),
        figures.usedCapacity(),
        figures.maximumCapacity(),
        JsonShapes.percent(queue.getGuarantee(), totalMb),
        JsonShapes.percent(queue.getMaximum(), totalMb),
        JsonShapes.percent(queue.getUsed(), totalMb),
        figures.weight(),
        queue.getRunningApplications() + queue.getWaitingApplications(),
        queue.getRules().getMaxRunningApplications(),
        queue.getLabelsList(),
        JsonShapes.resources(queue.getUsed()),
        JsonShapes.resources(queue.getGuarantee()),
        JsonShapes.resources(queue.getMaximum()),
        queue.getLeaf()
            ? capacityLeaf(queue)
            : new CapacityParent(children(queue, this::capacityQueue)));
  }

  private static CapacityLeaf capacityLeaf(QueueStatus queue) {
    LeafRules leaf = queue.getRules().getLeaf();
    return new CapacityLeaf(
        leaf.getMaxApplicationsPerUser(),
        (float) (100 * leaf.getLeastUserFraction()),
        leaf.hasUserGuaranteeFactor() ? (float) leaf.getUserGuaranteeFactor() : -1,
        (float) leaf.getMasterFraction(),
        leaf.getDefaultPriority(),
        JsonShapes.resources(leaf.getMasterLimit()),
        JsonShapes.resources(leaf.getMasters()),
        "capacitySchedulerLeafQueueInfo",
        queue.getRules().getServesInTurn() ? "fifo" : "fair",
        queue.getRunningApplications(),
        queue.getWaitingApplications(),
        queue.getRunningContainers(),
        queue.getRules().getMaxApplications(),
        !queue.getRules().getPreemptable(),
        !queue.getRules().getPreemptsWithin());
  }

  private FairQueue fairQueue(QueueStatus queue) {
    boolean isRoot = queue.getPath().equals(root.getPath());
    QueueRules rules = queue.getRules();
    Resources demand = Resources.from(queue.getUsed()).plus(Resources.from(queue.getPending()));
    return new FairQueue(
        usage(queue),
        queue.getPath(),
        rules.getMaxRunningApplications(),
        fairOrdering(rules),
        rules.getPreemptable(),
        JsonShapes.resources(isRoot ? Resources.NONE.toProto() : queue.getGuarantee()),
        JsonShapes.resources(queue.getMaximum()),
        JsonShapes.resources(queue.getUsed()),
        JsonShapes.resources(demand.toProto()),
        JsonShapes.resources(isRoot ? cluster.getTotal() : queue.getFairShare()),
        JsonShapes.resources(queue.getBacklog().getReserved()),
        JsonShapes.resources(rules.getLeaf().getMasterLimit()),
        JsonShapes.resources(rules.getLeaf().getMasters()),
        JsonShapes.resources(cluster.getTotal()),
        queue.getLeaf() ? fairLeaf(queue) : new FairParent(children(queue, this::fairQueue)));
  }

  private static FairLeaf fairLeaf(QueueStatus queue) {
    return new FairLeaf(
        "fairSchedulerLeafQueueInfo",
        queue.getRunningApplications(),
        queue.getWaitingApplications());
  }

  private static String fairOrdering(QueueRules rules) {
    if (rules.getServesInTurn()) {
      return "FIFO";
    }
    return rules.getByDominantResource() ? "DRF" : "fair";
  }

  private FifoScheduler fifo() {
    long totalMb = cluster.getTotal().getMemoryMb();
    long usedMb = cluster.getAllocated().getMemoryMb();
    return new FifoScheduler(
        "fifoScheduler",
        /* capacity= */ 1,
        JsonShapes.percent(cluster.getAllocated(), totalMb) / 100,
        root.getState().name(),
        cluster.getMinimumAllocation().getMemoryMb(),
        cluster.getMaximumAllocation().getMemoryMb(),
        cluster.getActiveNodes(),
        usedMb,
        Math.max(0, totalMb - usedMb),
        totalMb,
        root.getRunningContainers());
  }

  private static QueueUsage usage(QueueStatus queue) {
    List<LabelShare> shares = new QueueFigures(queue).shares();
    return new QueueUsage(
        queue.getRunningContainers(),
        queue.getBacklog().getReservedContainers(),
        queue.getBacklog().getContainers(),
        JsonShapes.list("resourceUsagesByPartition", shares, SchedulerJson::partition));
  }

  private static Partition partition(LabelShare share) {
    return new Partition(
        share.getLabel(),
        JsonShapes.resources(share.getUsed()),
        JsonShapes.resources(share.getPending()),
        JsonShapes.resources(share.getGuarantee()),
        JsonShapes.resources(share.getMaximum()));
  }

  private Map<String, ?> children(QueueStatus queue, Function<QueueStatus, ?> toJson) {
    return JsonShapes.list(
        "queue", childrenByPath.getOrDefault(queue.getPath(), List.of()), toJson);
  }

  /** Empty for the root. */
  private static String parentOf(QueueStatus queue) {
    return queue.getPath().substring(0, Math.max(0, queue.getPath().lastIndexOf('.')));
  }
}
