package io.weft.rm.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.weft.common.cluster.Credentials;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Clock;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.proto.StoreHeader;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredRecord;
import io.weft.proto.Submission;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZKUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The store passes from one root secret to the next. */
class ResealingTest {
  /** Too large for one transaction. */
  private static final List<StoredRecord> RECORDS =
      List.of(record(1, "x".repeat(600 << 10)), record(2, "y".repeat(600 << 10)), record(3, "z"));

  @TempDir Path folder;

  private final List<ZooKeeperConnection> connections = new ArrayList<>();
  private final RootSecrets old = RootSecrets.of(SigningKey.generate());
  private final RootSecrets both = old.withNew();
  private TestZooKeeper zooKeeper;
  private ZooKeeperConnection leaked;

  @BeforeEach
  void fillTheStore() throws Exception {
    zooKeeper = new TestZooKeeper(folder);
    leaked = connect(old);
    leaked.requireOwnerOf("ours");
    leaked.prepareStore();
    leaked.curator().create().forPath(leaked.electionPath());
    takeOver(leaked.znodes(), old).writer().createAnew(RECORDS);
  }

  @AfterEach
  void stop() {
    connections.forEach(ZooKeeperConnection::close);
    zooKeeper.close();
  }

  @Test
  void theOldSecretKeepsNoRightToAnyZnodeAndOpensNoRecord() throws Exception {
    takeOver(connect(both).znodes(), both);

    ZooKeeperConnection owner = connect(both.withoutOld());
    assertThat(takeOver(owner.znodes(), both.withoutOld()).state().records())
        .containsExactlyInAnyOrderElementsOf(RECORDS);
    ZnodeLayout layout = new ZnodeLayout(both);
    List<String> paths = ZKUtil.listSubTreeBFS(owner.session(), ZnodeLayout.PARENT);
    assertThat(paths).contains(ZnodeLayout.NAME_PREFIX + "ours", layout.election());
    for (String path : paths) {
      assertThat(layout.namesOldSecret(owner.znodes().acl(path))).as(path).isFalse();
      assertThatThrownBy(() -> leaked.session().setData(path, new byte[0], -1))
          .isInstanceOf(KeeperException.NoAuthException.class);
    }
    for (StoredRecord record : RECORDS) {
      String name = RecordNames.of(record);
      byte[] sealed = owner.curator().getData().forPath(layout.record(name));
      assertThat(new RecordCipher(old).open(name, sealed)).isEmpty();
    }
    // The parent stays open to other clusters.
    connect(RootSecrets.of(SigningKey.generate())).prepareStore();
  }

  @Test
  void aLeaderThatDiesAtAnyWriteLeavesTheRestToTheNextAndNothingToTheOldSecret() throws Exception {
    Znodes znodes = connect(both).znodes();
    int writes = 1;
    while (diesAfter(writes, znodes)) {
      assertThatThrownBy(() -> leaked.attempt("take over", () -> takeOver(leaked.znodes(), old)))
          .hasMessageContaining("root secret");
      writes++;
    }

    assertThat(writes).isGreaterThan(8);
    assertThat(takeOver(znodes, both.withoutOld()).state().records())
        .containsExactlyInAnyOrderElementsOf(RECORDS);
    assertThat(znodes.children(new ZnodeLayout(both).corrupt())).isEmpty();
  }

  @Test
  void whatTheOldSecretSealsAfterwardsIsNotTakenIn() throws Exception {
    ZooKeeperConnection owner = connect(both);
    takeOver(owner.znodes(), both);
    ZnodeLayout layout = new ZnodeLayout(both);
    StoredRecord forged = record(3, "forged");
    owner
        .curator()
        .setData()
        .forPath(layout.record(RecordNames.of(forged)), new RecordCipher(old).seal(forged));

    assertThat(takeOver(owner.znodes(), both).state().records()).hasSize(2).doesNotContain(forged);

    byte[] rolledBack =
        StoreHeader.newBuilder().setFormat(HeaderZnode.FORMAT).build().toByteArray();
    owner.curator().setData().forPath(layout.root(), rolledBack);
    owner.forgetOldSecret();
    assertThatThrownBy(owner::prepareStore).hasMessageContaining("sealed with root secret 1");
  }

  private boolean diesAfter(int writes, Znodes znodes) throws Exception {
    AtomicInteger left = new AtomicInteger(writes);
    Znodes dying =
        Reflection.newProxy(
            Znodes.class,
            (proxy, method, arguments) -> {
              if (Set.of("multi", "setAcl").contains(method.getName())
                  && left.getAndDecrement() == 0) {
                throw new InterruptedException();
              }
              return method.invoke(znodes, arguments);
            });
    try {
      takeOver(dying, both);
      return false;
    } catch (InterruptedException died) {
      return true;
    }
  }

  private static StoreTakeover.Result takeOver(Znodes znodes, RootSecrets secrets)
      throws KeeperException, InterruptedException {
    return new StoreTakeover(znodes, secrets, Clock.SYSTEM)
        .run(Optional.empty(), 0, StoreReplica.of(znodes, secrets));
  }

  private ZooKeeperConnection connect(RootSecrets secrets) {
    ZooKeeperConnection connection =
        ZooKeeperConnection.connect(
            zooKeeper.settings(), new Credentials(folder), secrets, folder, unused -> {});
    connections.add(connection);
    return connection;
  }

  private static StoredRecord record(int sequence, String name) {
    Submission.Builder submission =
        Submission.newBuilder().setId(new ApplicationId(1, sequence).toProto()).setName(name);
    return StoredRecord.newBuilder()
        .setApplication(StoredApplication.newBuilder().setSubmission(submission))
        .build();
  }
}
