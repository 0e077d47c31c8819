package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.ask;
import static io.weft.rm.core.Scenario.assertRefused;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.security.Token;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationState;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.Grant;
import io.weft.proto.LogLocations;
import io.weft.proto.NodeState;
import io.weft.proto.NodeUpdate;
import io.weft.proto.StoredApplication;
import io.weft.proto.Submission;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of running work when the ResourceManager restarts or a node goes away. */
class RecoveryTest {
  private static final Duration NODE_EXPIRY = Duration.ofSeconds(10);

  private final Scenario scenario =
      new Scenario(Map.of(ResourceManagerKeys.NODE_EXPIRY.name(), "" + NODE_EXPIRY.toMillis()));
  private final SimulatedNode masterNode = scenario.addNode(1);
  private final Scenario.Master master = scenario.run(scenario.submission());
  private final SimulatedNode workerNode = scenario.addNode(4);

  @ParameterizedTest
  @EnumSource(names = {"FINAL_UNDEFINED", "FINAL_ENDED"})
  void aFinalStatusThatIsNeitherSuccessNorFailureIsKept(FinalStatus status) {
    Scenario own = new Scenario(Map.of());
    own.addNode(4);
    Scenario.Master finishing = own.run(own.submission());
    FinishMasterRequest result = FinishMasterRequest.newBuilder().setStatus(status).build();
    own.await(own.cluster.core().masters().finish(finishing.attempt, result));

    own.restart();

    assertThat(own.report(finishing.application).getState()).isEqualTo(ApplicationState.FINISHED);
    assertThat(own.report(finishing.application).getFinalStatus()).isEqualTo(status);
  }

  @Test
  void aRestartStopsNothingAndKeepsTheRoomTaken() {
    List<Grant> workers = master.start(3);
    scenario.restart();
    master.reconnect();
    assertRefused(ErrorCode.MASTER_NOT_REGISTERED, () -> master.send(master.request()));

    assertThat(master.register(workers).getContainersList())
        .map(Grant::getSigned)
        .isEqualTo(workers.stream().map(Grant::getSigned).toList());
    assertThat(master.start(4)).singleElement().matches(grant -> idOf(grant).epoch() == 2);
    assertThat(scenario.report(master.application).getState()).isEqualTo(ApplicationState.RUNNING);
    assertThat(scenario.cluster.nodes()).allMatch(node -> node.stops().isEmpty());
  }

  @Test
  void aLateRequestFromBeforeARegistrationDoesNotMakeLaterOnesLookLikeResends() {
    long earlier = master.register(List.of()).getRegistration();
    AllocateRequest.Builder late = master.request().setSequence(9).setRegistration(earlier);
    scenario.restart();
    master.register(List.of());
    long latest = master.register(List.of()).getRegistration();

    assertRefused(ErrorCode.MASTER_NOT_REGISTERED, () -> master.send(late));
    master.send(master.request().setRegistration(latest).addAsks(Scenario.ask(1)));

    assertThat(master.grants()).hasSize(1);
  }

  @Test
  void anApplicationThatRunsKeepsItsPlaceUnderALimitOnRunningOnes() {
    Scenario limited = Scenario.withQueues("max-parallel-apps=1");
    limited.addNode(8);
    Submission.Builder withOlderId = limited.submission();
    limited.run(limited.submission());
    ApplicationId waiting = limited.submit(withOlderId);

    limited.restart();

    assertThat(limited.report(waiting).hasMasterContainer()).isFalse();
  }

  @Test
  void aRestoreDoesNotRunAgainWhatHasFinishedSinceTheExport() {
    StoredApplication exported = stored();
    scenario.await(master.finish("done"));
    scenario.masterExits(master.application, ExitReason.EXITED);
    scenario.cluster.store().restore(exported);
    scenario.restart();
    scenario.pass(NODE_EXPIRY);

    assertThat(scenario.report(master.application).getDiagnostics()).contains("outcome is unknown");
    assertThat(stored().getAttemptsList()).hasSize(1);
  }

  @Test
  void aRestoredApplicationThatStillRunsCarriesOnAndMayBeRetriedAgain() {
    scenario.cluster.store().restore(stored());
    scenario.restart();
    master.register(List.of());
    scenario.settle();
    assertThat(stored().getRestored()).isFalse();

    scenario.masterExits(master.application, ExitReason.EXITED);
    scenario.pass(Duration.ofSeconds(30));

    assertThat(stored().getAttemptsList()).hasSize(2);
  }

  @Test
  void aCorruptRecordStopsNothing() {
    List<Grant> workers = master.start(2);
    scenario.cluster.store().setAside(master.application);
    scenario.restart();

    assertThat(master.register(workers).getContainersList()).hasSize(2);
    scenario.settle();
    assertThat(scenario.cluster.nodes()).allMatch(node -> node.stops().isEmpty());
    assertThat(stored().getSubmission().hasMaster()).as("so that it can be retried").isTrue();
  }

  @Test
  void aCorruptRecordLosesNoOutcome() {
    scenario.await(master.finish("done"));
    scenario.cluster.store().setAside(master.application);
    scenario.restart();

    assertThat(scenario.report(master.application).getDiagnostics()).isEqualTo("done");
  }

  private StoredApplication stored() {
    return scenario.cluster.store().application(master.application).orElseThrow();
  }

  @Test
  void everyHeldContainerStillGetsItsExit() {
    List<Grant> workers = new ArrayList<>(master.start(1));
    master.send(master.request().addAsks(ask(1)));
    workers.add(master.grants().get(1));
    workerNode.fallSilent();
    scenario.restart();
    workerNode.exit(idOf(workers.get(0)), ExitReason.EXITED, 42);
    master.register(workers);
    master.send(master.request());
    workerNode.comeBack();
    scenario.settle();

    assertThat(master.exits())
        .extracting(exit -> exit.getReason().name() + " " + exit.getExitCode())
        .containsExactly("EXITED 42", "GRANT_EXPIRED 0");
  }

  @Test
  void containersOnANodeThatNeverReturnsAfterARestartAreDeclaredLost() {
    List<Grant> workers = master.start(2);
    workerNode.fallSilent();
    scenario.restart();
    master.register(workers);
    master.send(master.request());
    scenario.pass(NODE_EXPIRY);

    assertThat(master.exits())
        .hasSize(2)
        .allMatch(exit -> exit.getReason() == ExitReason.NODE_LOST);
  }

  @Test
  void aSilentNodeGetsNoWorkIsWrittenOffAndHasItsLeftoversStopped() {
    master.start(2);
    workerNode.fallSilent();
    scenario.settle();
    assertThat(master.start(1)).isEmpty();
    assertThat(master.exits()).isEmpty();

    scenario.pass(NODE_EXPIRY);
    assertThat(master.exits())
        .hasSize(2)
        .allMatch(exit -> exit.getDiagnostics().contains("silent for 10 s"));
    assertThat(master.all(AllocateResponse::getNodeUpdatesList))
        .extracting(NodeUpdate::getState)
        .endsWith(NodeState.NODE_LOST_CONTACT);

    workerNode.comeBack();
    scenario.settle();
    assertThat(workerNode.running()).isEmpty();
    assertThat(master.exits()).hasSize(2);
    assertThat(master.grants()).hasSize(3);
  }

  @Test
  void aFarewellMovesTheMasterAtOnce() {
    masterNode.unregister();
    scenario.settle();

    assertThat(workerNode.masters()).hasSize(1);
    assertThat(scenario.cluster.core().nodes().list(List.of(NodeState.NODE_SHUTDOWN))).hasSize(1);
  }

  @Test
  void anUnhealthyNodeKeepsItsContainersAndGetsNoMore() {
    master.start(1);
    workerNode.setHealthProblem("/data is full");
    scenario.settle();
    assertThat(master.start(1)).isEmpty();
    assertThat(workerNode.running()).hasSize(1);

    workerNode.setHealthProblem("");
    scenario.settle();
    assertThat(master.grants()).hasSize(2);
  }

  @Test
  void logsCanBeLocatedAfterARestart() {
    master.start(1);
    scenario.await(scenario.kill(OWNER, master.application));
    scenario.restart();

    List<LogLocations.Location> locations =
        scenario
            .cluster
            .core()
            .applications()
            .logLocator()
            .locateLogs(OWNER, master.application.toProto(), "")
            .getLocationsList();
    assertThat(locations)
        .extracting(each -> NodeId.from(each.getNode()))
        .containsExactly(masterNode.id(), workerNode.id());
    Token token = new Token(locations.get(1).getToken());
    assertThat(
            scenario.cluster.rootKey().forNode(workerNode.id()).verify(token, 0).getApplication())
        .isEqualTo(master.application.toProto());
  }

  @Test
  void anotherNodeServesTheLogsOfOneThatHasLeft() {
    scenario.await(scenario.kill(OWNER, master.application));
    masterNode.unregister();
    scenario.settle();

    assertThat(
            scenario
                .cluster
                .core()
                .applications()
                .logLocator()
                .locateLogs(OWNER, master.application.toProto(), "")
                .getLocationsList())
        .extracting(each -> NodeId.from(each.getNode()))
        .containsExactly(masterNode.id(), workerNode.id());
  }
}
