package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.rm.scheduler.SchedulerKeys;
import io.weft.rm.simulation.Recorder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An application that waits says why, and one that can never run is not left waiting. */
class AdmissionTest {
  private static final Duration REASON_DELAY = Duration.ofMillis(300);

  @Test
  void mastersLargerThanTheirBudgetRunOneAtATimeAndSaySo() {
    Scenario scenario = Scenario.withQueues("maximum-am-resource-percent=0.1");
    scenario.addNode(8);
    List<ApplicationId> jobs =
        Stream.generate(
                () ->
                    scenario.submit(
                        scenario.submission().setMasterResources(Resources.of(2048, 1).toProto())))
            .limit(3)
            .toList();
    assertThat(jobs.subList(1, 3))
        .allSatisfy(
            id ->
                assertThat(scenario.report(id).getDiagnostics())
                    .contains("limit for ApplicationMasters", "2 GiB of 819 MiB"));

    for (ApplicationId id : jobs) {
      scenario.await(scenario.register(id).finish(""));
      scenario.masterExits(id, ExitReason.EXITED);
      assertThat(scenario.report(id).getFinalStatus()).isEqualTo(FinalStatus.FINAL_SUCCEEDED);
    }
  }

  @Test
  void aQueueWithNoRoomAtAllRefusesAtOnce() {
    Scenario scenario =
        Scenario.withQueues(
            "root.queues=a,none",
            "root.a.capacity=100",
            "root.none.capacity=0",
            "root.none.maximum-capacity=0");
    scenario.addNode(8);

    assertRefused(
        ErrorCode.INVALID_RESOURCE_REQUEST,
        () -> scenario.submit(scenario.submission().setQueue("none")),
        "root.none");
  }

  @Test
  void aWatcherIsToldEachNewReasonUntilTheDeadlineEndsTheWait() {
    Scenario scenario = new Scenario(Map.of(SchedulerKeys.PENDING_DEADLINE.name(), "5000"));
    ApplicationId id = scenario.submit(scenario.submission());
    Recorder<ApplicationReport> reports = new Recorder<>();
    scenario.applications().watch(OWNER, id, reports);
    assertThat(reports.last().getDiagnostics()).containsIgnoringCase("no node");

    scenario.cluster.addNode(Resources.of(4096, 4)).setHealthProblem("/data has 0 B free");
    scenario.pass(REASON_DELAY);
    assertThat(reports.last().getDiagnostics())
        .contains("host0:1 is unhealthy: /data has 0 B free");

    scenario.pass(Duration.ofSeconds(5));
    assertThat(reports.messages()).hasSize(3);
    assertThat(reports.last().getState()).isEqualTo(ApplicationState.FAILED);
    assertThat(reports.last().getDiagnostics()).contains("did not start within 5 s", "/data");
  }

  @Test
  void launchersThatFillAQueueAreNamedToTheChildrenThatTheyBlock() {
    Scenario scenario = Scenario.withQueues("maximum-am-resource-percent=1");
    scenario.addNode(2);
    ApplicationId first = scenario.run(scenario.submission()).application;
    ApplicationId second = scenario.run(scenario.submission()).application;
    ApplicationId child = scenario.submit(scenario.submission());

    assertThat(String.join(" ", scenario.explain(child)))
        .contains(first.toString(), second.toString());
  }

  @Test
  void launchersInACappedQueueLeaveRoomForTheirChildren() {
    Scenario scenario =
        Scenario.withQueues(
            "maximum-am-resource-percent=1",
            "root.queues=launchers,work",
            "root.launchers.capacity=50",
            "root.launchers.maximum-capacity=50",
            "root.work.capacity=50");
    scenario.addNode(2);
    List<ApplicationId> parents =
        Stream.generate(() -> scenario.submit(scenario.submission().setQueue("launchers")))
            .limit(3)
            .toList();

    for (ApplicationId parent : parents) {
      for (ApplicationId id :
          List.of(scenario.submit(scenario.submission().setQueue("work")), parent)) {
        scenario.await(scenario.register(id).finish(""));
        scenario.masterExits(id, ExitReason.EXITED);
      }
      assertThat(scenario.report(parent).getState()).isEqualTo(ApplicationState.FINISHED);
    }
  }

  @Test
  void aQueuesLimitOnLifetimeCountsFromSubmissionAcrossARestart() {
    Scenario scenario = Scenario.withQueues("root.default.maximum-application-lifetime=10");
    scenario.addNode(8);
    ApplicationId id = scenario.run(scenario.submission()).application;
    scenario.pass(Duration.ofSeconds(6));
    scenario.restart();
    scenario.pass(Duration.ofSeconds(4));

    assertThat(scenario.report(id).getState()).isEqualTo(ApplicationState.KILLED);
    assertThat(scenario.explain(id)).singleElement().asString().contains("10 s", "root.default");
  }

  @Test
  void anExplanationAddsWhyEarlierAttemptsFailed() {
    Scenario scenario = Scenario.withQueues();
    scenario.addNode(2);
    ApplicationId id = scenario.submit(scenario.submission());
    scenario.masterExits(id, ExitReason.MEMORY_LIMIT);
    scenario.register(id).start(2);

    assertThat(scenario.explain(id))
        .hasSize(2)
        .last()
        .asString()
        .contains("Attempt 1 failed", "memory limit");
  }
}
