package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.protobuf.ByteString;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.common.security.RootSecrets;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.FinalStatus;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.KeyState;
import io.weft.proto.LaunchSpec;
import io.weft.proto.ListQueuesRequest;
import io.weft.proto.LocalResource;
import io.weft.proto.Preemptions;
import io.weft.proto.QueueEdit;
import io.weft.proto.QueueStatus;
import io.weft.proto.Revocation;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredAttempt;
import io.weft.proto.StoredConsumption;
import io.weft.proto.StoredDrain;
import io.weft.proto.StoredNodeSettings;
import io.weft.proto.StoredOutcome;
import io.weft.proto.StoredQueueEdits;
import io.weft.proto.StoredRecord;
import io.weft.proto.Submission;
import io.weft.proto.Usage;
import io.weft.rm.store.StoreReplica;
import io.weft.rm.store.StoreTakeover;
import io.weft.rm.store.StoredState;
import io.weft.rm.store.ZooKeeperConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first release's store, with each kind of record: an embedded ZooKeeper's, and its export. */
class StoreFormat1Test {
  private static final long THEN_MS = 1_700_000_000_000L;
  private static final ApplicationId FINISHED = new ApplicationId(THEN_MS, 1);
  private static final ApplicationId UNFINISHED = new ApplicationId(THEN_MS, 2);
  private static final NodeId NODE = new NodeId("n1.example", 8041);

  @TempDir Path folder;
  private WeftHome home;

  @BeforeEach
  void copy() throws IOException {
    home = new WeftHome(StoredFormats.copy("store-1", folder.resolve(TestResourceManager.HOME)));
  }

  @Test
  void itsRecordsAreAllThere() {
    StoredState state = takeOver();

    assertThat(state.records()).containsExactlyInAnyOrderElementsOf(records());
    assertThat(state.epoch()).isEqualTo(2);
  }

  @Test
  void itPassesWholeToANewRootSecret() {
    RootSecrets both = home.credentials().rootSecrets().withNew();
    home.credentials().replaceRootSecrets(both);
    takeOver();
    home.credentials().replaceRootSecrets(both.withoutOld());

    assertThat(takeOver().records()).containsExactlyInAnyOrderElementsOf(records());
  }

  @Test
  void itsExportRestoresThemAll() throws IOException {
    MoreFiles.deleteRecursively(home.state(HaMembership.STATE_FOLDER));

    new StoreAdministration(Settings.NONE, home).restore(home.root().resolve("export"));

    assertThat(takeOver().records())
        .map(StoreFormat1Test::withoutMarkOfRestore)
        .containsExactlyInAnyOrderElementsOf(records());
  }

  @Test
  void aResourceManagerCarriesOnFromIt() {
    try (TestResourceManager daemon = new TestResourceManager(folder)) {
      daemon.start();
      var client = daemon.client("ada");

      ApplicationReport finished = client.getApplication(FINISHED.toProto());
      assertThat(finished.getFinalStatus()).isEqualTo(FinalStatus.FINAL_SUCCEEDED);
      assertThat(finished.getMemoryMbSeconds()).isEqualTo(2048);
      ApplicationReport unfinished = client.getApplication(UNFINISHED.toProto());
      assertThat(unfinished.getState()).isEqualTo(ApplicationState.ACCEPTED);
      assertThat(unfinished.getAttempt().getNumber()).isEqualTo(2);
      assertThat(client.listQueues(ListQueuesRequest.getDefaultInstance()).getQueuesList())
          .extracting(QueueStatus::getPath)
          .contains("root.etl");
    }
  }

  private static StoredRecord withoutMarkOfRestore(StoredRecord record) {
    if (record.hasKeys()) {
      return record.toBuilder().setKeys(record.getKeys().toBuilder().clearRestoredAtMs()).build();
    }
    if (record.hasSpareKeys()) {
      return record.toBuilder()
          .setSpareKeys(record.getSpareKeys().toBuilder().clearRestoredAtMs())
          .build();
    }
    return record.hasApplication()
        ? record.toBuilder()
            .setApplication(record.getApplication().toBuilder().clearRestored())
            .build()
        : record;
  }

  private StoredState takeOver() {
    RootSecrets key = home.credentials().rootSecrets();
    Path state = home.state(HaMembership.STATE_FOLDER);
    try (ZooKeeperConnection ensemble =
        ZooKeeperConnection.connect(Settings.NONE, home.credentials(), key, state, unused -> {})) {
      ensemble.prepareStore();
      StoreTakeover takeover = new StoreTakeover(ensemble.znodes(), key, Clock.SYSTEM);
      StoreReplica replica = StoreReplica.of(ensemble.znodes(), key);
      return ensemble
          .attempt("take over", () -> takeover.run(Optional.empty(), 0, replica))
          .state();
    }
  }

  static List<StoredRecord> records() {
    StoredApplication.Builder issued =
        StoredApplication.newBuilder()
            .setSubmission(Submission.newBuilder().setId(new ApplicationId(THEN_MS, 3).toProto()))
            .setUser("ada")
            .setIssuedAtMs(THEN_MS + 1);
    QueueEdit.Builder edit =
        QueueEdit.newBuilder()
            .setKind(QueueEdit.Kind.ADD)
            .setPath("root.etl")
            .putProperties("capacity", "0");
    StoredNodeSettings.Builder node =
        StoredNodeSettings.newBuilder()
            .setName("n2.example")
            .setLabel("gpu")
            .setCapacity(Resources.of(8192, 4).with("yarn.io/gpu", 2).toProto())
            .setDrained(true);
    return List.of(
        StoredRecord.newBuilder().setApplication(finished()).build(),
        StoredRecord.newBuilder().setApplication(unfinished()).build(),
        StoredRecord.newBuilder().setApplication(issued).build(),
        StoredRecord.newBuilder()
            .setQueueEdits(StoredQueueEdits.newBuilder().addEdits(edit))
            .build(),
        StoredRecord.newBuilder().setNodeSettings(node).build(),
        StoredRecord.newBuilder().setDrain(StoredDrain.newBuilder().setUntilMs(THEN_MS)).build(),
        StoredRecord.newBuilder().setKeys(keys()).build(),
        StoredRecord.newBuilder().setSpareKeys(keys()).build());
  }

  private static StoredApplication.Builder finished() {
    return application(submission(FINISHED))
        .addAttempts(attempt(FINISHED, 1))
        .setOutcome(
            StoredOutcome.newBuilder()
                .setState(ApplicationState.FINISHED)
                .setFinalStatus(FinalStatus.FINAL_SUCCEEDED)
                .setDiagnostics("All done.")
                .setTrackingUrl("https://history.example/1")
                .setProgress(1)
                .setFinishedAtMs(THEN_MS + 9000)
                .addNodes(NODE.toProto()))
        .setConsumption(
            StoredConsumption.newBuilder()
                .setMemoryMbMs(2_048_000)
                .setVcoreMs(2000)
                .setUsage(Usage.newBuilder().setCpuMs(1500).setPeakMemoryBytes(4096))
                .setPreemptions(Preemptions.newBuilder().setWorkers(3)));
  }

  private static StoredApplication.Builder unfinished() {
    LocalResource.Builder jar =
        LocalResource.newBuilder()
            .setUri("hdfs://namenode.example/job.jar")
            .setLinkName("job.jar")
            .setType(LocalResource.Type.ARCHIVE)
            .setVisibility(LocalResource.Visibility.PRIVATE)
            .setSizeBytes(100)
            .setModifiedAtMs(THEN_MS);
    LaunchSpec.Builder master =
        LaunchSpec.newBuilder()
            .setShell("true")
            .putEnvironment("COLOR", "blue")
            .putSecrets("key", ByteString.copyFromUtf8("hush"))
            .addResources(jar);
    return application(submission(UNFINISHED).setMaster(master))
        .addAttempts(attempt(UNFINISHED, 1).setFailure("Lost.").setFailedAtMs(THEN_MS + 5000))
        .addAttempts(attempt(UNFINISHED, 2))
        .addFailedAtMs(THEN_MS + 5000)
        .setLossForgiven(true);
  }

  private static StoredApplication.Builder application(Submission.Builder submission) {
    return StoredApplication.newBuilder()
        .setSubmission(submission)
        .setUser("ada")
        .setSubmittedAtMs(THEN_MS + 1000)
        .setLaunchedAtMs(THEN_MS + 2000);
  }

  private static Submission.Builder submission(ApplicationId id) {
    return Submission.newBuilder()
        .setId(id.toProto())
        .setName("word count")
        .setType("MAPREDUCE")
        .addTags("nightly")
        .setQueue("root.default")
        .setPriority(1)
        .setMasterResources(Resources.of(1024, 1).toProto())
        .setMaxAttempts(2)
        .setKeepContainersAcrossAttempts(true)
        .setViewAcl("bob")
        .setModifyAcl("carol");
  }

  private static StoredAttempt.Builder attempt(ApplicationId id, int number) {
    return StoredAttempt.newBuilder()
        .setStartedAtMs(THEN_MS + 1500)
        .setMaster(
            GrantIdentifier.newBuilder()
                .setContainer(ContainerId.of(id.attempt(number), 1, 1).toProto())
                .setNode(NODE.toProto())
                .setResources(Resources.of(1024, 1).toProto())
                .setUser("ada")
                .setExpiresAtMs(THEN_MS + 600_000)
                .setMaster(true));
  }

  private static KeyState.Builder keys() {
    return KeyState.newBuilder()
        .setGeneration(3)
        .setOldestGeneration(2)
        .setRotatedAtMs(THEN_MS)
        .addRevocations(Revocation.newBuilder().setSubject("eve").setAtMs(THEN_MS + 1))
        .addRevocations(
            Revocation.newBuilder()
                .setNode(true)
                .setSubject("n3.example")
                .setSerial("0a1b2c3d")
                .setAtMs(THEN_MS + 2));
  }
}
