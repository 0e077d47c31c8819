package io.weft.cli.applications;

import io.weft.cli.local.ClusterSession;
import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalDetails;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.output.YarnDetails;
import io.weft.cli.output.YarnTable;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Resources;
import io.weft.common.resources.UsageMeasure;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.ContainerReport;
import java.util.List;
import java.util.function.Function;

/** Containers in the layouts of {@code yarn container}, and in those for a terminal. */
record ContainerViews(ClusterSession session) {
  static ContainerId id(ContainerReport container) {
    return ContainerId.from(container.getId());
  }

  String table(List<ContainerReport> containers) {
    return "Total number of containers :"
        + containers.size()
        + "\n"
        + new YarnTable<ContainerReport>()
            .column("Container-Id", 30, ContainerViews::id)
            .column("Start Time", 20, container -> LocalTimes.yarn(container.getGrantedAtMs()))
            .column("Finish Time", 20, container -> LocalTimes.yarn(0))
            .column("State", 20, container -> YarnNames.of(container.getState()))
            .column("Host", 20, ContainerViews::node)
            .column("Node Http Address", 20, this::nodeUrl)
            .column("LOG-URL", 35, this::logUrl)
            .of(containers);
  }

  String grid(List<ContainerReport> containers) {
    Function<ContainerId, String> shortId =
        session.ids().shortenerAmong(containers.stream().map(ContainerViews::id));
    return new TerminalTable<ContainerReport>()
        .text("ID", shortId.compose(ContainerViews::id))
        .text("ROLE", ContainerViews::role)
        .state("STATE", ContainerReport::getState)
        .text("NODE", ContainerViews::node)
        .number("TIME", container -> LocalTimes.elapsed(container.getGrantedAtMs(), 0))
        .text("SIZE", container -> Resources.from(container.getResources()))
        .number("IN USE", container -> DisplayFormats.bytes(container.getUsage().getMemoryBytes()))
        .number("CPU", container -> DisplayFormats.duration(container.getUsage().getCpuMs()))
        .of(containers, "It has no containers now.");
  }

  YarnDetails details(ContainerReport container) {
    return new YarnDetails("Container Report")
        .add("Container-Id", id(container))
        .add("Start-Time", container.getGrantedAtMs())
        .add("Finish-Time", 0)
        .add("State", YarnNames.of(container.getState()))
        .add("Execution-Type", "GUARANTEED")
        .add("LOG-URL", logUrl(container))
        .add("Host", node(container))
        .add("NodeHttpAddress", nodeUrl(container))
        .add("ExposedPorts", "")
        .add("Diagnostics", "");
  }

  TerminalDetails sheet(ContainerReport container) {
    return new TerminalDetails(id(container))
        .state(container.getState().name())
        .add("Role", role(container))
        .add("Node", node(container))
        .add("Granted", LocalTimes.readable(container.getGrantedAtMs()))
        .add("Size", Resources.from(container.getResources()))
        .add("Usage", UsageMeasure.describe(container.getUsage()))
        .add("Logs", session.links().logs(id(container)));
  }

  private String nodeUrl(ContainerReport container) {
    return YarnNames.orNotAvailable(session.links().node(container.getNodeHttpAddress()));
  }

  private String logUrl(ContainerReport container) {
    return YarnNames.orNotAvailable(session.links().logs(id(container)));
  }

  private static NodeId node(ContainerReport container) {
    return NodeId.from(container.getNode());
  }

  private static String role(ContainerReport container) {
    return container.getMaster() ? "master" : "worker";
  }
}
