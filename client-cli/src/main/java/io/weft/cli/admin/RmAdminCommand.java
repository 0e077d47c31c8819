package io.weft.cli.admin;

import com.google.common.collect.Lists;
import io.weft.cli.frame.CommonArguments;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterChooser;
import io.weft.cli.nodes.NodeLayouts;
import io.weft.cli.output.AmountParsers;
import io.weft.cli.output.JsonOption;
import io.weft.cli.queues.QueueJson;
import io.weft.cli.queues.QueueLayouts;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.NodeJson;
import io.weft.common.text.PlainText;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.QueueStatus;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.RefreshQueuesResponse;
import io.weft.proto.ResourcesProto;
import io.weft.sdk.client.Administration;
import io.weft.sdk.client.WeftClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rmadmin",
    customSynopsis = "weft rmadmin ACTION [OPTIONS]",
    description = "Administer a running cluster. Needs an administrator's token.",
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE,
    exitCodeOnExecutionException = YarnStyleFailure.EXIT_CODE)
public final class RmAdminCommand implements Runnable {
  private static final String DEFAULT_TIMEOUT = "0";
  private static final String NO_TIMEOUT = "-1";
  private static final Duration DRAIN_CHECK = Duration.ofSeconds(1);

  private static final class Action extends ElectionActions {
    @Option(
        names = {"-refreshQueues", "--refreshQueues", "-refreshClusterMaxPriority"},
        description =
            "Read the queue files and the highest priority again. After an error nothing has changed.")
    boolean refreshQueues;

    @Option(
        names = {"-refreshNodes", "--refreshNodes"},
        description =
            "Read the include and exclude lists again, and send away the nodes ruled out.")
    boolean refreshNodes;

    @Option(
        names = {
          "-refreshAdminAcls",
          "-refreshServiceAcl",
          "--refreshServiceAcl",
          "-refreshSuperUserGroupsConfiguration",
          "-refreshUserToGroupsMappings"
        },
        description =
            "Read yarn.admin.acl, hadoop.proxyuser.* and hadoop-policy.xml again, and forget cached groups.")
    boolean refreshAccess;

    @Option(
        names = {"-updateNodeResource", "--updateNodeResource"},
        arity = "2..4",
        hideParamSyntax = true,
        paramLabel = "NODE MEMORY VCORES",
        description = "Resize a node. NODE NAME=AMOUNT,... names further resources.")
    List<String> resize = new ArrayList<>();

    @Option(
        names = {"-resetNodeResource", "--resetNodeResource"},
        paramLabel = "NODE",
        description = "Give a node back the size that it offers by itself.")
    @Nullable String reset;

    @Option(
        names = {"-drainNode", "--drainNode"},
        paramLabel = "NODE",
        description = "Keep new containers off a node, which stays in the cluster.")
    @Nullable String drain;

    @Option(
        names = {"-undrainNode", "--undrainNode"},
        paramLabel = "NODE",
        description = "Return a drained node to service.")
    @Nullable String undrain;

    @Option(
        names = {"-replaceLabelsOnNode", "--replaceLabelsOnNode"},
        arity = "1..*",
        paramLabel = "HOST[:PORT]=LABEL",
        description = "Label nodes. An empty label removes it.")
    List<String> labels = new ArrayList<>();

    @Option(
        names = {"-removeFromClusterNodeLabels", "--removeFromClusterNodeLabels"},
        split = CommonArguments.BETWEEN_NAMES,
        splitSynopsisLabel = ",",
        paramLabel = "LABEL",
        description = "Take these labels off the nodes that have them.")
    List<String> removedLabels = new ArrayList<>();

    @Option(
        names = {"-addToClusterNodeLabels", "--addToClusterNodeLabels"},
        paramLabel = "LABEL,...",
        description =
            "After a label, (exclusive=false) lends its idle room to asks without a label.")
    @Nullable String addedLabels;

    @Option(names = "-refreshNodesResources", hidden = true)
    boolean refreshSizes;

    @Option(
        names = {"-getGroups", "--getGroups"},
        description = "Print the groups of the users named after it, or your own.")
    boolean groups;
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Option(
      names = {"-g", "-graceful", "--graceful"},
      arity = "0..1",
      fallbackValue = DEFAULT_TIMEOUT,
      paramLabel = "TIME",
      description = "With -refreshNodes: let them finish their work, within TIME; -1 for no limit.")
  private @Nullable String graceful;

  @Option(names = "-client", description = "With -g: return only once they have left.")
  private boolean awaitDrain;

  @Option(
      names = {"-failOnUnknownNodes", "--failOnUnknownNodes"},
      description = "With -replaceLabelsOnNode: refuse a node that has not joined.")
  private boolean onlyKnownNodes;

  @Option(names = "-server", hidden = true)
  @SuppressWarnings(
      "UnusedVariable") // Scripts pass it, and the ResourceManager always keeps the time.
  private boolean serverKeepsTime;

  @Option(
      names = {"--forcemanual", "--forceactive", "--forcefence"},
      hidden = true)
  @SuppressWarnings("UnusedVariable") // Scripts pass them, and every hand-over is fenced.
  private boolean[] forced = {};

  @Parameters(
      paramLabel = "ID",
      description = "ResourceManagers or users, for the actions that name some.")
  private List<String> ids = new ArrayList<>();

  @Mixin private JsonOption format = new JsonOption();

  @Override
  public void run() {
    if (graceful != null && !action.refreshNodes) {
      throw WeftException.invalidRequest("-g goes with -refreshNodes only.");
    }
    if (action.isAboutElection()) {
      action.runAboutElection(ids, ClusterChooser.existing(), format);
    } else if (ids.isEmpty() || action.groups) {
      administer();
    } else {
      throw WeftException.invalidRequest("That action does not take '" + ids.get(0) + "'.");
    }
  }

  /** Piped, a change prints nothing, as with YARN. */
  private void administer() {
    try (WeftClient client = WeftClient.connect(ClusterChooser.existing())) {
      Administration cluster = client.administration();
      if (action.refreshQueues) {
        RefreshQueuesResponse refreshed = cluster.refreshQueues();
        refreshed.getWarningsList().forEach(FailureHandler::say);
        List<QueueStatus> queues = refreshed.getQueuesList();
        format.print(
            () -> "",
            () -> QueueLayouts.terminalTable(queues),
            () -> Lists.transform(queues, QueueJson::of));
      } else if (action.refreshAccess) {
        cluster.refreshAccess();
      } else if (action.groups) {
        printGroups(cluster, ids.isEmpty() ? List.of(client.cluster().getUser()) : ids);
      } else if (action.refreshSizes) {
        throw new WeftException(
            ErrorCode.NOT_SUPPORTED,
            "dynamic-resources.xml is not supported by weft. Use -updateNodeResource.");
      } else {
        List<NodeReport> nodes = changeNodes(client);
        format.print(
            () -> "",
            () -> nodes.isEmpty() ? "No node has changed." : NodeLayouts.terminalTable(nodes),
            () -> Lists.transform(nodes, NodeJson::of));
      }
    }
  }

  private void printGroups(Administration cluster, List<String> users) {
    Map<String, List<String>> json = new LinkedHashMap<>();
    List<String> lines = new ArrayList<>();
    for (String user : users) {
      List<String> groups = cluster.groupsOf(user);
      json.put(user, groups);
      lines.add(PlainText.oneLine(user + " : " + String.join(" ", groups)).stripTrailing());
    }
    format.print(() -> String.join("\n", lines), () -> json);
  }

  private List<NodeReport> refreshNodes(WeftClient client) {
    RefreshNodesRequest.Builder request = RefreshNodesRequest.newBuilder();
    if (graceful != null) {
      request
          .setGraceful(true)
          .setTimeoutMs(
              graceful.equals(NO_TIMEOUT) ? -1 : AmountParsers.duration("-g", graceful).toMillis());
    }
    List<NodeReport> leaving = client.administration().refreshNodes(request.build());
    if (!awaitDrain) {
      return leaving;
    }
    // Nothing announces a node's changes to clients.
    while (!client.nodes(List.of(NodeState.NODE_DECOMMISSIONING)).stream()
        .allMatch(NodeReport::getDrained)) {
      LockSupport.parkNanos(DRAIN_CHECK.toNanos());
    }
    return client.nodes(List.of(NodeState.NODE_DECOMMISSIONED));
  }

  private List<NodeReport> changeNodes(WeftClient client) {
    Administration cluster = client.administration();
    if (action.refreshNodes) {
      return refreshNodes(client);
    }
    if (action.addedLabels != null) {
      return cluster.share(NodeChanges.sharing(action.addedLabels));
    }
    if (action.drain != null) {
      return List.of(cluster.setDrained(NodeId.parse(action.drain), true));
    }
    if (action.undrain != null) {
      return List.of(cluster.setDrained(NodeId.parse(action.undrain), false));
    }
    if (action.reset != null) {
      return List.of(cluster.resize(NodeId.parse(action.reset), Optional.empty()));
    }
    if (!action.resize.isEmpty()) {
      ResourcesProto capacity =
          NodeChanges.capacity(action.resize.subList(1, action.resize.size()));
      return List.of(cluster.resize(NodeId.parse(action.resize.get(0)), Optional.of(capacity)));
    }
    return action.removedLabels.isEmpty()
        ? NodeChanges.replaceLabels(client, NodeChanges.labels(action.labels), onlyKnownNodes)
        : NodeChanges.removeLabels(client, action.removedLabels);
  }
}
