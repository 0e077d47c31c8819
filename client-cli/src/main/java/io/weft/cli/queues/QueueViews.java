package io.weft.cli.queues;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.weft.cli.output.Details;
import io.weft.cli.output.Json;
import io.weft.cli.output.Table;
import io.weft.common.resources.Resources;
import io.weft.proto.QueueStatus;
import java.util.List;

/** Queues as text and as JSON. */
public final class QueueViews {
  private QueueViews() {}

  public static String table(List<QueueStatus> queues) {
    int pathWidth = queues.stream().mapToInt(queue -> queue.getPath().length()).max().orElse(0);
    return new Table<QueueStatus>()
        .column("Queue Path", Math.max(10, pathWidth), QueueStatus::getPath)
        .column("State", 8, QueueStatus::getState)
        .column("Used", 20, queue -> Resources.from(queue.getUsed()))
        .column("Guarantee", 20, queue -> Resources.from(queue.getGuarantee()))
        .column("Maximum", 20, queue -> Resources.from(queue.getMaximum()))
        .column("Running", 7, QueueStatus::getRunningApplications)
        .column("Waiting", 7, QueueStatus::getWaitingApplications)
        .of(queues);
  }

  static Details details(QueueStatus queue) {
    return new Details("Queue Information")
        .add("Queue Name", name(queue))
        .add("Queue Path", queue.getPath())
        .add("State", queue.getState())
        .add("Configured", queue.getShares())
        .add("Guarantee", Resources.from(queue.getGuarantee()))
        .add("Maximum", Resources.from(queue.getMaximum()))
        .add("Fair Share", Resources.from(queue.getFairShare()))
        .add("Used", Resources.from(queue.getUsed()))
        .add("Pending", Resources.from(queue.getPending()))
        .add("Running Applications", queue.getRunningApplications())
        .add("Waiting Applications", queue.getWaitingApplications())
        .add("Accessible Node Labels", String.join(",", queue.getLabelsList()));
  }

  public static ObjectNode json(QueueStatus queue) {
    ObjectNode json =
        Json.object()
            .put("queueName", name(queue))
            .put("queuePath", queue.getPath())
            .put("leaf", queue.getLeaf())
            .put("state", queue.getState().name())
            .put("configured", queue.getShares())
            .put("numActiveApplications", queue.getRunningApplications())
            .put("numPendingApplications", queue.getWaitingApplications());
    json.set("guarantee", Json.of(queue.getGuarantee()));
    json.set("maximum", Json.of(queue.getMaximum()));
    json.set("fairShare", Json.of(queue.getFairShare()));
    json.set("resourcesUsed", Json.of(queue.getUsed()));
    json.set("pending", Json.of(queue.getPending()));
    return json.set("nodeLabels", Json.array(queue.getLabelsList(), TextNode::new));
  }

  private static String name(QueueStatus queue) {
    return queue.getPath().substring(queue.getPath().lastIndexOf('.') + 1);
  }
}
