package io.weft.rm.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ErrorCode;
import io.weft.rm.apps.ApplicationsManager;
import io.weft.rm.simulation.SimulatedCluster;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StagingTest {
  private static final Duration A_WHILE = Duration.ofMinutes(3);

  private final Scenario scenario =
      new Scenario(Map.of(ResourceManagerKeys.MAX_FINISHED_APPLICATIONS.name(), "1"));

  @Test
  void jobsKilledInTheQueueLoseTheirFoldersOnceThoughForgottenAndAfterARestart() {
    ApplicationId forgotten = killedInTheQueue();
    ApplicationId remembered = killedInTheQueue();
    scenario.restart();

    SimulatedNode node = scenario.addNode(8);
    scenario.pass(A_WHILE);
    scenario.restart();
    scenario.pass(A_WHILE);

    assertThat(node.discardedStaging()).containsExactly(forgotten, remembered);
  }

  @Test
  void anotherNodeIsAskedUntilOneConfirms() {
    ApplicationId id = killedInTheQueue();
    scenario.addNode(8).loseClusterFolder();
    scenario.pass(A_WHILE);

    SimulatedNode working = scenario.addNode(8);
    scenario.pass(A_WHILE);

    assertThat(working.discardedStaging()).containsExactly(id);
  }

  @Test
  void anIdThatIsNeverSubmittedLosesItsFolderWhenItLapses() {
    ApplicationId id = scenario.await(scenario.applications().newId(Scenario.OWNER));
    scenario.pass(Duration.ofHours(25));

    SimulatedNode node = scenario.addNode(8);
    scenario.pass(A_WHILE);

    assertThat(node.discardedStaging()).containsExactly(id);
  }

  @Test
  void aUserWithTooManyFoldersWaitingIsRefusedAndNoneIsGivenUp() {
    // With no audit after each of these many events.
    SimulatedCluster cluster = new SimulatedCluster(1, Settings.NONE);
    ApplicationsManager applications = cluster.core().applications();
    int unusedIdsKept = 10_000;
    for (int id = 0; id < unusedIdsKept + 20_000; id++) {
      var unused = applications.newId(Scenario.OWNER);
    }
    Scenario.assertRefused(
        ErrorCode.INVALID_REQUEST,
        () -> applications.newId(Scenario.OWNER).join(),
        "staging folders of ada");
    var unused = applications.newId(Scenario.STRANGER);

    SimulatedNode node = cluster.addNode(Scenario.TASK);
    cluster.time().advance(A_WHILE);

    assertThat(node.discardedStaging()).hasSize(20_000);
    unused = applications.newId(Scenario.OWNER);
  }

  private ApplicationId killedInTheQueue() {
    ApplicationId id = scenario.submit(scenario.submission());
    scenario.await(scenario.kill(Scenario.OWNER, id));
    return id;
  }
}
