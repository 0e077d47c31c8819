package io.weft.rm.core;

import static io.weft.rm.core.Scenario.ADMINISTRATOR;
import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.STRANGER;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.Ask;
import io.weft.proto.ContainerKind;
import io.weft.proto.ContainerUsage;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.GetUsageRequest.Grouping;
import io.weft.proto.Grant;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.Resize;
import io.weft.proto.Usage;
import io.weft.proto.UsageAmounts;
import io.weft.proto.UsageReport;
import io.weft.proto.UsageRow;
import io.weft.rm.scheduler.User;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is counted of applications and their containers, whatever fails. */
class UsageTest {
  private static final long HOUR_MS = Duration.ofHours(1).toMillis();
  private static final Duration NODE_EXPIRY = Duration.ofSeconds(30);

  private final Scenario scenario =
      new Scenario(
          Scenario.queues(
                  "root.queues=default,team",
                  "root.default.capacity=50",
                  "root.default.user-limit-factor=2",
                  "root.team.capacity=50",
                  "root.team.acl_administer_queue=lead",
                  "root.team.queues=etl",
                  "root.team.etl.capacity=100",
                  "root.acl_administer_queue=nobody",
                  "maximum-am-resource-percent=1")
              .with(
                  Map.of(
                      ResourceManagerKeys.MAX_FINISHED_APPLICATIONS.name(),
                      "1",
                      ResourceManagerKeys.NODE_EXPIRY.name(),
                      Long.toString(NODE_EXPIRY.toMillis()))));

  @Test
  void aSummaryTellsKindsOfContainersApartByWhatWasAsked() {
    ApplicationId id = scenario.submit(scenario.submission().setName("Load 17").setQueue("etl"));
    scenario.pass(Duration.ofSeconds(20));
    SimulatedNode node = scenario.addNode(16);
    Scenario.Master master = scenario.register(id);
    Resources odd = Resources.of(1001, 1);
    Ask.Builder large = Ask.newBuilder().setPriority(20).setResources(odd.toProto()).setCount(1);
    List<Grant> small = master.start(2);
    master.send(master.request().addAsks(large));
    Grant reducer = master.grants().get(2);
    node.launch(reducer);
    node.exitHavingUsed(idOf(small.get(0)), used(1).setPeakMemoryBytes(70).build());
    node.exitHavingUsed(idOf(small.get(1)), used(2).setPeakMemoryBytes(30).build());
    node.exit(idOf(reducer), ExitReason.MEMORY_LIMIT, 137);
    finish(master);

    ApplicationSummary summary = Iterables.getOnlyElement(summaries(OWNER));

    assertThat(List.of(summary.getName(), summary.getRequestedQueue(), summary.getQueue()))
        .containsExactly("Load 17", "etl", "root.team.etl");
    assertThat(summary.getFinalStatus()).isEqualTo(FinalStatus.FINAL_SUCCEEDED);
    assertThat(summary.getKindsList())
        .extracting(
            ContainerKind::getMaster,
            ContainerKind::getPriority,
            ContainerKind::getEnded,
            ContainerKind::getMemoryKills,
            ContainerKind::getPeakMemoryBytes,
            kind -> kind.getAmounts().getUsedCpuMs())
        .containsExactly(
            tuple(true, 0, 1L, 0L, 0L, 0L),
            tuple(false, 0, 2L, 0L, 70L, 3L),
            tuple(false, 20, 1L, 1L, 0L, 0L));
    assertThat(summary.getKinds(2).getAsked()).isEqualTo(odd.toProto());
    assertThat(summary.getKinds(2).getGranted())
        .isEqualTo(reducer.getResources())
        .isNotEqualTo(odd.toProto());
    assertThat(summary.getTotals().getApplicationWaitMs()).isCloseTo(20_000, within(500L));
    assertThat(summary.getTotals().getContainerWaitMs()).isCloseTo(20_000, within(500L));
    assertThat(total()).isEqualTo(summary.getTotals());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5, 200, 900, 1000, 1010, 1020, 3000})
  void eachContainerCountsOnceAndNothingFallsWheneverTheLeaderDies(int afterMs) {
    SimulatedNode node = scenario.addNode(8);
    Scenario.Master master = scenario.run(scenario.submission());
    List<Grant> workers = master.start(4);
    scenario.pass(Duration.ofSeconds(10));
    UsageAmounts reported = total();
    for (int i = 0; i < workers.size(); i++) {
      for (Grant running : workers.subList(i, workers.size())) {
        sample(node, running, used(100L * (i + 1)));
      }
      node.exitHavingUsed(idOf(workers.get(i)), used(1000).build());
      scenario.pass(Duration.ofMillis(20));
      master.acknowledge();
      scenario.pass(Duration.ofMillis(afterMs));
      long reportedMbSeconds = scenario.report(master.application).getMemoryMbSeconds();

      scenario.cluster.crashAndRestart();

      assertThat(scenario.report(master.application).getMemoryMbSeconds())
          .isGreaterThanOrEqualTo(reportedMbSeconds);
      UsageAmounts next = total();
      assertThat(next.getUsedCpuMs()).isGreaterThanOrEqualTo(reported.getUsedCpuMs());
      assertThat(next.getAllocatedMemoryMbMs())
          .isGreaterThanOrEqualTo(reported.getAllocatedMemoryMbMs());
      reported = next;
      master.register(List.of());
      scenario.settle();
    }
    finish(master);

    assertThat(total().getUsedCpuMs()).isEqualTo(4000);
    assertThat(total().getUsedMemoryMbMs()).isEqualTo(8000);
    assertThat(total().getApplications()).isEqualTo(1);
    assertThat(scenario.report(master.application).getUsage().getCpuMs()).isEqualTo(4000);
    assertThat(scenario.report(master.application).getMemoryMbSeconds())
        .isEqualTo(total().getAllocatedMemoryMbMs() / 1000);
  }

  @Test
  void aContainerThatEndsUnheardIsChargedUntilItsEndEvenAfterItsApplications() {
    SimulatedNode node = scenario.addNode(8);
    Scenario.Master master = scenario.run(scenario.submission().setUnmanaged(true));
    Grant worker = master.start(1).get(0);
    scenario.pass(Duration.ofSeconds(5));
    node.fallSilent();
    scenario.restart();
    scenario.pass(Duration.ofSeconds(10));
    node.exitHavingUsed(idOf(worker), used(7).build());
    scenario.await(scenario.kill(OWNER, master.application));
    scenario.pass(Duration.ofSeconds(10));

    node.comeBack();
    scenario.pass(Duration.ofSeconds(2));

    assertThat(total().getAllocatedVcoreMs()).isCloseTo(15_000, within(600L));
    assertThat(total().getUsedCpuMs()).isEqualTo(7);
  }

  @Test
  void aLostNodesContainerCountsUpToItsLastSampleAndNotAgainWhenTheNodeReturns() {
    scenario.addNode(1);
    SimulatedNode node = scenario.addNode(8);
    scenario.cluster.nodes().get(0).setHealthProblem("It is kept out of the way.");
    Scenario.Master master = scenario.run(scenario.submission().setUnmanaged(true));
    Grant worker = master.start(1).get(0);
    sample(node, worker, used(50));
    scenario.settle();
    node.fallSilent();
    scenario.pass(NODE_EXPIRY.multipliedBy(3));
    UsageAmounts whenLost = total();

    node.exitHavingUsed(idOf(worker), used(60).build());
    node.comeBack();
    scenario.pass(Duration.ofSeconds(5));

    assertThat(whenLost.getUsedCpuMs()).isEqualTo(50);
    assertThat(total()).isEqualTo(whenLost);
  }

  @Test
  void aResizedContainerIsChargedForEachSizeAndItsGpusAcrossARestart() {
    Resources first = Resources.of(1024, 1).with(Resources.GPU, 2);
    SimulatedNode node = scenario.cluster.addNode(first.times(8));
    Scenario.Master master = scenario.run(scenario.submission().setUnmanaged(true));
    master.send(master.request().addAsks(Scenario.ask(1).setResources(first.toProto())));
    Grant worker = master.grants().get(0);
    node.launch(worker);
    scenario.pass(Duration.ofSeconds(100));
    master.send(
        master
            .request()
            .addResizes(
                Resize.newBuilder()
                    .setContainer(worker.getContainer())
                    .setResources(Resources.of(3072, 1).toProto())));
    sample(node, worker, used(40).setGpuMs(4));
    scenario.pass(Duration.ofSeconds(50));
    scenario.restart();
    scenario.pass(Duration.ofSeconds(50));
    node.exitHavingUsed(idOf(worker), used(90).setGpuMs(9).build());
    scenario.pass(Duration.ofSeconds(2));

    assertThat(total().getAllocatedMemoryMbMs() / 1024).isCloseTo(400_000, within(2000L));
    assertThat(total().getAllocatedGpuMs()).isCloseTo(400_000, within(2000L));
    assertThat(total().getUsedCpuMs()).isEqualTo(90);
    assertThat(total().getUsedGpuMs()).isEqualTo(9);
  }

  @Test
  void usageOutlivesTheApplicationsRecordsAndRunsOfOneNameShareARow() {
    scenario.addNode(8);
    for (String name : List.of("Load 2027-01-30", "Load 2027-01-31", "report")) {
      Scenario.Master master = scenario.run(scenario.submission().setName(name));
      scenario.pass(Duration.ofSeconds(name.equals("report") ? 30 : 10));
      finish(master);
    }

    scenario.restart();
    scenario.restart();

    assertThat(
            scenario
                .applications()
                .list(OWNER, ListApplicationsRequest.getDefaultInstance())
                .getApplicationsList())
        .hasSize(1);
    assertThat(summaries(OWNER)).hasSize(3);
    assertThat(usage(OWNER, GetUsageRequest.newBuilder().setBy(Grouping.NAME)).getRowsList())
        .extracting(UsageRow::getName, row -> row.getAmounts().getApplications())
        .containsExactly(tuple("report", 1L), tuple("load #", 2L));
  }

  @Test
  void aRunningApplicationCountsTowardsEachDayAndQueueThatItIsIn() {
    scenario.addNode(8);
    Scenario.Master master = scenario.run(scenario.submission().setUnmanaged(true));
    master.start(1);
    long startedAtMs = scenario.cluster.time().wallMs();
    long midnightMs = LongMath.divide(startedAtMs, 24 * HOUR_MS, RoundingMode.UP) * 24 * HOUR_MS;
    keepAliveUntil(master, midnightMs);
    MoveApplicationRequest move =
        MoveApplicationRequest.newBuilder()
            .setId(master.application.toProto())
            .setQueue("etl")
            .build();
    scenario.await(scenario.applications().move(OWNER, move));
    keepAliveUntil(master, midnightMs + HOUR_MS / 2);

    UsageReport both = usage(OWNER, GetUsageRequest.newBuilder().setBy(Grouping.QUEUE));
    UsageReport today = usage(OWNER, GetUsageRequest.newBuilder().setSinceMs(midnightMs + 1));

    long lagMs = Duration.ofSeconds(70).toMillis();
    assertThat(both.getDays(0).getAmounts().getAllocatedVcoreMs())
        .isCloseTo(midnightMs - startedAtMs, within(lagMs));
    assertThat(today.getSinceMs()).isEqualTo(midnightMs);
    assertThat(today.getTotal().getAllocatedVcoreMs()).isCloseTo(HOUR_MS / 2, within(lagMs));
    assertThat(both.getRowsList())
        .extracting(UsageRow::getQueue)
        .containsExactly("root.default", "root.team.etl");
    assertThat(both.getRows(1).getAmounts().getAllocatedVcoreMs())
        .isCloseTo(HOUR_MS / 2, within(lagMs));
  }

  @Test
  void usersSeeTheirOwnAndQueuesAdministratorsTheirQueues() {
    scenario.addNode(8);
    scenario.submit(scenario.submission().setViewAcl("*"));
    scenario.submit(STRANGER, scenario.submission(STRANGER).setQueue("etl"));
    scenario.pass(Duration.ofSeconds(2));

    Map<User, List<String>> expected =
        Map.of(
            OWNER,
            List.of("ada"),
            STRANGER,
            List.of("eve"),
            User.named("lead"),
            List.of("eve"),
            User.named("newcomer"),
            List.of(),
            ADMINISTRATOR,
            List.of("ada", "eve"));
    expected.forEach(
        (viewer, owners) -> {
          UsageReport report = usage(viewer, GetUsageRequest.newBuilder());
          assertThat(report.getRowsList())
              .map(UsageRow::getUser)
              .containsExactlyInAnyOrderElementsOf(owners);
          assertThat(report.getTotal().getApplications()).isEqualTo(owners.size());
          assertThat(report.getWholeCluster()).isEqualTo(viewer.administrator());
          assertThat(summaries(viewer)).map(ApplicationSummary::getUser).isEqualTo(owners);
        });
    assertThat(usage(OWNER, GetUsageRequest.newBuilder().setUser("eve")).getRowsList()).isEmpty();
    assertThat(usage(ADMINISTRATOR, GetUsageRequest.newBuilder().setQueue("team")).getRowsList())
        .map(UsageRow::getUser)
        .containsExactly("eve");
  }

  @Test
  void noAnswerIsAheadOfTheStore() {
    scenario.addNode(8);
    Scenario.Master master = scenario.run(scenario.submission());
    scenario.pass(Duration.ofSeconds(5));
    scenario.cluster.store().stall();
    scenario.pass(Duration.ofSeconds(5));

    CompletableFuture<UsageReport> answer =
        scenario.cluster.core().usage(OWNER, GetUsageRequest.getDefaultInstance(), Runnable::run);

    scenario.settle();
    assertThat(answer).isNotDone();
    assertThat(scenario.report(master.application).getVcoreSeconds()).isBetween(3L, 5L);
    scenario.cluster.store().resume();
    assertThat(scenario.await(answer).getTotal().getAllocatedVcoreMs()).isGreaterThan(5000);
  }

  private void keepAliveUntil(Scenario.Master master, long wallMs) {
    for (long leftMs; (leftMs = wallMs - scenario.cluster.time().wallMs()) > 0; ) {
      scenario.pass(Duration.ofMillis(Math.min(leftMs, 300_000)));
      master.acknowledge();
    }
  }

  private void finish(Scenario.Master master) {
    scenario.await(master.finish(""));
    scenario.masterExits(master.application, ExitReason.EXITED);
    scenario.pass(Duration.ofSeconds(2));
  }

  private static void sample(SimulatedNode node, Grant container, Usage.Builder usage) {
    node.report(
        NodeHeartbeat.newBuilder()
            .addUsage(
                ContainerUsage.newBuilder()
                    .setContainer(container.getContainer())
                    .setUsage(usage)));
  }

  private static Usage.Builder used(long cpuMs) {
    return Usage.newBuilder().setCpuMs(cpuMs).setMemoryMbMs(2 * cpuMs);
  }

  private UsageAmounts total() {
    return usage(ADMINISTRATOR, GetUsageRequest.newBuilder()).getTotal();
  }

  private UsageReport usage(User viewer, GetUsageRequest.Builder request) {
    return scenario.await(scenario.cluster.core().usage(viewer, request.build(), Runnable::run));
  }

  private List<ApplicationSummary> summaries(User viewer) {
    ListSummariesRequest all = ListSummariesRequest.getDefaultInstance();
    return scenario
        .await(scenario.cluster.core().summaries(viewer, all, Runnable::run))
        .getSummariesList();
  }
}
