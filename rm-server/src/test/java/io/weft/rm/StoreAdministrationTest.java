package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.KeyServiceGrpc;
import io.weft.proto.KillApplicationRequest;
import io.weft.proto.NodeOrder;
import io.weft.proto.Revocation;
import io.weft.rm.store.StoreKeys;
import io.weft.rm.store.TestZooKeeper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store that is exported, lost and restored. */
class StoreAdministrationTest {
  static final int COPIES_OF_KEYS = 2;

  @TempDir Path folder;
  private TestResourceManager daemon;
  private StoreAdministration backups;
  private Path file;
  private ApplicationReport submitted;

  @BeforeEach
  void exportARunningCluster() {
    daemon = new TestResourceManager(folder);
    daemon.start();
    submitted = daemon.submit("ada-lovelace", "");
    backups = new StoreAdministration(daemon.settings(), daemon.home);
    file = folder.resolve("export");
    assertThat(backups.export(file).records()).isEqualTo(1 + COPIES_OF_KEYS);
  }

  @AfterEach
  void stop() {
    daemon.close();
  }

  @Test
  void aRestoreBringsBackTheApplicationsInAnEpochAboveAnyThatNodesHaveSeen() throws IOException {
    daemon.start();
    long seen = epoch();
    loseTheStore();

    assertThat(backups.restore(file).records()).isEqualTo(1 + COPIES_OF_KEYS);
    daemon.start();

    assertThat(daemon.client("ada-lovelace").getApplication(submitted.getId()).getSubmittedAtMs())
        .isEqualTo(submitted.getSubmittedAtMs());
    assertThat(epoch()).isGreaterThan(seen);
    assertThat(Files.readString(file, StandardCharsets.ISO_8859_1)).doesNotContain("lovelace");
  }

  @Test
  void aLostStoreIsNotReplacedByAnEmptyOneUntilTheOperatorSaysSo() throws Exception {
    daemon.close();
    String cluster = daemon.home.credentials().rootKey().fingerprint();
    Path receipt = daemon.home.root().resolve("store-" + cluster);
    try (TestZooKeeper real = new TestZooKeeper(folder.resolve("real"));
        TestZooKeeper empty = new TestZooKeeper(folder.resolve("empty"))) {
      assertThatThrownBy(() -> startAndStopOn(real))
          .hasMessageContainingAll("is the embedded one", "weft store export");
      loseTheStore();
      startAndStopOn(real);
      startAndStopOn(real);

      assertThatThrownBy(() -> startAndStopOn(empty))
          .hasMessageContainingAll("weft store restore", "delete " + receipt);
      Files.delete(receipt);
      startAndStopOn(empty);
    }
  }

  @Test
  void aStoreMovesToAnEnsembleWithItsQueuedWorkAndTheOldOneIsNotUsedAgain() throws Exception {
    daemon.close();
    try (TestZooKeeper real = new TestZooKeeper(folder.resolve("real"))) {
      new StoreAdministration(real.settings(), daemon.home).restore(file);

      assertThat(stateOn(real)).isEqualTo(ApplicationState.ACCEPTED);
      assertThatThrownBy(daemon::start).hasMessageContaining("is in a ZooKeeper ensemble");
    }
  }

  @Test
  void aMoveFromAnOutdatedExportDoesNotRunWhatHasEndedSince() throws Exception {
    daemon
        .client("ada-lovelace")
        .killApplication(KillApplicationRequest.newBuilder().setId(submitted.getId()).build());
    daemon.close();
    try (TestZooKeeper real = new TestZooKeeper(folder.resolve("real"))) {
      new StoreAdministration(real.settings(), daemon.home).restore(file);

      assertThat(stateOn(real)).isEqualTo(ApplicationState.FAILED);
    }
  }

  @Test
  void aRestoreKeepsLaterRevocationsOnWhicheverHostItIsRun() throws IOException {
    KeyServiceGrpc.newBlockingStub(daemon.as(daemon.home.credentials().ownToken()))
        .revoke(Revocation.newBuilder().setSubject("ada").build());
    loseTheStore();
    String cluster = daemon.home.credentials().rootKey().fingerprint();
    Path copy = daemon.home.root().resolve("keys-" + cluster);
    Path aside = folder.resolve("aside");

    Files.move(copy, aside);
    assertThat(backups.knowsRevocations()).isFalse();
    backups.restore(file);
    Files.move(aside, copy);
    daemon.start();
    assertThatThrownBy(this::epoch).hasMessageContaining("revoked");

    loseTheStore();
    backups.restore(file);
    Files.delete(copy);
    daemon.start();
    assertThatThrownBy(this::epoch).hasMessageContaining("revoked");
  }

  @Test
  void aNewHostLearnsFromTheClustersFolderOfTheStoreAndOfLaterRevocations() throws IOException {
    daemon.close();
    daemon =
        new TestResourceManager(
            folder,
            Map.of(
                ClusterKeys.RESOURCE_MANAGER_ADDRESS.name(),
                "127.0.0.1:0",
                ClusterKeys.CLUSTER_DIR.name(),
                folder.resolve("shared").toString()));
    daemon.start();
    KeyServiceGrpc.newBlockingStub(daemon.as(daemon.home.credentials().ownToken()))
        .revoke(Revocation.newBuilder().setSubject("ada").build());
    SharedKeyFile shared = SharedKeyFile.of(daemon.settings(), daemon.home).orElseThrow();
    HaGroup.eventually(
        () -> shared.read().filter(keys -> keys.getRevocationsCount() > 0).isPresent());
    loseTheStore();
    Path ownCopy =
        daemon.home.root().resolve("keys-" + daemon.home.credentials().rootKey().fingerprint());
    Files.delete(ownCopy);

    assertThatThrownBy(daemon::start)
        .hasMessageContainingAll("weft store restore", "delete " + shared.existing().get(0));

    Files.deleteIfExists(ownCopy);
    backups.restore(file);
    daemon.start();
    assertThatThrownBy(this::epoch).hasMessageContaining("revoked");
  }

  @Test
  void nobodyLeadsWithoutTheKeysUntilTheOperatorRestoresTheStore() throws Exception {
    daemon.close();
    try (TestZooKeeper damaged = new TestZooKeeper(folder.resolve("damaged"));
        TestZooKeeper empty = new TestZooKeeper(folder.resolve("empty"))) {
      StoreAdministration ofDamaged = new StoreAdministration(damaged.settings(), daemon.home);
      ofDamaged.restore(file);
      damaged.truncate(daemon.home, "keys");
      damaged.truncate(daemon.home, "keys-spare");

      assertThatThrownBy(() -> startAndStopOn(damaged))
          .hasMessageContainingAll("revoked tokens would work again", "weft store restore");
      assertThat(ofDamaged.export(file).corrupt()).hasSize(COPIES_OF_KEYS);

      new StoreAdministration(empty.settings(), daemon.home).restore(file);
      startAndStopOn(empty);
    }
  }

  @Test
  void aResourceManagerThatRanOnTheEmptyStoreDoesNotPreventARestore() throws IOException {
    loseTheStore();
    daemon.start();
    daemon.close();

    assertThat(backups.restore(file).records()).isEqualTo(1 + COPIES_OF_KEYS);
  }

  @Test
  void aNodeThatHasSeenAHigherEpochIsTakenBackAfterAWipe() throws Exception {
    assertThat(daemon.attachHavingObeyed(7).failure()).isNotNull();
    HaGroup.eventually(() -> daemon.standing().getEpoch() > 7);

    assertThat(daemon.attachHavingObeyed(7).next(NodeOrder::hasWelcome).getEpoch())
        .isGreaterThan(7);
  }

  @Test
  void aRestoreReplacesNoRecordAndAnExportNoOtherFile() throws IOException {
    daemon.close();
    Path notes = Files.writeString(folder.resolve("notes"), "mine");

    assertThatThrownBy(() -> backups.restore(file)).hasMessageContaining("has records already");
    assertThatThrownBy(() -> backups.export(notes)).hasMessageContaining("not an earlier export");
    assertThatThrownBy(() -> backups.restore(notes)).hasMessageContaining("was not made by");
    assertThat(notes).hasContent("mine");
    assertThat(backups.export(file).records()).isEqualTo(1 + COPIES_OF_KEYS);
  }

  @Test
  void aDamagedFileOrAnotherClustersRestoresNothing() throws Exception {
    byte[] whole = Files.readAllBytes(file);
    byte[] flipped = whole.clone();
    flipped[whole.length - 1] ^= 1;
    WeftHome stranger = new WeftHome(folder.resolve("another home"));
    stranger.credentials().initialize("root");

    try (TestZooKeeper empty = new TestZooKeeper(folder.resolve("empty"))) {
      Settings settings = empty.settings();
      StoreAdministration elsewhere = new StoreAdministration(settings, daemon.home);
      assertThatThrownBy(() -> new StoreAdministration(settings, stranger).restore(file))
          .hasMessageContaining("is not of this cluster");
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, whole.length - 9))) {
        Path copy = Files.write(folder.resolve("damaged"), damaged);
        assertThatThrownBy(() -> elsewhere.restore(copy)).hasMessageContaining("damaged");
      }
      assertThatThrownBy(() -> elsewhere.export(folder.resolve("none")))
          .hasMessageContaining("There is no store");
    }
  }

  private void startAndStopOn(TestZooKeeper zooKeeper) {
    Map<String, String> address = Map.of(StoreKeys.ADDRESS.name(), zooKeeper.endpoint().toString());
    ResourceManager.start(daemon.settings().with(address), daemon.home, List.of()).close();
  }

  /** Once the application has been recovered. */
  private ApplicationState stateOn(TestZooKeeper zooKeeper) {
    Map<String, String> overrides =
        Map.of(
            StoreKeys.ADDRESS.name(),
            zooKeeper.endpoint().toString(),
            ClusterKeys.RESOURCE_MANAGER_ADDRESS.name(),
            "127.0.0.1:0");
    try (TestResourceManager moved = new TestResourceManager(folder, overrides)) {
      moved.start();
      Supplier<ApplicationState> state =
          () -> moved.client("ada-lovelace").getApplication(submitted.getId()).getState();
      HaGroup.eventually(() -> state.get() != ApplicationState.SUBMITTED);
      return state.get();
    }
  }

  private long epoch() {
    return daemon.client("ada").getCluster(GetClusterRequest.getDefaultInstance()).getEpoch();
  }

  private void loseTheStore() throws IOException {
    daemon.close();
    MoreFiles.deleteRecursively(
        daemon.home.state(HaMembership.STATE_FOLDER), RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
