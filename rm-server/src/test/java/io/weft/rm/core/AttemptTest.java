package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.assertRefused;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;
import io.weft.common.security.Token;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationState;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.MemorySettings;
import io.weft.proto.RefusedAsk;
import io.weft.proto.SizedKind;
import io.weft.proto.StoredRecord;
import io.weft.proto.Submission;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AttemptTest {
  private static final Duration EXPIRY = Duration.ofSeconds(30);
  private static final Duration GRACE = Duration.ofSeconds(5);

  private final Scenario scenario =
      new Scenario(
          Map.of(
              ResourceManagerKeys.MASTER_EXPIRY.name(), "" + EXPIRY.toMillis(),
              ResourceManagerKeys.MASTER_GRACE.name(), "" + GRACE.toMillis()));
  private final SimulatedNode node = scenario.addNode(8);

  @Test
  void aFailingMasterIsRetriedUpToTheClustersLimit() {
    ApplicationId id = scenario.submit(scenario.submission().setMaxAttempts(99));
    scenario.masterExits(id, ExitReason.EXITED);
    scenario.restart();
    scenario.masterExits(id, ExitReason.EXITED);

    assertThat(node.masters())
        .extracting(MasterBootstrap::getLastAttempt)
        .containsExactly(false, true);
    assertThat(scenario.report(id).getState()).isEqualTo(ApplicationState.FAILED);
    assertThat(scenario.report(id).getDiagnostics()).contains("Attempt 2", "limit is 2", "code 1");
  }

  @Test
  void theClustersOwnFaultsCostNoAttempt() {
    ApplicationId id = scenario.submit(scenario.submission().setMaxAttempts(1));
    scenario.masterExits(id, ExitReason.PREEMPTED);
    scenario.masterExits(id, ExitReason.DISKS_FAILED);
    node.reboot();
    scenario.settle();

    assertThat(scenario.report(id).getAttempt().getNumber()).isEqualTo(4);
  }

  @Test
  void thePauseBetweenAttemptsDoublesAndOutlastsARestart() {
    Scenario paced = new Scenario(Map.of(ResourceManagerKeys.MASTER_BACKOFF_MS.name(), "2000"));
    SimulatedNode only = paced.addNode(8);
    ApplicationId id = paced.submit(paced.submission());

    paced.masterExits(id, ExitReason.DISKS_FAILED);
    paced.pass(Duration.ofSeconds(1));
    assertThat(only.masters()).hasSize(1);
    assertThat(paced.explain(id)).anyMatch(reason -> reason.contains("after a pause"));
    paced.pass(Duration.ofSeconds(1));
    assertThat(only.masters()).hasSize(2);

    paced.masterExits(id, ExitReason.DISKS_FAILED);
    paced.restart();
    paced.pass(Duration.ofSeconds(3));
    assertThat(only.masters()).hasSize(2);
    paced.pass(Duration.ofSeconds(1));
    assertThat(only.masters()).hasSize(3);

    paced.masterExits(id, ExitReason.DISKS_FAILED);
    paced.await(paced.kill(Scenario.OWNER, id));
    paced.pass(Duration.ofSeconds(10));
    assertThat(only.masters()).hasSize(3);
  }

  @Test
  void aLossIsForgivenOnce() {
    ApplicationId id = scenario.submit(scenario.submission().setMaxAttempts(1));
    for (int attempt = 1; attempt <= 2; attempt++) {
      Scenario.Master master = scenario.register(id);
      master.send(master.request().setForgiveLoss(true));
      scenario.masterExits(id, ExitReason.MEMORY_LIMIT);
    }

    assertThat(scenario.report(id).getDiagnostics()).contains("Attempt 2 failed", "memory limit");
  }

  @Test
  void aMasterThatRunsOutOfMemoryGrowsAtNoAttemptAcrossRestartsUpToTheLargestNode() {
    Scenario small = new Scenario(Map.of());
    small.addNode(3);
    MemorySettings.Builder memory =
        MemorySettings.newBuilder().setGrows(true).setSizeSetting("am.mb");
    ApplicationId id = small.submit(small.submission().setMaxAttempts(1).setMasterMemory(memory));
    Scenario.Master first = small.register(id);
    first.send(first.request().setForgiveLoss(true));

    List<Long> sizes = new ArrayList<>();
    while (small.report(id).getState() != ApplicationState.FAILED) {
      sizes.add(small.report(id).getAllocated().getMemoryMb());
      small.masterExits(id, ExitReason.MEMORY_LIMIT);
      small.restart();
      small.pass(Duration.ofMinutes(2));
    }

    assertThat(sizes).containsExactly(1024L, 1024L, 2048L, 3072L);
    assertThat(small.report(id).getMasterGrowth()).contains("container of 2 GiB", "am.mb=3072");
    assertThat(small.report(id).getDiagnostics()).contains("allow no larger container");
  }

  @Test
  void aMasterThatGrowsBeforeANewLeaderKnowsTheNodesIsCutToFitThem() {
    Scenario small = new Scenario(Map.of());
    small.addNode(3);
    ApplicationId id =
        small.submit(
            small
                .submission()
                .setMasterResources(Resources.of(2048, 1).toProto())
                .setMasterMemory(MemorySettings.newBuilder().setGrows(true)));
    small.restart();
    small.pass(Duration.ofSeconds(2));

    small.masterExits(id, ExitReason.MEMORY_LIMIT);
    for (int seconds = 0;
        seconds < 120 && small.report(id).getRunningContainers() == 0;
        seconds++) {
      small.pass(Duration.ofSeconds(1));
    }

    assertThat(small.report(id).getAllocated().getMemoryMb()).isEqualTo(3072);
    assertThat(small.report(id).getMasterGrowth()).contains("cannot have 4 GiB");
  }

  @Test
  void aStoredApplicationKeepsItsSizesAndItsMasterGrowsOn(@TempDir Path folder) throws IOException {
    Path file = StoredFormats.copy("grown-master-1", folder).resolve("application");
    StoredRecord stored = StoredRecord.parseFrom(Files.readAllBytes(file));
    Submission submission = stored.getApplication().getSubmission();
    ApplicationId id = ApplicationId.from(submission.getId());
    Scenario later = new Scenario(Map.of());
    later.addNode(8);
    later.cluster.store().put(stored);
    later.restart();
    later.pass(Duration.ofMinutes(2));

    assertThat(submission.getSizing().getKindsList())
        .extracting(SizedKind::getName, SizedKind::getAskedMb, SizedKind::getGivenMb)
        .containsExactly(tuple("tasks", 4096L, 4096L));
    assertThat(later.report(id).getAllocated().getMemoryMb()).isEqualTo(2048);
    assertThat(later.report(id).getMasterGrowth()).contains("am.mb=2048");

    later.masterExits(id, ExitReason.MEMORY_LIMIT);

    assertThat(later.report(id).getMasterGrowth()).contains("am.mb=4096");
  }

  @Test
  void aRefusalOffersWhatFitsBesideTheMaster() {
    Scenario small = new Scenario(Map.of());
    small.addNode(4);
    Scenario.Master master = small.run(small.submission());
    small.pass(Duration.ofMinutes(2));

    master.send(
        master.request().addAsks(Scenario.ask(1).setResources(Resources.of(4096, 1).toProto())));

    assertThat(master.all(AllocateResponse::getRefusedList))
        .extracting(RefusedAsk::getLargestMemoryMb)
        .containsExactly(3072L);
  }

  @Test
  void anUnmanagedMasterHasOneAttemptEvenIfItsLossIsForgiven() {
    Scenario.Master master = scenario.run(scenario.submission().setUnmanaged(true).clearMaster());
    master.send(master.request().setForgiveLoss(true));
    scenario.pass(EXPIRY.plusSeconds(1));

    assertThat(scenario.report(master.application).getState()).isEqualTo(ApplicationState.FAILED);
  }

  @Test
  void oldFailuresLapse() {
    ApplicationId id = scenario.submit(scenario.submission().setAttemptFailuresValidityMs(1000));
    scenario.masterExits(id, ExitReason.EXITED);
    scenario.pass(Duration.ofSeconds(1));
    scenario.masterExits(id, ExitReason.EXITED);

    assertThat(scenario.report(id).getAttempt().getNumber()).isEqualTo(3);
  }

  @Test
  void aSilentMasterIsReplacedAndThenShutOut() {
    Scenario.Master master = scenario.run(scenario.submission());
    Grant worker = master.start(1).get(0);
    scenario.pass(EXPIRY.minusSeconds(1));
    master.send(master.request());
    scenario.pass(EXPIRY.minusSeconds(1));
    assertThat(node.masters()).hasSize(1);

    scenario.pass(Duration.ofSeconds(2));
    assertThat(node.masters()).hasSize(2);
    assertThat(node.running()).hasSize(1).doesNotContain(idOf(worker));
    assertRefused(ErrorCode.ATTEMPT_NOT_FOUND, () -> scenario.await(master.finish("too late")));
  }

  @Test
  void containersCanOutliveTheirAttempt() {
    Scenario.Master first =
        scenario.run(scenario.submission().setKeepContainersAcrossAttempts(true));
    Grant worker = first.start(1).get(0);
    scenario.masterExits(first.application, ExitReason.EXITED);

    assertThat(scenario.register(first.application).register(List.of()).getContainersList())
        .extracting(Scenario::idOf)
        .containsExactly(idOf(worker));
  }

  @Test
  void aFinishedMasterHasItsGraceEvenAcrossARestart() {
    Scenario.Master master = scenario.run(scenario.submission());
    master.start(2);
    scenario.await(master.finish("done"));
    assertThat(scenario.report(master.application).getState()).isEqualTo(ApplicationState.FINISHED);
    scenario.restart();
    scenario.await(master.finish("sent again"));
    assertThat(node.running()).hasSize(1);
    assertThat(node.applications()).hasSize(1);

    scenario.pass(GRACE);
    assertThat(node.running()).isEmpty();
    assertThat(node.applications()).isEmpty();
    assertThat(scenario.report(master.application).getDiagnostics()).isEqualTo("done");
  }

  @Test
  void hugeDiagnosticsKeepTheirStartAndEnd() {
    Scenario.Master master = scenario.run(scenario.submission());
    scenario.await(master.finish("start" + "\u20ac".repeat(7 << 20) + "end"));

    assertThat(scenario.report(master.application).getDiagnostics())
        .startsWith("start")
        .endsWith("end")
        .hasSizeLessThanOrEqualTo(32 << 10);
  }

  @Test
  void anUnmanagedMasterTakesItsTokenFromTheReport() {
    ApplicationId id = scenario.submit(scenario.submission().setUnmanaged(true).clearMaster());
    Token token = new Token(scenario.applications().get(OWNER, id).getUnmanagedToken());

    assertThat(scenario.cluster.rootKey().verify(token, 0).getAttempt())
        .isEqualTo(id.attempt(1).toProto());
    assertThat(scenario.register(id).start(8)).hasSize(8);
    assertThat(node.masters()).isEmpty();
  }
}
