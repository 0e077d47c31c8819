package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.StoredRecord;
import io.weft.proto.Submission;
import io.weft.rm.term.ResourceManagerKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applications that start only once others have succeeded. */
class PrerequisitesTest {
  private Scenario scenario;

  PrerequisitesTest() {
    use(new Scenario(Map.of(ResourceManagerKeys.MAX_FINISHED_APPLICATIONS.name(), "3")));
  }

  @Test
  void itHoldsNoRoomAndSaysWhyUntilAllHaveSucceededThoughSomeAreForgottenAndTheLeaderChanges() {
    Scenario.Master first = scenario.run(scenario.submission());
    Scenario.Master second = scenario.run(scenario.submission());
    ApplicationId last = scenario.submit(after(first.application, second.application));
    assertThat(scenario.report(last).getState()).isEqualTo(ApplicationState.ACCEPTED);
    assertThat(scenario.explain(last))
        .singleElement()
        .asString()
        .contains(first.application + ", " + second.application);

    succeed(first);
    for (int others = 0; others < 3; others++) {
      scenario.await(scenario.kill(OWNER, scenario.submit(scenario.submission())));
    }
    assertRefused(ErrorCode.APPLICATION_NOT_FOUND, () -> scenario.report(first.application));
    scenario.restart();
    assertThat(scenario.explain(last))
        .singleElement()
        .asString()
        .startsWith("Waiting for " + second.application + " to succeed");
    assertThat(hasStarted(last)).isFalse();

    second.register(List.of());
    succeed(second);
    assertThat(hasStarted(last)).isTrue();
  }

  @Test
  void aSuccessCountsOnlyOnceStored() {
    Scenario.Master first = scenario.run(scenario.submission());
    ApplicationId next = scenario.submit(after(first.application));
    scenario.cluster.store().stall();
    var unused = first.finish("done");
    scenario.settle();
    assertThat(scenario.report(next).hasAttempt()).isFalse();

    scenario.cluster.store().resume();
    scenario.settle();
    assertThat(hasStarted(next)).isTrue();
  }

  @Test
  void aSuccessThatIsStoredWhileTheSubmissionIsOnItsWayCounts() {
    Scenario.Master first = scenario.run(scenario.submission());
    Submission next = after(first.application).build();
    scenario.cluster.store().stall();
    var unused = first.finish("done");
    CompletableFuture<ApplicationReport> reply = scenario.applications().submit(OWNER, next);
    scenario.cluster.store().resume();

    assertThat(hasStarted(ApplicationId.from(scenario.await(reply).getId()))).isTrue();
  }

  @Test
  void aSuccessThatTheLastLeaderHadNoTimeToPassOnCounts(@TempDir Path folder) throws IOException {
    Path fixture = StoredFormats.copy("prerequisites-1", folder);
    StoredRecord waiting = StoredRecord.parseFrom(Files.readAllBytes(fixture.resolve("waiting")));
    scenario.cluster.store().put(waiting);
    scenario
        .cluster
        .store()
        .put(StoredRecord.parseFrom(Files.readAllBytes(fixture.resolve("succeeded"))));
    scenario.restart();

    assertThat(hasStarted(ApplicationId.from(waiting.getApplication().getSubmission().getId())))
        .isTrue();
  }

  @Test
  void itFailsIfTheRecordOfWhatItWaitsForIsLost(@TempDir Path folder) throws IOException {
    Path file = StoredFormats.copy("prerequisites-1", folder).resolve("waiting");
    StoredRecord waiting = StoredRecord.parseFrom(Files.readAllBytes(file));
    scenario.cluster.store().put(waiting);
    scenario.restart();

    ApplicationReport report =
        scenario.report(ApplicationId.from(waiting.getApplication().getSubmission().getId()));
    assertThat(report.getState()).isEqualTo(ApplicationState.FAILED);
    assertThat(report.getDiagnostics()).contains("lost its record");
  }

  @Test
  void aFailureEndsTheWholeChainWithoutRunningIt() {
    Scenario.Master first = scenario.run(scenario.submission());
    ApplicationId second = scenario.submit(after(first.application));
    ApplicationId third = scenario.submit(after(second));
    FinishMasterRequest failure =
        FinishMasterRequest.newBuilder().setStatus(FinalStatus.FINAL_FAILED).build();
    scenario.await(scenario.cluster.core().masters().finish(first.attempt, failure));

    assertThat(scenario.report(second).getDiagnostics()).contains(first.application.toString());
    assertThat(scenario.report(third).getState()).isEqualTo(ApplicationState.FAILED);
    assertThat(scenario.report(third).getDiagnostics()).contains(second.toString());
    assertThat(Stream.of(second, third)).noneMatch(this::hasStarted);
  }

  @Test
  void oneThatIsKilledWhileItWaitsStaysKilled() {
    Scenario.Master first = scenario.run(scenario.submission());
    ApplicationId next = scenario.submit(after(first.application));
    scenario.await(scenario.kill(OWNER, next));
    succeed(first);

    assertThat(scenario.report(next).getState()).isEqualTo(ApplicationState.KILLED);
    assertThat(hasStarted(next)).isFalse();
  }

  @Test
  void whatHasEndedAlreadyIsNotWaitedForAndWhatCouldNeverStartIsRefused() {
    Scenario.Master done = scenario.run(scenario.submission());
    succeed(done);
    assertThat(hasStarted(scenario.submit(after(done.application)))).isTrue();

    ApplicationId killed = scenario.submit(scenario.submission());
    scenario.await(scenario.kill(OWNER, killed));
    Submission.Builder afterItself = scenario.submission();
    assertInvalid(after(killed), killed + ", which it comes after, was killed");
    assertInvalid(afterItself.addAfter(afterItself.getId()), "does not know");
    assertInvalid(
        scenario.submission().addAllAfter(Collections.nCopies(1001, done.application.toProto())),
        "1000");
  }

  @Test
  void itTakesNoPlaceUnderALimitOnRunningApplications() {
    use(
        new Scenario(
            Scenario.queues("max-parallel-apps=1")
                .with(Map.of("yarn.cluster.max-application-priority", "9"))));
    Scenario.Master running = scenario.run(scenario.submission());
    ApplicationId first = scenario.submit(scenario.submission());
    ApplicationId next = scenario.submit(after(first));
    scenario.await(
        scenario
            .applications()
            .setPriority(
                OWNER,
                SetPriorityRequest.newBuilder().setId(next.toProto()).setPriority(5).build()));
    succeed(running);
    Scenario.Master master = scenario.register(first);
    ApplicationId unrelated = scenario.submit(scenario.submission());
    succeed(master);

    assertThat(hasStarted(unrelated))
        .as("the place was free before the success was stored")
        .isTrue();
    assertThat(scenario.explain(next)).singleElement().asString().contains("limit of running");
    succeed(scenario.register(unrelated));
    assertThat(hasStarted(next)).isTrue();
  }

  @Test
  void itsQueuesLimitOnLifetimeCountsFromWhenItMayStart() {
    use(Scenario.withQueues("root.default.maximum-application-lifetime=60"));
    Scenario.Master first = scenario.run(scenario.submission());
    ApplicationId second = scenario.submit(after(first.application));
    ApplicationId third = scenario.submit(after(second));
    scenario.pass(Duration.ofSeconds(40));
    succeed(first);
    scenario.pass(Duration.ofSeconds(40));
    scenario.restart();
    assertThat(scenario.report(third).getState()).isEqualTo(ApplicationState.ACCEPTED);
    assertThat(scenario.report(second).getState()).isEqualTo(ApplicationState.ACCEPTED);

    scenario.pass(Duration.ofSeconds(21));
    assertThat(scenario.report(second).getDiagnostics()).contains("outlived");
  }

  private void use(Scenario chosen) {
    scenario = chosen;
    chosen.addNode(32);
  }

  private Submission.Builder after(ApplicationId... prerequisites) {
    return scenario
        .submission()
        .addAllAfter(Stream.of(prerequisites).map(ApplicationId::toProto).toList());
  }

  private void succeed(Scenario.Master master) {
    scenario.await(master.finish("done"));
    scenario.masterExits(master.application, ExitReason.EXITED);
  }

  private boolean hasStarted(ApplicationId id) {
    return scenario.report(id).hasMasterContainer();
  }

  private void assertInvalid(Submission.Builder submission, String phrase) {
    assertRefused(ErrorCode.INVALID_REQUEST, () -> scenario.submit(submission), phrase);
  }
}
