package io.weft.cli.nodes;

import com.google.common.collect.Lists;
import io.weft.cli.frame.CommonArguments;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.NodeJson;
import io.weft.common.reports.YarnNames;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "node",
    customSynopsis = "weft node ACTION [OPTIONS]",
    description = "List and inspect nodes.",
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE)
public final class NodeCommand extends SessionCommand {
  private static final class Action {
    @Option(
        names = {"-list", "--list"},
        description = "List the running nodes.")
    boolean list;

    @Option(
        names = {"-status", "--status"},
        paramLabel = "NODE",
        description = "Print its report, with the limits that it enforces.")
    String status = "";
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Option(
      names = {"-all", "--all"},
      description = "With -list: those in any state.")
  private boolean all;

  @Option(
      names = {"-states", "--states"},
      split = CommonArguments.BETWEEN_NAMES,
      splitSynopsisLabel = ",",
      arity = "1..*",
      paramLabel = "STATE",
      description = "With -list: those in these states.")
  private List<String> states = List.of("RUNNING");

  @Option(
      names = {"-showDetails", "--showDetails"},
      description = "With -list: their resources too.")
  private boolean showDetails;

  @Override
  protected void run(ClusterSession session) {
    if (action.list) {
      Map<String, NodeState> wanted =
          YarnStyleFailure.chooseStates(
              "-states", "node", all ? List.of("ALL") : states, YarnNames.NODE_STATES);
      List<NodeReport> nodes = session.client().nodes(wanted.values());
      format.print(
          () -> NodeLayouts.yarnTable(nodes, showDetails),
          () -> NodeLayouts.terminalTable(nodes),
          () -> Lists.transform(nodes, NodeJson::of));
    } else {
      NodeId id = NodeId.parse(action.status);
      session.client().nodes(List.of()).stream()
          .filter(node -> NodeLayouts.id(node).equals(id))
          .findFirst()
          .ifPresentOrElse(this::status, () -> missing(id));
    }
  }

  private void status(NodeReport node) {
    format.print(
        () -> NodeLayouts.yarnDetails(node),
        () -> NodeLayouts.terminalDetails(node),
        () -> NodeJson.of(node));
  }

  /** YARN's command succeeds all the same, and scripts that stop at any failure rely on that. */
  private void missing(NodeId id) {
    String message = "There is no node " + id + ". 'weft node -list -all' names them all.";
    if (format.isJson()) {
      throw new WeftException(ErrorCode.NODE_NOT_FOUND, message);
    }
    format.announce("Could not find the node report for node id : " + id);
    FailureHandler.say(message);
  }
}
