package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.STRANGER;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import io.weft.common.ids.ContainerId;
import io.weft.proto.ContainerReport;
import io.weft.proto.ExitReason;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.RefusedLaunches;
import io.weft.rm.apps.ApplicationEvents;
import io.weft.rm.simulation.SimulatedNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the ResourceManager remembers of the containers that did not start or did not end well. */
class NodeProblemsTest {
  private final Scenario scenario = new Scenario(Settings.NONE);
  private final SimulatedNode node = scenario.addNode(4);
  private final Scenario.Master master = scenario.run(scenario.submission());

  @Test
  void refusalsAreCountedWithTheLatestReasonForThoseWhoMaySeeIt() {
    refuse(3, "An old reason.");
    refuse(50, "It lacks " + "x".repeat(100_000));

    assertThat(problems())
        .singleElement()
        .asString()
        .startsWith("53 launches of containers were refused, the latest by node " + node.id())
        .contains("It lacks x")
        .hasSizeLessThan(1200);
    assertThat(scenario.report(master.application).getDiagnostics()).isEqualTo(problems().get(0));
    assertThat(scenario.applications().get(STRANGER, master.application).getDiagnostics())
        .isEmpty();
  }

  @Test
  void theyHideNothingThatItWaitsFor() {
    refuse(1, "No.");
    master.send(master.request().addAsks(Scenario.ask(9)));

    assertThat(scenario.explain(master.application)).singleElement().asString().contains("Waiting");
    assertThat(problems()).hasSize(1);
  }

  @Test
  void onlyFailuresCountAndOneAloneIsNoProblem() {
    end(ExitReason.EXITED, 3);
    end(ExitReason.EXITED, 0);
    end(ExitReason.PREEMPTED, 143);
    end(ExitReason.STOPPED_BY_MASTER, 143);
    assertThat(problems()).isEmpty();

    ContainerId latest = end(ExitReason.MEMORY_LIMIT, 137);

    assertThat(problems())
        .singleElement()
        .asString()
        .startsWith(
            "2 containers have failed. The latest was %s on %s (memory limit)."
                .formatted(latest, node.id()));
  }

  @Test
  void aProblemIsOverAfterTenQuietMinutesUnlessTheApplicationEndedWithIt() {
    refuse(7, "No.");
    for (int i = 0; i < 10; i++) {
      scenario.pass(Duration.ofMinutes(1));
      master.send(master.request());
    }
    assertThat(problems()).isEmpty();

    refuse(1, "Still no.");
    scenario.await(scenario.kill(OWNER, master.application));
    scenario.pass(Duration.ofMinutes(11));

    assertThat(problems()).singleElement().asString().startsWith("1 launch").endsWith("Still no.");
  }

  @Test
  void anApplicationThatSucceededHasNone() {
    refuse(7, "No.");

    scenario.await(master.finish(""));

    assertThat(problems()).isEmpty();
  }

  @Test
  void theLatestEndingAndTheMastersAreReportedHoweverManyFailedBefore() {
    for (int i = 0; i < ApplicationEvents.KEPT + 5; i++) {
      end(ExitReason.EXITED, 1);
    }
    ContainerId last = end(ExitReason.EXITED, 0);
    scenario.masterExits(master.application, ExitReason.EXITED);

    List<ContainerReport> ended =
        scenario.applications().listContainers(OWNER, master.application.toProto()).getEndedList();

    assertThat(ended).hasSize(ApplicationEvents.KEPT + 1);
    assertThat(ended).filteredOn(ContainerReport::getMaster).hasSize(1);
    assertThat(ended).map(ContainerReport::getId).contains(last.toProto());
  }

  private void refuse(int count, String reason) {
    node.report(
        NodeHeartbeat.newBuilder()
            .addRefusedLaunches(
                RefusedLaunches.newBuilder()
                    .setApplication(master.application.toProto())
                    .setCount(count)
                    .setLatestReason(reason)));
    scenario.settle();
  }

  private ContainerId end(ExitReason reason, int code) {
    ContainerId container = idOf(master.start(1).get(0));
    node.exit(container, reason, code);
    scenario.settle();
    return container;
  }

  private List<String> problems() {
    return scenario
        .applications()
        .explain(OWNER, master.application.toProto())
        .getNodeProblemsList();
  }
}
