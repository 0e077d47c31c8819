package io.weft.rm.core;

import static io.weft.rm.core.Scenario.ask;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.ApplicationId;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.LogLocations;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.NodeState;
import io.weft.proto.StopOrder;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.scheduler.User;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What outlasts a restart of a node or a master, and silences that are not the peer's fault. */
class PeerRestartTest {
  private static final Duration EXPIRY = Duration.ofSeconds(10);

  private final Scenario scenario =
      new Scenario(
          Map.of(
              ResourceManagerKeys.NODE_EXPIRY.name(), "" + EXPIRY.toMillis(),
              ResourceManagerKeys.MASTER_EXPIRY.name(), "" + EXPIRY.toMillis()));
  private final SimulatedNode masterNode = scenario.addNode(1);
  private final Scenario.Master master =
      scenario.run(scenario.submission().setKeepContainersAcrossAttempts(true));
  private final SimulatedNode workerNode = scenario.addNode(4);

  @Test
  void whenMostNodesFallSilentTogetherNothingIsWrittenOffAtFirst() {
    List<Grant> workers = master.start(2);
    masterNode.fallSilent();
    workerNode.fallSilent();
    scenario.pass(EXPIRY.plusSeconds(5));
    masterNode.comeBack();
    workerNode.comeBack();
    master.send(master.request());

    assertThat(master.exits()).isEmpty();
    assertThat(workerNode.running()).hasSameSizeAs(workers);
    assertThat(attempt()).isEqualTo(1);
  }

  @Test
  void aSilenceOfMostNodesThatLastsIsBelieved() {
    masterNode.fallSilent();
    workerNode.fallSilent();
    scenario.pass(EXPIRY.multipliedBy(2).plusSeconds(1));

    assertThat(scenario.cluster.core().nodes().list(List.of(NodeState.NODE_LOST_CONTACT)))
        .hasSize(2);
  }

  @Test
  void aMasterThatFallsSilentWithItsNodeCostsNoAttempt() {
    scenario.pass(Duration.ofSeconds(2));
    masterNode.fallSilent();
    scenario.pass(EXPIRY.minusSeconds(1));
    assertThat(attempt()).isEqualTo(2);

    assertThat(workerNode.masters())
        .extracting(MasterBootstrap::getLastAttempt)
        .containsExactly(false);
  }

  @Test
  void theNextAttemptHearsTheExitsThatThisOneMissed() {
    List<Grant> workers = master.start(2);
    workerNode.exit(idOf(workers.get(0)), ExitReason.EXITED, 42);
    scenario.settle();
    scenario.masterExits(master.application, ExitReason.EXITED);

    Scenario.Master next = scenario.register(master.application);
    assertThat(next.register(List.of()).getContainersList())
        .singleElement()
        .matches(Grant::getInherited);
    next.send(next.request());
    assertThat(next.exits()).extracting(ContainerExit::getExitCode).containsExactly(42);
  }

  @Test
  void aGrantOfAFailedAttemptIsWithdrawnOnlyIfItsNodeHasNotStartedIt() {
    master.send(master.request().addAsks(ask(1)));
    workerNode.fallSilent();
    scenario.masterExits(master.application, ExitReason.EXITED);
    workerNode.comeBack();
    scenario.settle();

    assertThat(workerNode.stops()).singleElement().matches(StopOrder::getUnlessStarted);
  }

  @Test
  void aMasterIsToldOfAContainerThatTurnsUpAfterItHasRegistered() {
    Grant worker = master.start(1).get(0);
    workerNode.fallSilent();
    scenario.restart();
    master.register(List.of());
    master.send(master.request());
    workerNode.comeBack();
    scenario.settle();

    assertThat(master.all(AllocateResponse::getFoundList))
        .extracting(Scenario::idOf)
        .containsExactly(idOf(worker));
  }

  @Test
  void theLogsOfAForgottenApplicationAreOfferedToTheirOwnerAndToAdministrators()
      throws IOException {
    assertThat(readerOfForgotten(Scenario.STRANGER, "")).isEqualTo(Scenario.STRANGER.name());
    assertThat(readerOfForgotten(Scenario.ADMINISTRATOR, "ada")).isEqualTo("ada");
    assertThatThrownBy(() -> readerOfForgotten(Scenario.STRANGER, "ada"))
        .hasMessageContaining("only its owner and administrators");
  }

  private String readerOfForgotten(User caller, String owner) throws IOException {
    LogLocations found =
        scenario
            .cluster
            .core()
            .applications()
            .logLocator()
            .locateLogs(caller, new ApplicationId(1, 1).toProto(), owner);
    return TokenIdentifier.parseFrom(found.getLocations(0).getToken().getIdentifier()).getSubject();
  }

  private int attempt() {
    return scenario.report(master.application).getAttempt().getNumber();
  }
}
