package io.weft.nm.web;

import io.weft.common.metrics.MetricsExposition;
import io.weft.nm.core.NodeStatistics;
import io.weft.nm.frontend.NodeCondition;
import java.io.IOException;

/** A node's metrics. No label names a user, an application or a container. */
final class NodeMetrics {
  private NodeMetrics() {}

  static byte[] of(NodeCondition condition) throws IOException {
    MetricsExposition metrics = new MetricsExposition();
    metrics.histogram(
        "weft_nm_event_loop_lag_seconds",
        "How long events waited for the event loop.",
        condition.loopLag().toProto());
    // A loop that is stuck must not hide its own lag.
    if (condition.loopHealth().beats()) {
      add(metrics, condition.statistics().get().join());
    }
    return metrics.toBytes();
  }

  private static void add(MetricsExposition metrics, NodeStatistics node) {
    metrics.gauge(
        "weft_nm_registered",
        "1 while it is in touch with a ResourceManager.",
        node.registered() ? 1 : 0);
    metrics.gauge(
        "weft_nm_healthy", "1 while its disks and health script pass.", node.healthy() ? 1 : 0);
    metrics.amounts("weft_nm_capacity", "What it offers.", node.capacity().toProto());
    metrics.amounts(
        "weft_nm_allocated", "What its containers were granted.", node.allocated().toProto());
    metrics.gauge("weft_nm_used_memory_bytes", "What its containers use.", node.usedBytes());
    metrics.gauge("weft_nm_containers", "Containers that have not ended.", node.running());
    metrics.counter(
        "weft_nm_containers_started", "Containers that it has taken on.", node.started());
    metrics.exits(
        "weft_nm_containers_ended", "Containers that have ended or been killed.", node.exits());
  }
}
