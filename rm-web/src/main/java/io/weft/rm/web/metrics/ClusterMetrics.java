package io.weft.rm.web.metrics;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.weft.common.metrics.MetricsExposition;
import io.weft.common.reports.QueueFigures;
import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.proto.ClusterReport;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.LabelShare;
import io.weft.proto.NodeState;
import io.weft.proto.QueueStatus;
import io.weft.proto.ResourcesProto;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The metrics that only a leader has. No label names a user, an application or a node. */
record ClusterMetrics(MetricsExposition metrics) {
  /** Queues can be made on demand, one for each user. */
  static final int MAX_QUEUES = 500;

  private static final int MAX_LABEL_SHARES = 2_000;

  void add(ClusterReport cluster, ClusterStatistics statistics, List<QueueStatus> queues) {
    metrics.gauge("weft_rm_epoch", "Rises with every failover or restart.", cluster.getEpoch());
    metrics.amounts(
        "weft_rm_capacity",
        "What the usable nodes offer, and what is still allocated on others.",
        cluster.getTotal());
    metrics.amounts("weft_rm_allocated", "What containers hold.", cluster.getAllocated());
    addCounts(statistics);
    metrics.histogram(
        "weft_rm_allocation_latency_seconds",
        "From the ask for a container to its grant.",
        statistics.getAllocations());
    metrics.histogram(
        "weft_rm_store_latency_seconds",
        "From a write to ZooKeeper to the news that it is durable.",
        statistics.getStoreWrites());
    addQueues(
        queues.stream()
            .sorted(Comparator.comparingInt(queue -> CharMatcher.is('.').countIn(queue.getPath())))
            .limit(MAX_QUEUES)
            .toList());
    metrics.gauge(
        "weft_rm_queues_left_out",
        "The deepest queues, past the first " + MAX_QUEUES + ", which count only in their parents.",
        Math.max(0, queues.size() - MAX_QUEUES));
  }

  private void addCounts(ClusterStatistics statistics) {
    Map<String, Long> applications = statistics.getApplicationsMap();
    metrics.gauges(
        "weft_rm_applications",
        "Applications that have not ended.",
        "state",
        select(applications, "SUBMITTED", "ACCEPTED", "RUNNING"));
    metrics.counters(
        "weft_rm_applications_ended",
        "Applications that have ended, with those that this leader found in the store.",
        "state",
        select(applications, "FINISHED", "FAILED", "KILLED"));
    metrics.counters(
        "weft_rm_application_results",
        "The same by final status, since a job that fails still ends in the state finished.",
        "status",
        Stream.of("SUCCEEDED", "FAILED", "KILLED", "ENDED", "UNDEFINED")
            .collect(
                Collectors.toMap(
                    Ascii::toLowerCase,
                    status -> statistics.getResultsOrDefault("FINAL_" + status, 0))));
    Map<String, Long> nodes = new HashMap<>();
    YarnNames.NODE_STATES.forEach(
        (name, state) -> {
          if (state != NodeState.NODE_STATE_UNSPECIFIED) {
            nodes.put(Ascii.toLowerCase(name), statistics.getNodesOrDefault(state.name(), 0));
          }
        });
    metrics.gauges("weft_rm_nodes", "Nodes.", "state", nodes);
    metrics.gauges(
        "weft_rm_nodes_in_trouble",
        "Nodes that are unhealthy or draining, by what is wrong with them.",
        "trouble",
        select(statistics.getNodeTroublesMap(), "SICK", "DISCONNECTED", "RESTARTING", "SILENT"));
    metrics.exits(
        "weft_rm_containers_ended", "Containers that have ended.", statistics.getExitsMap());
  }

  private void addQueues(List<QueueStatus> queues) {
    addAmounts(queues, "used", "What its containers hold.", LabelShare::getUsed);
    addAmounts(queues, "pending", "What it has asked for, and waits for.", LabelShare::getPending);
    addAmounts(queues, "guaranteed", "What it is guaranteed.", LabelShare::getGuarantee);
    addAmounts(queues, "maximum", "The most that it may hold.", LabelShare::getMaximum);
    addGauge(queues, "leaf", "1 if it takes applications.", queue -> queue.getLeaf() ? 1 : 0);
    addGauge(queues, "running_containers", "Its containers.", QueueStatus::getRunningContainers);
    addGauge(
        queues,
        "pending_containers",
        "Containers that it waits for.",
        queue -> queue.getBacklog().getContainers());
    addGauge(
        queues,
        "running_applications",
        "Those with a container.",
        QueueStatus::getRunningApplications);
    addGauge(
        queues,
        "waiting_applications",
        "Those with none yet.",
        QueueStatus::getWaitingApplications);
  }

  private void addAmounts(
      List<QueueStatus> queues,
      String name,
      String help,
      Function<LabelShare, ResourcesProto> amount) {
    Map<List<String>, Long> memory = new HashMap<>();
    Map<List<String>, Long> vcores = new HashMap<>();
    Map<List<String>, Long> gpus = new HashMap<>();
    int labelled = 0;
    for (QueueStatus queue : queues) {
      for (LabelShare share : new QueueFigures(queue).shares()) {
        if (share.getLabel().isEmpty() || ++labelled <= MAX_LABEL_SHARES) {
          List<String> series = List.of(queue.getPath(), share.getLabel());
          memory.put(series, amount.apply(share).getMemoryMb() * Sizes.MEBIBYTE);
          vcores.put(series, amount.apply(share).getVcores());
          gpus.put(series, amount.apply(share).getOthersOrDefault(Resources.GPU, 0));
        }
      }
    }
    List<String> labels = List.of("queue", "label");
    metrics.gauges("weft_queue_" + name + "_memory_bytes", help, labels, memory);
    metrics.gauges("weft_queue_" + name + "_vcores", help, labels, vcores);
    metrics.gauges("weft_queue_" + name + "_gpus", help, labels, gpus);
  }

  private void addGauge(
      List<QueueStatus> queues, String name, String help, ToLongFunction<QueueStatus> value) {
    metrics.gauges(
        "weft_queue_" + name,
        help,
        "queue",
        queues.stream().collect(Collectors.toMap(QueueStatus::getPath, value::applyAsLong)));
  }

  private static Map<String, Long> select(Map<String, Long> counts, String... states) {
    return Arrays.stream(states)
        .collect(Collectors.toMap(Ascii::toLowerCase, state -> counts.getOrDefault(state, 0L)));
  }
}
