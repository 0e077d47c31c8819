package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.RegisterMasterRequest;
import io.weft.rm.apps.MasterRequests;
import io.weft.rm.simulation.SimulatedNode;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A kill of an application whose ApplicationMaster has asked to clean up first. */
class GracefulKillTest {
  private final Scenario scenario = new Scenario(Map.of());
  private final SimulatedNode node = scenario.addNode(8);
  private final Scenario.Master master = scenario.run(scenario.submission());
  private CompletableFuture<ApplicationReport> killed;

  @BeforeEach
  void kill() {
    masters().register(master.attempt, RegisterMasterRequest.newBuilder().setWindsUp(true).build());
    master.reconnect();
    master.send(master.request().setAcknowledged(0));
    killed = scenario.kill(OWNER, master.application);
    scenario.settle();
  }

  @Test
  void theKillIsAnsweredOnlyOnceTheMasterHasFinished() {
    assertThat(master.responses.last().getWindUp()).isEqualTo("Killed by ada.");
    assertThat(killed).isNotDone();

    var unused =
        masters()
            .finish(
                master.attempt,
                FinishMasterRequest.newBuilder().setStatus(FinalStatus.FINAL_FAILED).build());
    scenario.settle();

    assertKilled();
  }

  @Test
  void aMasterThatIgnoresItIsKilledAllTheSame() {
    scenario.pass(Duration.ofSeconds(10));

    assertKilled();
  }

  @Test
  void aMasterThatDiesMeanwhileHasNoSuccessor() {
    scenario.masterExits(master.application, ExitReason.EXITED);

    assertKilled();
    assertThat(node.masters()).hasSize(1);
  }

  @Test
  void aCommitThatWasUnderWayStands() {
    var unused = master.finish("Committed.");
    scenario.pass(Duration.ofSeconds(10));

    assertThat(killed.getNow(null).getFinalStatus()).isEqualTo(FinalStatus.FINAL_SUCCEEDED);
  }

  private void assertKilled() {
    assertThat(killed.getNow(null).getState()).isEqualTo(ApplicationState.KILLED);
    assertThat(killed.getNow(null).getDiagnostics()).isEqualTo("Killed by ada.");
  }

  private MasterRequests masters() {
    return scenario.cluster.core().masters();
  }
}
