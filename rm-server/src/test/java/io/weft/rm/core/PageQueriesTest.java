package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.STRANGER;
import static io.weft.rm.core.Scenario.assertRefused;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.web.Paging;
import io.weft.common.web.SearchTerms;
import io.weft.proto.ApplicationReport;
import io.weft.proto.DrainNodeRequest;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.NodeState;
import io.weft.rm.apps.ApplicationEvents;
import io.weft.rm.apps.PageQueries;
import io.weft.rm.apps.PageQueries.Search;
import io.weft.rm.apps.PageQueries.Status;
import io.weft.rm.simulation.SimulatedNode;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What the web UI asks of the core. */
class PageQueriesTest {
  private final Scenario scenario = new Scenario(Settings.NONE);

  @Test
  void aSearchCountsAllThatMatchAndDescribesOnePageOfThem() {
    for (int i = 0; i < 7; i++) {
      scenario.submit(scenario.submission().setName("Nightly " + i).addTags("etl"));
    }
    scenario.await(
        scenario.kill(
            OWNER, scenario.submit(scenario.submission().setName("nightly").addTags("etl"))));
    scenario.submit(scenario.submission().setName("nightly"));

    PageQueries.Found found =
        inspection()
            .search(
                STRANGER,
                new Search(SearchTerms.of("night etl"), "ada", "root", Optional.of(Status.WAITING)),
                total -> new Paging(Map.of("page", "2"), 3, total));

    assertThat(found.counts()).isEqualTo(Map.of(Status.WAITING, 7, Status.KILLED, 1));
    assertThat(found.reports())
        .extracting(ApplicationReport::getName)
        .containsExactly("Nightly 3", "Nightly 2", "Nightly 1");
  }

  @Test
  void theViewersOwnWaitersComeFirstAndAllAreCounted() {
    for (int i = 0; i < 3; i++) {
      scenario.submit(scenario.submission());
    }
    scenario.submit(STRANGER, scenario.submission(STRANGER));

    PageQueries.Waiters waiters = inspection().waiters(STRANGER, 2);

    assertThat(waiters.first()).map(each -> each.report().getUser()).containsExactly("eve", "ada");
    assertThat(waiters.total()).isEqualTo(4);
  }

  @Test
  void mastersThatWaitForRoomAreNotSaidToHoldIt() {
    Scenario full = Scenario.withQueues("maximum-am-resource-percent=0.5");
    full.addNode(8);
    full.run(full.submission()).start(7);
    for (int i = 0; i < 3; i++) {
      full.submit(full.submission());
    }

    assertThat(full.explain(full.submit(full.submission())))
        .singleElement()
        .asString()
        .contains("they hold 1 of 4 GiB, another 3 GiB is for 3 ahead in line for room");
  }

  @Test
  void aStrangerLearnsNoReasonsContainersOrHistory() {
    SimulatedNode node = scenario.addNode(1);
    ApplicationId running = scenario.run(scenario.submission()).application;
    scenario.submit(scenario.submission());

    assertThat(inspection().waiters(OWNER, 9).first().get(0).reasons()).isNotEmpty();
    assertThat(inspection().waiters(STRANGER, 9).first().get(0).reasons()).isEmpty();
    assertThat(inspection().occupancy(OWNER, node.id(), false).containers()).hasSize(1);
    assertThat(inspection().occupancy(STRANGER, node.id(), false).containers()).isEmpty();
    assertRefused(ErrorCode.ACCESS_DENIED, () -> inspection().past(STRANGER, running));
    assertRefused(
        ErrorCode.ACCESS_DENIED,
        () -> scenario.cluster.core().applications().logLocator().locateHistory(STRANGER, running));
  }

  @Test
  void aFailedContainerIsRememberedPastAnyNumberThatEndWell() {
    SimulatedNode node = scenario.addNode(4);
    Scenario.Master master = scenario.run(scenario.submission());
    for (int i = 0; i < ApplicationEvents.KEPT + 5; i++) {
      node.exit(idOf(master.start(1).get(0)), ExitReason.EXITED, i == 0 ? 3 : 0);
      scenario.settle();
    }

    assertThat(inspection().past(OWNER, master.application).endings())
        .hasSize(ApplicationEvents.KEPT)
        .filteredOn(ApplicationEvents.Ending::isTrouble)
        .extracting(ending -> ending.exit().getExitCode())
        .containsExactly(3);
  }

  @Test
  void aDrainedNodeStaysAcrossARestartAndTakesNothingUntilItIsReturned() {
    SimulatedNode node = scenario.addNode(4);
    drain(node, true);
    scenario.restart();
    ApplicationId id = scenario.submit(scenario.submission());
    scenario.pass(Duration.ofHours(2));

    assertThat(inspection().occupancy(OWNER, node.id(), false).node().getState())
        .isEqualTo(NodeState.NODE_DECOMMISSIONING);
    assertThat(scenario.report(id).hasMasterNode()).isFalse();

    drain(node, false);
    assertThat(scenario.report(id).hasMasterNode()).isTrue();
  }

  private void drain(SimulatedNode node, boolean drained) {
    DrainNodeRequest request =
        DrainNodeRequest.newBuilder().setNode(node.id().toProto()).setDrained(drained).build();
    scenario.await(scenario.cluster.core().nodes().drain(request));
  }

  private PageQueries inspection() {
    return scenario.applications().pageQueries();
  }
}
