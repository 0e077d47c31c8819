package io.weft.cli.nodes;

import io.weft.cli.local.Clusters;
import io.weft.cli.output.Choices;
import io.weft.cli.output.Format;
import io.weft.cli.output.Json;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeReport;
import io.weft.sdk.client.WeftClient;
import java.util.List;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "node", description = "List and inspect nodes.")
public final class NodeCommand implements Runnable {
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
      split = ",",
      arity = "1..*",
      paramLabel = "STATE",
      description = "With -list: those in these states.")
  private List<String> states = List.of("RUNNING");

  @Option(
      names = {"-showDetails", "--showDetails"},
      description = "With -list: their resources too.")
  private boolean showDetails;

  @Mixin private Format format = new Format();

  @Override
  public void run() {
    try (WeftClient client = WeftClient.connect(Clusters.existing())) {
      if (!action.list) {
        NodeReport node = find(client, NodeId.parse(action.status));
        format.print(() -> NodeViews.details(node), () -> NodeViews.json(node));
      } else {
        List<NodeReport> nodes =
            client.nodes(all ? List.of() : Choices.parse("-states", states, NodeViews.STATES));
        format.print(
            () -> "Total Nodes:" + nodes.size() + "\n" + NodeViews.table(nodes, showDetails),
            () -> Json.array(nodes, NodeViews::json));
      }
    }
  }

  private static NodeReport find(WeftClient client, NodeId id) {
    return client.nodes(List.of()).stream()
        .filter(node -> NodeViews.id(node).equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.NODE_NOT_FOUND,
                    "There is no node " + id + ". 'weft node -list -all' names them all."));
  }
}
