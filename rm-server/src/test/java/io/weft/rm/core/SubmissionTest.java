package io.weft.rm.core;

import static io.weft.rm.core.Scenario.ADMINISTRATOR;
import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.STRANGER;
import static io.weft.rm.core.Scenario.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ChangeQueuesRequest;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinalStatus;
import io.weft.proto.LaunchSpec;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.QueueEdit;
import io.weft.proto.ResourcesProto;
import io.weft.proto.Submission;
import io.weft.rm.queues.ActiveQueues;
import io.weft.rm.scheduler.SchedulerKeys;
import io.weft.rm.simulation.Recorder;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SubmissionTest {
  private final Scenario scenario =
      new Scenario(
          Map.of(
              ResourceManagerKeys.MAX_FINISHED_APPLICATIONS.name(), "2",
              SchedulerKeys.MAX_LIVE_APPLICATIONS.name(), "3"));
  private final SimulatedNode node = scenario.addNode(8);

  @Test
  void nothingIsAcknowledgedOrLaunchedUntilItIsStored() {
    Submission submission = scenario.submission().build();
    scenario.cluster.store().stall();
    CompletableFuture<ApplicationReport> reply = scenario.applications().submit(OWNER, submission);
    scenario.settle();
    assertThat(reply).isNotDone();
    assertThat(node.masters()).isEmpty();

    scenario.cluster.store().resume();
    assertThat(scenario.await(reply).getState()).isEqualTo(ApplicationState.ACCEPTED);
    assertThat(node.masters()).hasSize(1);
  }

  @Test
  void submittingTwiceMakesOneApplicationEvenAcrossARestart() {
    Submission.Builder submission = scenario.submission();
    scenario.submit(submission);
    scenario.submit(submission);
    scenario.restart();
    scenario.submit(submission);

    assertThat(node.masters()).hasSize(1);
    assertRefused(
        ErrorCode.ACCESS_DENIED, () -> scenario.submit(STRANGER, submission), "another user's");
  }

  @Test
  void aBadSubmissionIsRefusedWithItsCauseAndLeavesNothing() {
    LaunchSpec.Builder huge =
        LaunchSpec.newBuilder().setShell("true").putEnvironment("A", "x".repeat(5 << 20));
    assertInvalid(scenario.submission().setMaster(huge), "5 MiB", "768 KiB");
    assertInvalid(scenario.submission().clearMaster(), "no command");
    assertInvalid(scenario.submission().setName("n".repeat(2000)), "2000", "1024");
    assertInvalid(scenario.submission().setMaxAttempts(-1), "negative");
    assertInvalid(
        scenario.submission().setId(new ApplicationId(Long.MAX_VALUE, 1).toProto()), "not issued");
    assertRefused(
        ErrorCode.INVALID_RESOURCE_REQUEST,
        () ->
            scenario.submit(
                scenario.submission().setMasterResources(Resources.of(1 << 30, 1).toProto())));
    assertThat(
            scenario
                .applications()
                .list(OWNER, ListApplicationsRequest.getDefaultInstance())
                .getApplicationsList())
        .isEmpty();
  }

  @Test
  void furtherResourcesAreFewAndAreNeitherMemoryNorVcores() {
    ResourcesProto.Builder many = Scenario.TASK.toProto().toBuilder();
    IntStream.range(0, 65).forEach(kind -> many.putOthers("licence-" + kind, 1));
    ResourcesProto twice =
        Scenario.TASK.toProto().toBuilder().putOthers(Resources.MEMORY, 1).build();

    assertInvalid(scenario.submission().setMasterResources(many), "65", "64");
    assertInvalid(scenario.submission().setMasterResources(twice), "a field of its own");
    Scenario.Master master = scenario.run(scenario.submission());
    master.send(master.request().addAsks(Scenario.ask(1).setResources(twice)));
    assertThat(master.all(AllocateResponse::getRefusedList)).hasSize(1);
    assertThat(master.grants()).isEmpty();
  }

  @Test
  void aStrangerCannotSetTheQueuesToWork() {
    ActiveQueues queues = scenario.cluster.core().queues();
    QueueEdit deep = QueueEdit.newBuilder().setPath("root" + ".a".repeat(1000)).build();

    assertRefused(
        ErrorCode.INVALID_REQUEST,
        () -> queues.authorize(STRANGER, ChangeQueuesRequest.getDefaultInstance()),
        "from 1");
    assertRefused(
        ErrorCode.INVALID_REQUEST,
        () -> queues.authorize(STRANGER, ChangeQueuesRequest.newBuilder().addEdits(deep).build()),
        "1024");
  }

  @Test
  void liveApplicationsAreLimited() {
    IntStream.range(0, 3).forEach(each -> scenario.submit(scenario.submission()));
    assertInvalid(scenario.submission(), SchedulerKeys.MAX_LIVE_APPLICATIONS.name());
  }

  @Test
  void aKillShowsOnlyOnceStoredAndStopsEveryContainer() {
    Scenario.Master master = scenario.run(scenario.submission());
    master.start(2);
    scenario.cluster.store().stall();
    CompletableFuture<ApplicationReport> reply = scenario.kill(OWNER, master.application);
    scenario.settle();
    assertThat(reply).isNotDone();
    assertThat(scenario.report(master.application).getState()).isEqualTo(ApplicationState.RUNNING);

    scenario.cluster.store().resume();
    assertThat(scenario.await(reply).getFinalStatus()).isEqualTo(FinalStatus.FINAL_KILLED);
    assertThat(node.running()).isEmpty();
    assertThat(node.applications()).isEmpty();
    assertThat(master.responses.failure().code()).isEqualTo(ErrorCode.ATTEMPT_NOT_FOUND);
    assertThat(scenario.await(scenario.kill(ADMINISTRATOR, master.application)).getDiagnostics())
        .isEqualTo("Killed by ada.");
  }

  @Test
  void aStrangerSeesAnApplicationButCannotTouchIt() {
    ApplicationId id = scenario.run(scenario.submission()).application;

    assertThat(scenario.applications().get(OWNER, id).hasMasterToken()).isTrue();
    assertThat(scenario.applications().get(STRANGER, id).hasMasterToken()).isFalse();
    assertRefused(
        ErrorCode.ACCESS_DENIED, () -> scenario.await(scenario.kill(STRANGER, id)), "eve");
    assertRefused(
        ErrorCode.ACCESS_DENIED,
        () ->
            scenario
                .cluster
                .core()
                .applications()
                .logLocator()
                .locateLogs(STRANGER, id.toProto(), ""));
    scenario.await(scenario.kill(OWNER, id));
    assertThat(scenario.applications().get(STRANGER, id).getDiagnostics()).isEmpty();
  }

  @Test
  void aWatcherSeesEachChangeAndThenTheEnd() {
    ApplicationId id = scenario.submit(scenario.submission());
    Recorder<ApplicationReport> reports = new Recorder<>();
    scenario.applications().watch(OWNER, id, reports);
    Scenario.Master master = scenario.register(id);
    master.send(master.request().setProgress(0.5f));
    master.send(master.request().setProgress(0.5f));
    scenario.await(master.finish(""));

    assertThat(reports.messages())
        .extracting(report -> report.getState().name() + " " + report.getProgress())
        .containsExactly("ACCEPTED 0.0", "RUNNING 0.0", "RUNNING 0.5", "FINISHED 1.0");
    assertThat(reports.isCompleted()).isTrue();
  }

  @Test
  void listsFilterByStateTypeAndTagInAnyCase() {
    ApplicationId tagged =
        scenario.submit(scenario.submission().setType("Spark").addTags("Nightly"));
    ApplicationId killed = scenario.submit(scenario.submission());
    scenario.await(scenario.kill(OWNER, killed));

    assertThat(listed(ListApplicationsRequest.newBuilder())).containsExactly(tagged, killed);
    assertThat(listed(ListApplicationsRequest.newBuilder().addTypes("SPARK").addTags("NIGHTLY")))
        .containsExactly(tagged);
    assertThat(listed(ListApplicationsRequest.newBuilder().addStates(ApplicationState.KILLED)))
        .containsExactly(killed);
    assertThat(
            listed(
                ListApplicationsRequest.newBuilder()
                    .addIds(killed.toProto())
                    .addIds(killed.toProto())
                    .addIds(new ApplicationId(1, 1).toProto())))
        .containsExactly(killed);
  }

  @Test
  void theOldestFinishedApplicationIsForgotten() {
    List<ApplicationId> ids = new ArrayList<>();
    for (int each = 0; each < 3; each++) {
      ids.add(scenario.submit(scenario.submission()));
      scenario.await(scenario.kill(OWNER, ids.get(each)));
    }
    scenario.restart();

    assertThat(listed(ListApplicationsRequest.newBuilder())).isEqualTo(ids.subList(1, 3));
    assertRefused(ErrorCode.APPLICATION_NOT_FOUND, () -> scenario.report(ids.get(0)), "last 2");
  }

  private void assertInvalid(Submission.Builder submission, String... phrases) {
    assertRefused(ErrorCode.INVALID_REQUEST, () -> scenario.submit(submission), phrases);
  }

  private List<ApplicationId> listed(ListApplicationsRequest.Builder filter) {
    return scenario.applications().list(OWNER, filter.build()).getApplicationsList().stream()
        .map(report -> ApplicationId.from(report.getId()))
        .toList();
  }
}
