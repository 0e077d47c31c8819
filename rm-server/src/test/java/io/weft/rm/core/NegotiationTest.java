package io.weft.rm.core;

import static io.weft.rm.core.Scenario.ask;
import static io.weft.rm.core.Scenario.assertRefused;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerUsage;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.RefusedAsk;
import io.weft.proto.Usage;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NegotiationTest {
  private final Scenario scenario =
      new Scenario(Map.of(ResourceManagerKeys.GRANT_EXPIRY.name(), "5000"));
  private final SimulatedNode node = scenario.addNode(8);
  private final Scenario.Master master = scenario.run(scenario.submission());

  @Test
  void anAskThatCrossesItsGrantsIsNotMetTwice() {
    master.send(master.request().addAsks(ask(2)));
    master.send(master.request().setAcknowledged(0).addAsks(ask(3)));

    assertThat(master.grants()).hasSize(3);
  }

  @Test
  void aResendChangesNothingButIsAnswered() {
    master.send(master.request().addAsks(ask(2)));
    int answers = master.responses.messages().size();
    master.send(master.request().setSequence(1).addAsks(ask(2)));

    assertThat(master.grants()).hasSize(2);
    assertThat(master.responses.messages()).hasSize(answers + 1);
  }

  @Test
  void aNewStreamReplaysWhatWasNotAcknowledged() {
    master.send(master.request().addAsks(ask(2)));
    List<Grant> lost = master.grants();
    master.reconnect();
    master.send(master.request());

    assertThat(master.grants()).hasSize(2).isEqualTo(lost);
  }

  @Test
  void aPollerGetsTheSameNewsUntilItAcknowledgesIt() {
    AllocateResponse first = poll(master.request().addAsks(ask(2)));
    AllocateResponse again = poll(master.request());
    AllocateResponse after = poll(master.request().setAcknowledged(again.getSequence()));

    assertThat(again.getGrantsList()).hasSize(2).isEqualTo(first.getGrantsList());
    assertThat(after.getGrantsList()).isEmpty();
  }

  @Test
  void aNewNodeIsUsedAtOnceWithoutAnotherRequest() {
    assertThat(master.start(9)).hasSize(7);
    scenario.addNode(8);

    assertThat(master.grants()).hasSize(9);
    assertThat(master.responses.last().getOutlook().getActiveNodes()).isEqualTo(2);
  }

  @Test
  void releasedAndUnusedGrantsBecomeVoidAndAreReported() {
    master.send(master.request().addAsks(ask(2)));
    master.send(master.request().addReleases(master.grants().get(0).getContainer()));
    scenario.pass(Duration.ofSeconds(5));

    assertThat(master.exits())
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.RELEASED, ExitReason.GRANT_EXPIRED);
    assertThat(master.grants()).noneMatch(node::launch);
    assertThat(scenario.report(master.application).getRunningContainers()).isEqualTo(1);
  }

  @Test
  void aNodeKeepsAnExitUntilTheMasterHasSeenIt() {
    ContainerId worker = idOf(master.start(1).get(0));
    node.exit(worker, ExitReason.EXITED, 0);
    node.breakStream();
    scenario.settle();
    assertThat(node.unacknowledgedExits()).containsExactly(worker);

    master.send(master.request());
    scenario.pass(Duration.ofSeconds(1));
    assertThat(node.unacknowledgedExits()).isEmpty();
    assertThat(master.exits()).hasSize(1);
  }

  @Test
  void anImpossibleAskIsRefusedAndOthersGoOn() {
    master.send(
        master
            .request()
            .addAsks(ask(1).setRequestId(1).setResources(Resources.of(1 << 30, 1).toProto()))
            .addAsks(ask(-1).setRequestId(2))
            .addAsks(
                ask(1).setRequestId(3).setResources(Resources.of(Long.MAX_VALUE, -1).toProto()))
            .addAsks(ask(1).setRequestId(4)));

    assertThat(master.all(AllocateResponse::getRefusedList))
        .extracting(RefusedAsk::getRequestId)
        .containsExactly(1L, 2L, 3L);
    assertThat(master.grants()).extracting(Grant::getRequestId).containsExactly(4L);
  }

  @Test
  void anotherApplicationsContainersAreOutOfReach() {
    Grant theirs = master.start(1).get(0);
    Scenario.Master other = scenario.run(scenario.submission().setUnmanaged(true));
    other.send(other.request().addReleases(theirs.getContainer()));

    assertThat(node.running()).contains(idOf(theirs));
    assertRefused(ErrorCode.INVALID_GRANT, () -> other.register(List.of(theirs)));
  }

  @Test
  void measuredUsageIsSummedOverLiveAndEndedContainers() {
    List<Grant> workers = master.start(2);
    Usage usage = Usage.newBuilder().setCpuMs(700).setMemoryBytes(10).build();
    NodeHeartbeat.Builder heartbeat = NodeHeartbeat.newBuilder();
    workers.forEach(
        worker ->
            heartbeat.addUsage(
                ContainerUsage.newBuilder().setContainer(worker.getContainer()).setUsage(usage)));
    node.report(heartbeat);
    node.exit(idOf(workers.get(0)), ExitReason.EXITED, 0);
    scenario.pass(Duration.ofSeconds(10));

    ApplicationReport report = scenario.report(master.application);
    assertThat(report.getUsage()).isEqualTo(usage.toBuilder().setCpuMs(1400).build());
    assertThat(report.getVcoreSeconds()).isBetween(17L, 22L);
  }

  private AllocateResponse poll(AllocateRequest.Builder request) {
    return scenario.await(
        scenario.cluster.core().masters().allocate(master.attempt, request.build()));
  }
}
