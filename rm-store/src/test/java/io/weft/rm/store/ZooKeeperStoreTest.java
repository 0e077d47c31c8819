package io.weft.rm.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.TlsKeys;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.Endpoint;
import io.weft.common.loop.Clock;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.common.testing.OtherAccountsListener;
import io.weft.proto.StoreHeader;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredRecord;
import io.weft.proto.Submission;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperStoreTest {
  private static final ZnodeLayout SERVER_OWNER =
      new ZnodeLayout(RootSecrets.of(SigningKey.generate()));

  @TempDir static Path folder;
  private static EmbeddedZooKeeper server;

  private final ZnodeLayout layout = new ZnodeLayout(RootSecrets.of(SigningKey.generate()));
  private final CompletableFuture<Throwable> fault = new CompletableFuture<>();
  private final List<AutoCloseable> opened = new ArrayList<>();
  private ZooKeeperStore store;

  @BeforeAll
  static void startServer() throws Exception {
    server = EmbeddedZooKeeper.start(folder, SERVER_OWNER.sharedAcl(), unused -> {});
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @AfterEach
  void closeClients() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @Test
  void theNextOwnerFindsTheLastOfEachRecordUnderAHigherEpoch() {
    StoredState first = open(server.endpoint());
    String large = "x".repeat(900 << 10);
    IntStream.rangeClosed(1, 3).forEach(sequence -> store.put(record(sequence, large), () -> {}));
    store.remove(record(2, ""), () -> {});
    store.remove(record(9, ""), () -> {});
    put(record(1, "changed"));
    StoredState second = open(server.endpoint());

    assertThat(second.records()).containsExactlyInAnyOrder(record(1, "changed"), record(3, large));
    assertThat(second.epoch()).isEqualTo(first.epoch() + 1);
    assertThat(second.clusterTimestamp()).isGreaterThan(first.clusterTimestamp());
  }

  @Test
  void aReplacedOwnerWritesAndAcknowledgesNothing() {
    open(server.endpoint());
    ZooKeeperStore replaced = store;
    open(server.endpoint());
    CompletableFuture<Void> acknowledged = new CompletableFuture<>();
    replaced.put(record(1, "late"), () -> acknowledged.complete(null));

    assertThat(fault.join()).hasMessageContaining("has taken over");
    assertThat(acknowledged).isNotDone();
    assertThat(open(server.endpoint()).records()).isEmpty();
  }

  @Test
  void oneCorruptRecordOfAHundredIsSetAsideAndTheRestRecover() throws Exception {
    open(server.endpoint());
    IntStream.range(1, 100).forEach(sequence -> store.put(record(sequence, "fine"), () -> {}));
    put(record(100, "doomed"));
    CuratorFramework owner = client(layout);
    String name = RecordNames.of(record(100, ""));
    byte[] truncated = Arrays.copyOf(owner.getData().forPath(layout.record(name)), 30);
    owner.setData().forPath(layout.record(name), truncated);

    assertThat(open(server.endpoint()).records()).hasSize(99);
    assertThat(owner.getData().forPath(layout.corrupt() + "/" + name + "-2")).isEqualTo(truncated);
    assertThat(owner.checkExists().forPath(layout.record(name))).isNull();
  }

  @Test
  void aStandbyThatFollowsMissesNoChangeEvenWhileItsConnectionIsBroken() throws Exception {
    open(server.endpoint());
    IntStream.rangeClosed(1, 3).forEach(sequence -> put(record(sequence, "old")));
    LossyRelay relay = new LossyRelay(server.endpoint());
    ZooKeeperConnection standby = connect(relay.endpoint());
    opened.add(relay);
    StoreReplica replica = StoreReplica.following(standby.znodes(), layout.secrets(), () -> {});
    replica.catchUp();

    relay.goDown();
    put(record(1, "unseen"));
    relay.comeUp();
    await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(replica::catchUp);
    store.remove(record(2, ""), () -> {});
    put(record(4, "just now"));

    assertThat(takeOver(standby, replica).records())
        .containsExactlyInAnyOrder(record(1, "unseen"), record(3, "old"), record(4, "just now"));
  }

  @Test
  void aWinnerWhoseTicketHasGoneCannotFenceOffItsSuccessor() {
    open(server.endpoint());
    ZooKeeperConnection slow = connect(server.endpoint());
    Optional<String> lapsed = Optional.of(slow.electionPath() + "/gone");

    assertThatThrownBy(
            () ->
                new StoreTakeover(slow.znodes(), layout.secrets(), Clock.SYSTEM)
                    .run(lapsed, 0, StoreReplica.of(slow.znodes(), layout.secrets())))
        .isInstanceOf(KeeperException.NoNodeException.class);
    put(record(1, "still the owner"));
  }

  @Test
  void aBurstOfWritesIsBatchedAndSpreadOverBuckets() throws Exception {
    open(server.endpoint());
    CuratorFramework owner = client(layout);
    long before = owner.checkExists().forPath(layout.root()).getMzxid();
    IntStream.range(1, 6400).forEach(sequence -> store.put(record(sequence, "x"), () -> {}));
    put(record(6400, "x"));

    String last = layout.record(RecordNames.of(record(6400, "")));
    assertThat(owner.checkExists().forPath(last).getMzxid() - before).isLessThan(3200);
    for (String bucket : owner.getChildren().forPath(layout.records())) {
      assertThat(owner.getChildren().forPath(layout.records() + "/" + bucket)).hasSizeLessThan(200);
    }
  }

  @Test
  void aNewerFormatIsRefusedUntouched() throws Exception {
    open(server.endpoint());
    CuratorFramework owner = client(layout);
    byte[] newer = StoreHeader.newBuilder().setFormat(HeaderZnode.FORMAT + 1).build().toByteArray();
    owner.setData().forPath(layout.root(), newer);

    assertThatThrownBy(() -> open(server.endpoint()))
        .hasMessageContainingAll("format 2", "newer weft");
    assertThat(owner.getData().forPath(layout.root())).isEqualTo(newer);
  }

  @Test
  void recordsAreEncryptedAndClosedToOthers() throws Exception {
    open(server.endpoint());
    put(record(1, "top secret"));
    String path = layout.record(RecordNames.of(record(1, "")));
    CuratorFramework stranger = client(new ZnodeLayout(RootSecrets.of(SigningKey.generate())));

    assertThat(new String(client(layout).getData().forPath(path), ISO_8859_1))
        .doesNotContain("secret");
    assertThatThrownBy(() -> stranger.getData().forPath(path))
        .isInstanceOf(KeeperException.NoAuthException.class);
    for (String locked : List.of("/", "/zookeeper", "/zookeeper/quota", layout.root())) {
      assertThatThrownBy(
              () -> stranger.setACL().withACL(ZooDefs.Ids.OPEN_ACL_UNSAFE).forPath(locked))
          .isInstanceOf(KeeperException.NoAuthException.class);
    }
  }

  @Test
  void aWriteWhoseAnswerIsLostIsNeitherFailedNorDoubled() throws Exception {
    LossyRelay relay = new LossyRelay(server.endpoint());
    open(relay.endpoint());
    opened.add(relay);
    relay.cutInsteadOfNextAnswer();
    put(record(1, "once"));

    assertThat(relay.cuts()).isEqualTo(1);
    assertThat(open(server.endpoint()).records()).containsExactly(record(1, "once"));
  }

  @Test
  void anUnreachableZooKeeperIsNamed() throws IOException {
    try (ServerSocket mute = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      String address = Endpoint.LOOPBACK + ":" + mute.getLocalPort();
      Settings settings =
          Settings.of(
              Map.of(
                  StoreKeys.HADOOP_ADDRESS.name(),
                  address,
                  StoreKeys.SESSION_TIMEOUT.name(),
                  "100"));

      try (ZooKeeperConnection lonely = connect(settings)) {
        assertThatThrownBy(lonely::prepareStore).hasMessageContainingAll(address, "did not answer");
      }
    }
  }

  @Test
  void anotherAccountsListenerIsSentNoLoginUnlessItIsTrusted() throws IOException {
    try (OtherAccountsListener other = new OtherAccountsListener()) {
      Settings wary =
          Settings.of(
              Map.of(
                  StoreKeys.ADDRESS.name(),
                  Endpoint.LOOPBACK + ":" + other.port(),
                  StoreKeys.SESSION_TIMEOUT.name(),
                  "500"));
      try (ZooKeeperConnection refused = connect(wary)) {
        assertThat(refused.whySilent()).contains("uid " + other.userId());
      }
      // The listener's first caller is this one, which sends nothing.
      new Socket(InetAddress.getLoopbackAddress(), other.port()).close();
      assertThat(other.nextCallerSendsAnything()).isFalse();

      try (ZooKeeperConnection trusting =
          connect(wary.with(Map.of(TlsKeys.TRUSTED_ACCOUNTS.name(), other.account())))) {
        assertThat(other.nextCallerSendsAnything()).isTrue();
        assertThat(trusting.whySilent()).doesNotContain("uid ");
      }
    }
  }

  private ZooKeeperConnection connect(Settings settings) {
    return ZooKeeperConnection.connect(
        settings, new Credentials(folder), layout.secrets(), folder, fault::complete);
  }

  private StoredState open(Endpoint address) {
    ZooKeeperConnection ensemble = connect(address);
    ensemble.prepareStore();
    return takeOver(ensemble, StoreReplica.of(ensemble.znodes(), layout.secrets()));
  }

  private ZooKeeperConnection connect(Endpoint address) {
    Settings settings = Settings.of(Map.of(StoreKeys.ADDRESS.name(), address.toString()));
    ZooKeeperConnection ensemble = connect(settings);
    opened.add(ensemble);
    return ensemble;
  }

  private StoredState takeOver(ZooKeeperConnection ensemble, StoreReplica replica) {
    StoreTakeover takeover = new StoreTakeover(ensemble.znodes(), layout.secrets(), Clock.SYSTEM);
    StoreTakeover.Result taken =
        ensemble.attempt("take over", () -> takeover.run(Optional.empty(), 0, replica));
    store = ZooKeeperStore.start(taken.writer(), Runnable::run, fault::complete);
    opened.add(0, store);
    return taken.state();
  }

  private void put(StoredRecord record) {
    CompletableFuture<Throwable> durable = new CompletableFuture<>();
    store.put(record, () -> durable.complete(null));
    assertThat(durable.applyToEither(fault, failure -> failure).join()).isNull();
  }

  private CuratorFramework client(ZnodeLayout as) {
    CuratorFramework client =
        CuratorFrameworkFactory.builder()
            .connectString(server.endpoint().toString())
            .authorization(as.logins())
            .retryPolicy(new RetryOneTime(1))
            .build();
    client.start();
    opened.add(client);
    return client;
  }

  private static StoredRecord record(int sequence, String name) {
    Submission.Builder submission =
        Submission.newBuilder().setId(new ApplicationId(1, sequence).toProto()).setName(name);
    return StoredRecord.newBuilder()
        .setApplication(StoredApplication.newBuilder().setSubmission(submission))
        .build();
  }
}
