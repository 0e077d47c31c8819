package io.weft.rm.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.DrainNodeRequest;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeReport.Trouble;
import io.weft.proto.NodeState;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.StoredRecord;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.simulation.SimulatedNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is said of nodes that take no work. */
class NodeListingTest {
  private static final Duration UNTIL_SUSPECT = Duration.ofSeconds(15);
  private static final Duration UNTIL_LOST = Duration.ofMinutes(11);

  private final Scenario scenario = new Scenario(Map.of());
  private final SimulatedNode node = scenario.addNode(4);

  @Test
  void aDrainedNodeThatFallsSickAndDiesIsDescribedAtEachStep() {
    drain(true);
    assertReport(NodeState.NODE_DECOMMISSIONING, Trouble.NONE, "drained it");
    node.setHealthProblem("Its disk is full.");
    scenario.settle();
    assertReport(NodeState.NODE_DECOMMISSIONING, Trouble.SICK, "disk is full", "drained it");
    node.fallSilent();
    scenario.settle();
    assertReport(NodeState.NODE_DECOMMISSIONING, Trouble.DISCONNECTED, "is broken");
    scenario.pass(UNTIL_SUSPECT);
    assertReport(NodeState.NODE_DECOMMISSIONING, Trouble.SILENT, "silent for 1", "is broken");
    scenario.pass(UNTIL_LOST);
    assertReport(NodeState.NODE_LOST_CONTACT, Trouble.NONE, "silent for 600 s", "is broken");

    NodeReport lost = report();
    scenario.restart();
    assertThat(report()).isEqualTo(lost);
    drain(false);
    node.setHealthProblem("");
    node.comeBack();
    scenario.pass(Duration.ofSeconds(2));
    assertThat(report().getState()).isEqualTo(NodeState.NODE_RUNNING);
  }

  @Test
  void aNodeThatANewLeaderNeverHearsFromIsListedUntilItIsLostAndRuledOut() {
    node.fallSilent();
    scenario.restart();
    assertReport(NodeState.NODE_STATE_UNSPECIFIED, Trouble.NONE, "has not registered");
    assertThat(report().getCapacity().getMemoryMb()).isEqualTo(4096);
    scenario.pass(UNTIL_SUSPECT);
    assertReport(NodeState.NODE_UNHEALTHY, Trouble.SILENT, "took over, 15 s ago");
    assertThat(scenario.cluster.core().statistics().getNodeTroublesMap())
        .containsEntry("SILENT", 1L);
    scenario.pass(UNTIL_LOST);
    scenario.restart();
    assertReport(NodeState.NODE_LOST_CONTACT, Trouble.NONE, "did not register within 600 s");

    HostLists excluding = new HostLists(Set.of(), Set.of(node.id().host()));
    scenario.await(
        scenario.cluster.refreshNodes(excluding, RefreshNodesRequest.getDefaultInstance()));
    assertReport(NodeState.NODE_DECOMMISSIONED, Trouble.NONE, "exclude list");
  }

  @Test
  void aNodeThatHasLeftIsForgottenAfterAWeek() {
    int records = scenario.cluster.store().size();
    node.unregister();
    scenario.pass(Duration.ofDays(6));
    scenario.restart();
    assertReport(NodeState.NODE_SHUTDOWN, Trouble.NONE, "shut down");

    scenario.pass(Duration.ofDays(2));
    assertThat(scenario.cluster.core().nodes().list(List.of())).isEmpty();
    assertThat(scenario.cluster.store().size()).isEqualTo(records - 1);
  }

  @Test
  void recordsOfVersion1AreRead(@TempDir Path folder) throws IOException {
    StoredFormats.copy("node-record-1", folder);
    for (String name : List.of("member", "departed")) {
      byte[] record = Files.readAllBytes(folder.resolve(name));
      scenario.cluster.store().put(StoredRecord.parseFrom(record));
    }
    scenario.restart();

    assertThat(scenario.cluster.core().nodes().report(new NodeId("n1.example", 8041)))
        .returns("/rack1", member -> member.getAddress().getRack())
        .returns(16, member -> member.getAddress().getProcessors())
        .returns(Resources.of(8192, 4).toProto(), NodeReport::getCapacity);
    assertThat(scenario.cluster.core().nodes().report(new NodeId("n2.example", 8041)))
        .returns(NodeState.NODE_LOST_CONTACT, NodeReport::getState)
        .returns("It was silent.", NodeReport::getHealthReport)
        .returns(1_700_000_000_000L, NodeReport::getLastHeartbeatAtMs);
  }

  private void drain(boolean drained) {
    DrainNodeRequest request =
        DrainNodeRequest.newBuilder().setNode(node.id().toProto()).setDrained(drained).build();
    scenario.await(scenario.cluster.core().nodes().drain(request));
  }

  private void assertReport(NodeState state, Trouble trouble, String... phrases) {
    assertThat(report().getState()).isEqualTo(state);
    assertThat(report().getTrouble()).isEqualTo(trouble);
    assertThat(report().getHealthReport()).contains(phrases);
  }

  private NodeReport report() {
    return scenario.cluster.core().nodes().list(List.of()).get(0);
  }
}
