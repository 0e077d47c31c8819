package io.weft.cli.applications;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.weft.cli.local.Clusters;
import io.weft.cli.output.Details;
import io.weft.cli.output.Format;
import io.weft.cli.output.Json;
import io.weft.cli.output.Measure;
import io.weft.cli.output.Table;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.ContainerReport;
import io.weft.proto.ErrorCode;
import io.weft.sdk.client.WeftClient;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "container", description = "List and inspect the containers that have not ended.")
public final class ContainerCommand implements Runnable {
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
    String status = "";
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Mixin private Format format = new Format();

  @Override
  public void run() {
    try (WeftClient client = WeftClient.connect(Clusters.existing())) {
      if (action.list != null) {
        List<ContainerReport> containers = list(client, action.list.strip());
        format.print(
            () -> "Total number of containers :" + containers.size() + "\n" + table(containers),
            () -> Json.array(containers, ContainerCommand::json));
      } else {
        ContainerReport container = find(client, ContainerId.parse(action.status));
        format.print(() -> details(container), () -> json(container));
      }
    }
  }

  private static List<ContainerReport> list(WeftClient client, String id) {
    if (!id.startsWith("appattempt_")) {
      return client.containers(ApplicationId.parse(id));
    }
    AttemptId attempt = AttemptId.parse(id);
    return client.containers(attempt.application()).stream()
        .filter(container -> idOf(container).attempt().equals(attempt))
        .toList();
  }

  private static ContainerReport find(WeftClient client, ContainerId id) {
    return client.containers(id.application()).stream()
        .filter(container -> idOf(container).equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.CONTAINER_NOT_FOUND,
                    id + " has ended, or never was. 'weft logs " + id + "' has what it wrote."));
  }

  /** The first five columns are YARN's. */
  private static String table(List<ContainerReport> containers) {
    return new Table<ContainerReport>()
        .column("Container-Id", 30, ContainerCommand::idOf)
        .column("Start Time", 20, container -> Instant.ofEpochMilli(container.getGrantedAtMs()))
        .column("Finish Time", 20, container -> "N/A")
        .column("State", 20, ContainerReport::getState)
        .column("Host", 20, container -> NodeId.from(container.getNode()))
        .column("Resources", 20, container -> Resources.from(container.getResources()))
        .column("Usage", 20, container -> Measure.describe(container.getUsage()))
        .of(containers);
  }

  private static Details details(ContainerReport container) {
    return new Details("Container Report")
        .add("Container-Id", idOf(container))
        .add("Start-Time", container.getGrantedAtMs())
        .add("State", container.getState())
        .add("Host", NodeId.from(container.getNode()))
        .add("ApplicationMaster", container.getMaster())
        .add("Priority", container.getPriority())
        .add("Resources", Resources.from(container.getResources()))
        .add("Usage", Measure.describe(container.getUsage()));
  }

  private static ObjectNode json(ContainerReport container) {
    ObjectNode json =
        Json.object()
            .put("containerId", idOf(container).toString())
            .put("assignedNodeId", NodeId.from(container.getNode()).toString())
            .put("containerState", container.getState().name())
            .put("startedTime", container.getGrantedAtMs())
            .put("priority", container.getPriority())
            .put("applicationMaster", container.getMaster());
    json.set("allocatedResources", Json.of(container.getResources()));
    return json.set("usage", Json.of(container.getUsage()));
  }

  private static ContainerId idOf(ContainerReport container) {
    return ContainerId.from(container.getId());
  }
}
