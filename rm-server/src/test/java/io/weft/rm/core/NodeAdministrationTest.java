package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.ask;
import static io.weft.rm.core.Scenario.assertRefused;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import io.weft.common.resources.Resources;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.StoredRecord;
import io.weft.proto.UpdateNodeResourceRequest;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.simulation.SimulatedNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeAdministrationTest {
  private static final Duration HEARTBEAT = Duration.ofSeconds(1);

  private final Scenario scenario = new Scenario(Settings.NONE);
  private final SimulatedNode masterNode = scenario.addNode(1);
  private final Scenario.Master master = scenario.run(scenario.submission());
  private final SimulatedNode node = scenario.addNode(4);

  @Test
  void aDrainWaitsForAGrantThatIsNotStartedYetAndThenForItsOutput() {
    master.send(master.request().addAsks(ask(1)));
    drain(-1);
    Grant grant = master.grants().get(0);
    assertThat(node.launch(grant)).isTrue();
    assertThat(master.start(1)).isEmpty();
    assertThat(master.all(AllocateResponse::getNodeUpdatesList))
        .extracting(NodeUpdate::getState)
        .containsExactly(NodeState.NODE_DECOMMISSIONING);

    scenario.restart();
    node.exit(idOf(grant), ExitReason.EXITED, 0);
    scenario.pass(Duration.ofMinutes(1));
    assertThat(report().getState()).isEqualTo(NodeState.NODE_DECOMMISSIONING);

    scenario.await(scenario.kill(OWNER, master.application));
    scenario.pass(HEARTBEAT);
    assertThat(node.dismissal()).contains("exclude list");
    assertThat(masterNode.dismissal()).isEmpty();
  }

  @Test
  void aDrainEndsAtItsDeadline() {
    master.start(1);
    drain(5000);
    scenario.pass(Duration.ofSeconds(5));

    assertThat(report().getState()).isEqualTo(NodeState.NODE_DECOMMISSIONED);
    assertThat(master.exits())
        .singleElement()
        .returns(ExitReason.NODE_LOST, ContainerExit::getReason)
        .returns(true, ContainerExit::getMayStillRun);
  }

  @Test
  void aLeasedContainerIsNotReportedLostBeforeItsNodeHasEndedIt() {
    scenario.await(scenario.kill(OWNER, master.application));
    node.freeze();
    scenario.pass(Duration.ofSeconds(15));
    Scenario.Master leasing = scenario.run(scenario.submission().setLeasesContainers(true));
    node.thaw();
    scenario.pass(HEARTBEAT);
    leasing.start(1);
    node.freeze();

    drain(1);
    scenario.pass(Duration.ofMinutes(5));

    assertThat(report().getState()).isEqualTo(NodeState.NODE_DECOMMISSIONING);
    assertThat(leasing.exits()).isEmpty();

    node.thaw();
    scenario.pass(HEARTBEAT);

    assertThat(report().getState()).isEqualTo(NodeState.NODE_DECOMMISSIONED);
    assertThat(leasing.exits())
        .singleElement()
        .returns(ExitReason.NODE_LOST, ContainerExit::getReason)
        .returns(false, ContainerExit::getMayStillRun);
  }

  @Test
  void aDrainingNodeCountsInTheTotalWithWhatItStillRuns() {
    master.start(1);
    NodeTracker nodes = scenario.cluster.core().nodes();
    Resources free =
        Resources.from(report().getCapacity()).minus(Resources.from(report().getAllocated()));
    Resources before = nodes.room();

    drain(-1);

    assertThat(report().getRunningContainers()).isOne();
    assertThat(nodes.room()).isEqualTo(before.minus(free));
  }

  @Test
  void aDrainCanBeCalledOff() {
    master.start(1);
    drain(5000);
    scenario.await(
        scenario.cluster.refreshNodes(HostLists.OPEN, RefreshNodesRequest.getDefaultInstance()));
    scenario.pass(Duration.ofSeconds(5));

    assertThat(master.start(1)).hasSize(1);
  }

  @Test
  void aNewSizeAppliesAtOnceStopsNothingAndLasts() {
    master.start(3);
    resize(UpdateNodeResourceRequest.newBuilder().setCapacity(Resources.of(2048, 2).toProto()));
    assertThat(master.start(1)).isEmpty();
    assertThat(node.running()).hasSize(3);
    scenario.restart();
    assertThat(report().getCapacity().getMemoryMb()).isEqualTo(2048);

    master.register(List.of());
    assertThat(master.start(1)).isEmpty();
    resize(UpdateNodeResourceRequest.newBuilder());
    assertThat(master.grants()).hasSize(1);
    assertRefused(
        ErrorCode.INVALID_REQUEST,
        () ->
            resize(
                UpdateNodeResourceRequest.newBuilder().setCapacity(Resources.of(-1, 1).toProto())));
  }

  @Test
  void aLabelKeepsANodeForThoseWhoAskAndOnlyTheLastIsStored() {
    // Until its usage has been stored.
    scenario.pass(Duration.ofMinutes(6));
    int records = scenario.cluster.store().size();
    Stream.of("a", "b", "gpu").forEach(this::label);
    assertThat(master.start(1)).isEmpty();
    scenario.restart();

    assertThat(report().getLabel()).isEqualTo("gpu");
    assertThat(scenario.cluster.store().size()).isEqualTo(records + 1);
    assertRefused(ErrorCode.INVALID_REQUEST, () -> label("a,b"), "not a label");
    label("");
    assertThat(scenario.cluster.store().size()).isEqualTo(records);
  }

  @Test
  void aSharedLabelLendsItsNodeAcrossARestartUntilItIsExclusiveAgain() {
    label("ssd");
    share(Map.of("ssd", true));
    Grant loan = master.start(1).get(0);
    assertThat(node.grantOf(idOf(loan)).getBorrowed()).isTrue();
    scenario.restart();
    master.register(List.of(loan));
    assertThat(report().getLabelShared()).isTrue();
    assertThat(master.start(1)).hasSize(1);

    share(Map.of("ssd", false));

    assertThat(master.start(1)).isEmpty();
    assertThat(node.running()).hasSize(2);
  }

  @Test
  void sharingIsRefusedForAMalformedLabelAndForTooMany() {
    Map<String, Boolean> many =
        IntStream.range(0, 33).boxed().collect(Collectors.toMap(i -> "l" + i, i -> true));
    label("l0");

    assertRefused(ErrorCode.INVALID_REQUEST, () -> share(Map.of("", true)), "not a label");
    assertRefused(ErrorCode.INVALID_REQUEST, () -> share(many), "At most 32");
    assertThat(report().getLabelShared()).isFalse();
  }

  @Test
  void sharedLabelsOfVersion1AreRead(@TempDir Path folder) throws IOException {
    Path file = StoredFormats.copy("shared-labels-1", folder).resolve("shared-labels");
    label("ssd");
    scenario.cluster.store().put(StoredRecord.parseFrom(Files.readAllBytes(file)));

    scenario.restart();

    assertThat(report().getLabelShared()).isTrue();
  }

  private void share(Map<String, Boolean> labels) {
    scenario.await(scenario.cluster.core().nodes().share(labels));
  }

  private void label(String label) {
    scenario.await(scenario.cluster.core().nodes().label(Map.of("HOST1", label)));
  }

  private void resize(UpdateNodeResourceRequest.Builder request) {
    scenario.await(
        scenario.cluster.core().nodes().resize(request.setNode(node.id().toProto()).build()));
  }

  private void drain(long timeoutMs) {
    scenario.await(
        scenario.cluster.refreshNodes(
            new HostLists(Set.of(), Set.of(node.id().host())),
            RefreshNodesRequest.newBuilder().setGraceful(true).setTimeoutMs(timeoutMs).build()));
  }

  private NodeReport report() {
    return scenario.cluster.core().nodes().list(List.of()).get(1);
  }
}
