package io.weft.cli.applications;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.local.ShortIds;
import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalDetails;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.output.YarnDetails;
import io.weft.cli.output.YarnTable;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Resources;
import io.weft.common.resources.UsageMeasure;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.ContainerReport;
import io.weft.proto.SignalContainerRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "container",
    customSynopsis = "weft container ACTION [OPTIONS]",
    description = "List, inspect and signal containers.",
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE)
public final class ContainerCommand extends SessionCommand {
  record SignalJson(String containerId, String signal) {}

  private static final Map<String, SignalContainerRequest.Signal> SIGNALS =
      Map.of(
          "OUTPUT_THREAD_DUMP", SignalContainerRequest.Signal.DUMP_THREADS,
          "GRACEFUL_SHUTDOWN", SignalContainerRequest.Signal.TERMINATE,
          "FORCEFUL_SHUTDOWN", SignalContainerRequest.Signal.KILL);

  private static final class Action {
    @Option(
        names = {"-list", "--list"},
        paramLabel = "ID",
        description = "List an application's, or an attempt's.")
    @Nullable String list;

    @Option(
        names = {"-status", "--status"},
        paramLabel = "CONTAINER",
        description = "Print its report.")
    @Nullable String status;

    @Option(
        names = {"-signal", "--signal"},
        arity = "1..2",
        paramLabel = "CONTAINER [SIGNAL]",
        hideParamSyntax = true,
        description = "OUTPUT_THREAD_DUMP (the default), GRACEFUL_SHUTDOWN or FORCEFUL_SHUTDOWN.")
    List<String> signal = new ArrayList<>();
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Override
  protected void run(ClusterSession session) {
    if (action.list != null) {
      List<ContainerReport> containers = list(session, action.list.strip());
      format.print(
          () -> yarnTable(containers, session),
          () -> terminalTable(containers, session),
          () -> Lists.transform(containers, session.json()::container));
    } else if (action.status != null) {
      ContainerReport container = find(session, read(session, action.status));
      format.print(
          () -> yarnDetails(container, session),
          () -> terminalDetails(container, session),
          () -> session.json().container(container));
    } else {
      signal(
          session,
          read(session, action.signal.get(0)),
          action.signal.size() == 2
              ? Ascii.toUpperCase(action.signal.get(1))
              : "OUTPUT_THREAD_DUMP");
    }
  }

  private void signal(ClusterSession session, ContainerId id, String name) {
    SignalContainerRequest.Signal signal = SIGNALS.get(name);
    if (signal == null) {
      throw WeftException.invalidRequest(
          "-signal takes one of " + new TreeSet<>(SIGNALS.keySet()) + ", not '" + name + "'.");
    }
    format.announce("Signalling container " + id);
    session.client().signal(id, signal);
    format.print(
        () -> "",
        () -> "Sent " + name + " to " + id + ".",
        () -> new SignalJson(id.toString(), name));
  }

  private static List<ContainerReport> list(ClusterSession session, String id) {
    if (!ShortIds.isAttempt(id)) {
      return session.client().containersWithEnded(session.ids().application(id));
    }
    AttemptId attempt = session.ids().attempt(id);
    return session.client().containersWithEnded(attempt.application()).stream()
        .filter(container -> id(container).attempt().equals(attempt))
        .toList();
  }

  private static ContainerId read(ClusterSession session, String text) {
    return session
        .ids()
        .container(
            text,
            id -> session.client().containersWithEnded(id).stream().map(ContainerCommand::id));
  }

  private static ContainerReport find(ClusterSession session, ContainerId id) {
    String missing = "Container with id '" + id + "' doesn't exist in RM or Timeline Server.";
    return YarnStyleFailure.ifMissing(
            "Application for " + missing,
            () -> session.client().containersWithEnded(id.application()))
        .stream()
        .filter(container -> id(container).equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new YarnStyleFailure(
                    missing,
                    WeftException.invalidRequest(
                        id
                            + " is not running, nor among the latest that have ended. 'weft logs "
                            + id
                            + "' has what it wrote.")));
  }

  private static ContainerId id(ContainerReport container) {
    return ContainerId.from(container.getId());
  }

  private static String yarnTable(List<ContainerReport> containers, ClusterSession session) {
    return "Total number of containers :"
        + containers.size()
        + "\n"
        + new YarnTable<ContainerReport>()
            .column("Container-Id", 30, ContainerCommand::id)
            .column("Start Time", 20, container -> LocalTimes.yarn(container.getGrantedAtMs()))
            .column("Finish Time", 20, container -> LocalTimes.yarn(container.getEndedAtMs()))
            .column("State", 20, container -> YarnNames.of(container.getState()))
            .column("Host", 20, ContainerCommand::node)
            .column("Node Http Address", 20, container -> nodeUrl(container, session))
            .column("LOG-URL", 35, container -> logUrl(container, session))
            .of(containers);
  }

  private static String terminalTable(List<ContainerReport> containers, ClusterSession session) {
    Function<ContainerId, String> shortId =
        session.ids().shortenerAmong(containers.stream().map(ContainerCommand::id));
    return new TerminalTable<ContainerReport>()
        .text("ID", shortId.compose(ContainerCommand::id))
        .text("ROLE", ContainerCommand::role)
        .state("STATE", ContainerReport::getState)
        .text("NODE", ContainerCommand::node)
        .number(
            "TIME",
            container -> LocalTimes.elapsed(container.getGrantedAtMs(), container.getEndedAtMs()))
        .text("SIZE", container -> Resources.from(container.getResources()))
        .number("IN USE", container -> DisplayFormats.bytes(container.getUsage().getMemoryBytes()))
        .number("CPU", container -> DisplayFormats.duration(container.getUsage().getCpuMs()))
        .of(containers, "It has no containers now.");
  }

  private static YarnDetails yarnDetails(ContainerReport container, ClusterSession session) {
    return new YarnDetails("Container Report")
        .add("Container-Id", id(container))
        .add("Start-Time", container.getGrantedAtMs())
        .add("Finish-Time", container.getEndedAtMs())
        .add("State", YarnNames.of(container.getState()))
        .add("Execution-Type", "GUARANTEED")
        .add("LOG-URL", logUrl(container, session))
        .add("Host", node(container))
        .add("NodeHttpAddress", nodeUrl(container, session))
        .add("ExposedPorts", "")
        .add("Diagnostics", container.getExit().getDiagnostics());
  }

  private static TerminalDetails terminalDetails(
      ContainerReport container, ClusterSession session) {
    return new TerminalDetails(id(container))
        .state(container.getState().name())
        .add("Role", role(container))
        .add("Node", node(container))
        .add("Granted", LocalTimes.readable(container.getGrantedAtMs()))
        .add("Size", Resources.from(container.getResources()))
        .add("Usage", UsageMeasure.describe(container.getUsage()))
        .add("Exit status", container.hasExit() ? YarnNames.exitStatus(container.getExit()) : "")
        .add("Diagnostics", container.getExit().getDiagnostics())
        .add("Logs", session.links().logs(id(container)));
  }

  private static String nodeUrl(ContainerReport container, ClusterSession session) {
    return YarnNames.orNotAvailable(session.links().node(container.getNodeHttpAddress()));
  }

  private static String logUrl(ContainerReport container, ClusterSession session) {
    return YarnNames.orNotAvailable(session.links().logs(id(container)));
  }

  private static NodeId node(ContainerReport container) {
    return NodeId.from(container.getNode());
  }

  private static String role(ContainerReport container) {
    return container.getMaster() ? "master" : "worker";
  }
}
