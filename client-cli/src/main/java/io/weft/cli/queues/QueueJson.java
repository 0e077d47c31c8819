package io.weft.cli.queues;

import io.weft.common.reports.QueueFigures;
import io.weft.proto.LabelShare;
import io.weft.proto.QueueStatus;
import io.weft.proto.ResourcesProto;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A queue as {@code --json} prints it. */
public record QueueJson(
    String queueName,
    String queuePath,
    boolean leaf,
    String state,
    String configured,
    float capacity,
    float usedCapacity,
    float maxCapacity,
    int numActiveApplications,
    int numPendingApplications,
    Map<String, Long> guarantee,
    Map<String, Long> maximum,
    Map<String, Long> fairShare,
    Map<String, Long> resourcesUsed,
    Map<String, Long> pending,
    List<Share> labelShares,
    List<String> nodeLabels) {
  record Share(
      String label,
      Map<String, Long> guarantee,
      Map<String, Long> maximum,
      Map<String, Long> resourcesUsed,
      Map<String, Long> pending) {}

  public static QueueJson of(QueueStatus queue) {
    QueueFigures figures = new QueueFigures(queue);
    return new QueueJson(
        figures.name(),
        queue.getPath(),
        queue.getLeaf(),
        queue.getState().name(),
        queue.getShares(),
        figures.capacity(),
        figures.usedCapacity(),
        figures.maximumCapacity(),
        queue.getRunningApplications(),
        queue.getWaitingApplications(),
        amounts(queue.getGuarantee()),
        amounts(queue.getMaximum()),
        amounts(queue.getFairShare()),
        amounts(queue.getUsed()),
        amounts(queue.getPending()),
        queue.getLabelSharesList().stream().map(QueueJson::share).toList(),
        queue.getLabelsList());
  }

  private static Share share(LabelShare share) {
    return new Share(
        share.getLabel(),
        amounts(share.getGuarantee()),
        amounts(share.getMaximum()),
        amounts(share.getUsed()),
        amounts(share.getPending()));
  }

  private static Map<String, Long> amounts(ResourcesProto resources) {
    Map<String, Long> amounts = new LinkedHashMap<>();
    amounts.put("memory", resources.getMemoryMb());
    amounts.put("vCores", resources.getVcores());
    amounts.putAll(new TreeMap<>(resources.getOthersMap()));
    return amounts;
  }
}
