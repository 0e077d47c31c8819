package io.weft.cli.nodes;

import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalDetails;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.output.UsageBars;
import io.weft.cli.output.YarnDetails;
import io.weft.cli.output.YarnTable;
import io.weft.common.containers.NodeEndpoints;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.common.resources.UsageMeasure;
import io.weft.proto.Enforcement;
import io.weft.proto.NodeReport;
import io.weft.proto.ResourcesProto;
import java.util.List;
import java.util.TreeMap;

/** Nodes in the layouts of {@code yarn node}, and in those for a terminal. */
public final class NodeLayouts {
  private NodeLayouts() {}

  public static NodeId id(NodeReport node) {
    return NodeId.from(node.getAddress().getId());
  }

  public static String terminalTable(List<NodeReport> nodes) {
    return new TerminalTable<NodeReport>()
        .text("NODE", NodeLayouts::id)
        .state("STATE", NodeLayouts::condition)
        .text("RACK", node -> node.getAddress().getRack())
        .text("LABEL", NodeLayouts::label)
        .number("CONTAINERS", NodeReport::getRunningContainers)
        .number("MEMORY", node -> UsageBars.memory(node.getAllocated(), node.getCapacity()))
        .number("VCORES", node -> UsageBars.vcores(node.getAllocated(), node.getCapacity()))
        .text("HEALTH", NodeReport::getHealthReport)
        .of(nodes, "No node matches. 'weft node -list -all' includes those that have left.");
  }

  static String yarnTable(List<NodeReport> nodes, boolean withDetails) {
    return "Total Nodes:"
        + nodes.size()
        + "\n"
        + new YarnTable<NodeReport>()
            .column("Node-Id", 16, NodeLayouts::id)
            .column("Node-State", 15, NodeLayouts::state)
            .column("Node-Http-Address", 17, NodeLayouts::httpAddress)
            .column("Number-of-Running-Containers", 28, NodeReport::getRunningContainers)
            .of(nodes, node -> withDetails ? "\n" + resources(node) : "");
  }

  static String yarnDetails(NodeReport node) {
    YarnDetails details =
        new YarnDetails("Node Report")
            .add("Node-Id", id(node))
            .add("Rack", node.getAddress().getRack())
            .add("Node-State", state(node))
            .add("Node-Http-Address", httpAddress(node))
            .add(
                "Last-Health-Update",
                LocalTimes.as("EEE dd/MMM/yy hh:mm:ss:SSz", node.getLastHeartbeatAtMs()))
            .add("Health-Report", node.getHealthReport())
            .add("Containers", node.getRunningContainers())
            .add("Memory-Used", node.getAllocated().getMemoryMb() + "MB")
            .add("Memory-Capacity", node.getCapacity().getMemoryMb() + "MB")
            .add("CPU-Used", node.getAllocated().getVcores() + " vcores")
            .add("CPU-Capacity", node.getCapacity().getVcores() + " vcores")
            .add("Node-Labels", node.getLabel())
            .add("Node Attributes", "");
    addUtilization(details, node);
    node.getEnforcementList().forEach(limit -> details.add(subject(limit), treatment(limit)));
    details.add("Images", node.getImages().getDetail());
    return details + "\n";
  }

  static TerminalDetails terminalDetails(NodeReport node) {
    TerminalDetails details =
        new TerminalDetails(id(node))
            .state(condition(node))
            .add("Health", node.getHealthReport())
            .add("Rack", node.getAddress().getRack())
            .add("Label", label(node))
            .add("Version", node.getAddress().getVersion())
            .add("HTTP", NodeEndpoints.httpAddress(node.getAddress()))
            .add("Last heard", LocalTimes.readable(node.getLastHeartbeatAtMs()))
            .add("Offers", Resources.from(node.getCapacity()))
            .add("Allocated", Resources.from(node.getAllocated()))
            .add("Containers", node.getRunningContainers())
            .add("Usage", UsageMeasure.describe(node.getUsage()));
    node.getEnforcementList().forEach(limit -> details.add(subject(limit), treatment(limit)));
    details.add("Images", node.getImages().getDetail());
    return details;
  }

  private static String resources(NodeReport node) {
    YarnDetails details =
        new YarnDetails("Detailed Node Information")
            .add("Configured Resources", inYarnsWords(node.getCapacity()))
            .add("Allocated Resources", inYarnsWords(node.getAllocated()));
    addUtilization(details, node);
    return details.add("Node-Labels", node.getLabel()).toString().replaceFirst(" \n", "\n");
  }

  /** Nodes measure their containers, and not the rest of the machine. */
  private static void addUtilization(YarnDetails details, NodeReport node) {
    details
        .add("Resource Utilization by Node", "")
        .add(
            "Resource Utilization by Containers",
            "PMem:" + node.getUsage().getMemoryBytes() / Sizes.MEBIBYTE + " MB");
  }

  private static String inYarnsWords(ResourcesProto resources) {
    StringBuilder text =
        new StringBuilder(
            "<memory:" + resources.getMemoryMb() + ", vCores:" + resources.getVcores());
    new TreeMap<>(resources.getOthersMap())
        .forEach((name, amount) -> text.append(", ").append(name).append(": ").append(amount));
    return text.append('>').toString();
  }

  private static String subject(Enforcement limit) {
    return "Limit on " + limit.getResource();
  }

  private static String treatment(Enforcement limit) {
    String use =
        limit.getNotMeasured().isEmpty()
            ? ""
            : "; use is not measured (" + limit.getNotMeasured() + ")";
    return (limit.getEnforced() ? "enforced" : "only accounted for")
        + " ("
        + limit.getDetail()
        + ")"
        + use;
  }

  private static String httpAddress(NodeReport node) {
    return YarnNames.orNotAvailable(NodeEndpoints.httpAddress(node.getAddress()));
  }

  /** YARN's states do not tell a silent node from a sick one, nor either from one that drains. */
  private static String condition(NodeReport node) {
    return switch (node.getTrouble()) {
      case NONE, UNRECOGNIZED -> state(node);
      case SICK -> "UNHEALTHY";
      case DISCONNECTED, RESTARTING, SILENT -> node.getTrouble().name();
    };
  }

  private static String state(NodeReport node) {
    return YarnNames.of(node.getState());
  }

  private static String label(NodeReport node) {
    return node.getLabel() + (node.getLabelShared() ? " (shared)" : "");
  }
}
