package io.weft.bridge.records;

import io.weft.proto.QueueRules;
import io.weft.proto.QueueStatus;
import io.weft.proto.ResourcesProto;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.QueueStatistics;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.util.Records;

/** The queue tree, whatever its policy, as the Capacity Scheduler describes it: by memory. */
public final class YarnQueues {
  private static final float NO_WEIGHT = -1;

  private final Map<String, QueueStatus> byPath = new HashMap<>();
  private final Map<String, List<QueueStatus>> byParent = new HashMap<>();

  public YarnQueues(List<QueueStatus> queues) {
    for (QueueStatus queue : queues) {
      byPath.put(queue.getPath(), queue);
      byParent.computeIfAbsent(parentPath(queue), first -> new ArrayList<>()).add(queue);
    }
  }

  /** By its full path, or by an end of it that no other queue has. */
  public Optional<QueueStatus> find(String name) {
    List<QueueStatus> endingSo =
        byPath.values().stream().filter(queue -> queue.getPath().endsWith("." + name)).toList();
    return Optional.ofNullable(byPath.get(name))
        .or(() -> endingSo.size() == 1 ? Optional.of(endingSo.get(0)) : Optional.empty());
  }

  /**
   * Describes a queue of this tree.
   *
   * @param depth how many levels of children to describe
   * @param applications those of the queue with that path
   */
  public QueueInfo describe(
      QueueStatus queue, int depth, Function<String, List<ApplicationReport>> applications) {
    QueueRules rules = queue.getRules();
    QueueInfo info = Records.newRecord(QueueInfo.class);
    info.setQueueName(queue.getPath().substring(queue.getPath().lastIndexOf('.') + 1));
    info.setQueuePath(queue.getPath());
    info.setQueueState(QueueState.valueOf(queue.getState().name()));
    info.setCapacity((float) rules.getGuaranteeOfParent());
    info.setMaximumCapacity((float) rules.getMaximumOfParent());
    info.setCurrentCapacity(share(queue.getUsed(), queue.getGuarantee()));
    info.setWeight(rules.hasWeight() ? (float) rules.getWeight() : NO_WEIGHT);
    info.setMaxParallelApps(rules.getMaxRunningApplications());
    info.setDefaultNodeLabelExpression(rules.getDefaultLabel());
    info.setPreemptionDisabled(!rules.getPreemptable());
    info.setIntraQueuePreemptionDisabled(!rules.getPreemptsWithin());
    info.setAccessibleNodeLabels(new HashSet<>(queue.getLabelsList()));
    info.setQueueStatistics(statistics(queue));
    info.setApplications(applications.apply(queue.getPath()));
    info.setChildQueues(
        byParent.getOrDefault(queue.getPath(), List.of()).stream()
            .filter(unused -> depth > 0)
            .map(child -> describe(child, depth - 1, applications))
            .toList());
    return info;
  }

  public static QueueUserACLInfo rights(QueueStatus queue) {
    List<QueueACL> rights = new ArrayList<>();
    if (queue.getMaySubmit()) {
      rights.add(QueueACL.SUBMIT_APPLICATIONS);
    }
    if (queue.getMayAdminister()) {
      rights.add(QueueACL.ADMINISTER_QUEUE);
    }
    return QueueUserACLInfo.newInstance(queue.getPath(), rights);
  }

  private static QueueStatistics statistics(QueueStatus queue) {
    QueueStatistics statistics = Records.newRecord(QueueStatistics.class);
    statistics.setNumAppsRunning(queue.getRunningApplications());
    statistics.setNumAppsPending(queue.getWaitingApplications());
    statistics.setAllocatedContainers(queue.getRunningContainers());
    statistics.setAllocatedMemoryMB(queue.getUsed().getMemoryMb());
    statistics.setAllocatedVCores(queue.getUsed().getVcores());
    statistics.setPendingContainers(queue.getBacklog().getContainers());
    statistics.setPendingMemoryMB(queue.getPending().getMemoryMb());
    statistics.setPendingVCores(queue.getPending().getVcores());
    statistics.setReservedContainers(queue.getBacklog().getReservedContainers());
    statistics.setReservedMemoryMB(queue.getBacklog().getReserved().getMemoryMb());
    statistics.setReservedVCores(queue.getBacklog().getReserved().getVcores());
    return statistics;
  }

  private static float share(ResourcesProto part, ResourcesProto whole) {
    return whole.getMemoryMb() == 0 ? 0 : (float) part.getMemoryMb() / whole.getMemoryMb();
  }

  private static String parentPath(QueueStatus queue) {
    return queue.getPath().substring(0, Math.max(0, queue.getPath().lastIndexOf('.')));
  }
}
