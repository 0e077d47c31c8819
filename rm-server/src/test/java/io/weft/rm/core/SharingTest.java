package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.STRANGER;
import static io.weft.rm.core.Scenario.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ContainerReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.rm.apps.ApplicationsManager;
import io.weft.rm.queues.EditedQueueFiles;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.simulation.SimulatedNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two queues with half of one node each. */
class SharingTest {
  private static final String[] QUEUES = {
    "root.queues=a,b",
    "root.a.capacity=50",
    "root.b.capacity=50",
    "root.a.user-limit-factor=2",
    "root.b.user-limit-factor=2",
    "root.a.default-application-priority=3",
    "maximum-am-resource-percent=1"
  };
  private static final Settings PREEMPTING =
      Scenario.queues(QUEUES)
          .with(
              Map.of(
                  "yarn.resourcemanager.scheduler.monitor.enable", "true",
                  "yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval", "1000",
                  "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill", "5000"));

  @Test
  void aMasterIsToldOfItsSurplusAsSoonAsAnotherWaits() {
    Scenario scenario = Scenario.withQueues(QUEUES);
    Scenario.Master greedy = fill(scenario);
    assertThat(surplusOf(greedy)).isEqualTo(Resources.NONE);

    scenario.submit(scenario.submission().setQueue("b"));
    scenario.pass(Duration.ofSeconds(1));
    assertThat(surplusOf(greedy).memoryMb()).isEqualTo(1024);
    assertThat(greedy.exits()).isEmpty();
  }

  @Test
  void preemptionWarnsThenWaitsThenHandsTheRoomOver() {
    Scenario scenario = new Scenario(PREEMPTING);
    Scenario.Master greedy = fill(scenario);
    ApplicationId starved = scenario.submit(scenario.submission().setQueue("b"));
    scenario.pass(Duration.ofSeconds(3));
    List<ContainerIdProto> warned = greedy.all(AllocateResponse::getPreemptionWarningsList);
    assertThat(warned).hasSize(1);
    assertThat(greedy.exits()).isEmpty();

    scenario.pass(Duration.ofSeconds(5));
    assertThat(greedy.exits())
        .singleElement()
        .returns(warned.get(0), ContainerExit::getContainer)
        .returns(ExitReason.PREEMPTED, ContainerExit::getReason);
    assertThat(scenario.report(starved).hasMasterContainer()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"143, PREEMPTED", "137, PREEMPTED", "3, EXITED"})
  void ifItsNodeKnowsOnlyTheExitCodeAContainerCountsAsPreemptedIfASignalEndedIt(
      int code, ExitReason reason) {
    Scenario scenario = new Scenario(PREEMPTING);
    Scenario.Master greedy = fill(scenario);
    SimulatedNode node = scenario.cluster.node(scenario.report(greedy.application).getMasterNode());
    scenario.submit(scenario.submission().setQueue("b"));
    scenario.pass(Duration.ofSeconds(3));
    ContainerId warned =
        ContainerId.from(greedy.all(AllocateResponse::getPreemptionWarningsList).get(0));

    node.freeze();
    scenario.pass(Duration.ofSeconds(5));
    node.exit(warned, ExitReason.EXITED, code);
    node.thaw();
    node.breakStream();
    scenario.pass(Duration.ofSeconds(1));

    assertThat(greedy.exits()).extracting(ContainerExit::getReason).containsExactly(reason);
  }

  @Test
  void aMoveAndAPriorityTakeTheContainersAlongAndLast() {
    Scenario scenario = Scenario.withQueues(QUEUES);
    ApplicationIdProto id = fill(scenario).application.toProto();
    assertThat(scenario.report(ApplicationId.from(id)).getPriority()).isEqualTo(3);
    ApplicationsManager applications = scenario.cluster.core().applications();
    MoveApplicationRequest move =
        MoveApplicationRequest.newBuilder().setId(id).setQueue("b").build();
    assertRefused(ErrorCode.ACCESS_DENIED, () -> scenario.await(applications.move(STRANGER, move)));
    scenario.await(applications.move(OWNER, move));
    scenario.await(
        applications.setPriority(
            OWNER, SetPriorityRequest.newBuilder().setId(id).setPriority(7).build()));
    scenario.restart();

    assertThat(scenario.report(ApplicationId.from(id)).getPriority()).isEqualTo(7);
    assertThat(scenario.cluster.core().queues().list().getQueuesList())
        .extracting(queue -> queue.getPath() + " " + queue.getUsed().getMemoryMb())
        .containsExactly("root 8192", "root.a 0", "root.b 8192");
    assertThat(scenario.cluster.core().applications().listContainers(OWNER, id).getContainersList())
        .hasSize(8)
        .allMatch(container -> container.getState() == ContainerReport.State.RUNNING);
  }

  @Test
  void allocationAndPreemptionGoOnThroughAThousandRefreshes() {
    Scenario scenario = new Scenario(PREEMPTING);
    fill(scenario);
    ApplicationId starved = scenario.submit(scenario.submission().setQueue("b"));
    List<EditedQueueFiles> plans =
        Stream.of("50", "40")
            .map(
                share ->
                    PREEMPTING.with(
                        Map.of(
                            "yarn.scheduler.capacity.root.a.capacity",
                            share,
                            "yarn.scheduler.capacity.root.b.capacity",
                            "" + (100 - Integer.parseInt(share)))))
            .map(
                settings ->
                    EditedQueueFiles.recovered(
                        SchedulerConfiguration.load(settings, List.of()), List.of()))
            .toList();
    for (int refresh = 0; refresh < 1000; refresh++) {
      assertThat(scenario.cluster.core().queues().adopt(plans.get(refresh % 2))).isCompleted();
      scenario.pass(Duration.ofMillis(10));
    }

    assertThat(scenario.report(starved).hasMasterContainer()).isTrue();
  }

  @Test
  void aNewLeaderLetsNoQueuePastItsMaximumBeforeTheNodesHaveReported() {
    Scenario scenario =
        Scenario.withQueues(
            "root.queues=a,b",
            "root.a.capacity=50",
            "root.a.maximum-capacity=50",
            "root.b.capacity=50",
            "root.b.user-limit-factor=-1");
    SimulatedNode slow = scenario.addNode(8);
    Scenario.Master capped = scenario.run(scenario.submission().setQueue("a"));
    Scenario.Master free = scenario.run(scenario.submission().setQueue("b"));
    scenario.addNode(6);
    assertThat(capped.start(20)).hasSize(6);

    slow.fallSilent();
    scenario.restart();
    capped.register(List.of());
    free.register(List.of());
    assertThat(capped.start(20)).isEmpty();
    assertThat(scenario.explain(capped.application))
        .anyMatch(reason -> reason.contains("needs to hear from 1 more node what queue root.a"));
    assertThat(free.start(1)).hasSize(1);

    slow.comeBack();
    scenario.settle();
    assertThat(capped.grants()).isEmpty();
    assertThat(scenario.explain(capped.application))
        .anyMatch(reason -> reason.contains("root.a is at its maximum, 7 of 7 GiB"));
  }

  @Test
  void aNewLeaderStopsWaitingForANodeThatIsSuspect() {
    Scenario scenario = Scenario.withQueues(QUEUES);
    scenario.addNode(8);
    scenario.run(scenario.submission().setQueue("a"));
    scenario.addNode(8).fallSilent();
    scenario.restart();
    ApplicationId next = scenario.submit(scenario.submission().setQueue("b"));
    assertThat(scenario.report(next).hasMasterContainer()).isFalse();

    scenario.pass(Duration.ofSeconds(10));
    assertThat(scenario.report(next).hasMasterContainer()).isTrue();
  }

  /** One application in queue a takes the whole cluster, and wants more. */
  private static Scenario.Master fill(Scenario scenario) {
    scenario.addNode(8);
    Scenario.Master master = scenario.run(scenario.submission().setQueue("a"));
    assertThat(master.start(20)).hasSize(7);
    return master;
  }

  private static Resources surplusOf(Scenario.Master master) {
    return Resources.from(master.responses.last().getOutlook().getSurplus());
  }
}
