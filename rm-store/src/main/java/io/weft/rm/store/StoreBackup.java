package io.weft.rm.store;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.proto.BackupHeader;
import io.weft.proto.BackupRecord;
import io.weft.proto.StoreHeader;
import io.weft.proto.StoredRecord;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;

/** Copies the store to a file and back. The records stay encrypted. */
public final class StoreBackup {
  /** So many deletions fit one transaction with room to spare. */
  private static final int DELETIONS_AT_ONCE = 500;

  /** How many records were copied, and the znodes that were left out because they are corrupt. */
  public record Summary(int records, List<String> corrupt) {}

  private final ZooKeeperConnection ensemble;
  private final Znodes znodes;
  private final ZnodeLayout layout;
  private final HeaderZnode header;
  private final RecordCipher cipher;

  public StoreBackup(ZooKeeperConnection ensemble) {
    this.ensemble = ensemble;
    this.znodes = ensemble.znodes();
    this.layout = new ZnodeLayout(ensemble.secrets());
    this.header = new HeaderZnode(znodes, layout);
    this.cipher = new RecordCipher(ensemble.secrets());
  }

  /** A leader may be writing meanwhile: each record is whole, and none depends on another. */
  public Summary export(Path file) {
    if (!ensemble.hasStore()) {
      throw WeftException.invalidRequest(
          "There is no store of cluster %s in %s."
              .formatted(layout.secrets().clusterId(), ensemble));
    }
    StoreReplica replica = read();
    StoreHeader stored = ensemble.attempt("read the store", header::readUsable).header();
    List<BackupRecord> records =
        replica.records().stream()
            .filter(each -> !each.hasSpareApplication())
            .map(this::sealed)
            .toList();
    BackupHeader.Builder top =
        BackupHeader.newBuilder()
            .setClusterId(layout.secrets().clusterId())
            .setStore(stored.toBuilder().setSecret(layout.secrets().number()).clearResealing())
            .setExportedAtMs(Clock.SYSTEM.wallMs())
            .setRecords(records.size());
    new BackupFile(top.build(), records).writeTo(file);
    return new Summary(records.size(), List.copyOf(replica.corrupt().keySet()));
  }

  /**
   * Checks the whole file first. It replaces only keys, sessions, the list of nodes, and the
   * records of a restore that broke off.
   *
   * @param update makes the records to store from those in the file
   */
  public Summary restore(Path file, UnaryOperator<List<StoredRecord>> update) {
    BackupFile backup = BackupFile.read(file);
    String cluster = layout.secrets().clusterId();
    if (!backup.header().getClusterId().equals(cluster)) {
      throw WeftException.invalidRequest(
          "%s is not of this cluster (%s). Restore it with the root secret that it was exported with."
              .formatted(file, cluster));
    }
    int secret = HeaderZnode.secretOf(backup.header().getStore());
    if (layout.secrets().numbered(secret).isEmpty()) {
      throw WeftException.invalidRequest(
          ("%s is sealed with root secret %d, which this home lacks or has retired. Use an export"
                  + " that was made with secret %d.")
              .formatted(file, secret, layout.secrets().number()));
    }
    List<StoredRecord> records =
        backup.records().stream()
            .map(
                record ->
                    cipher
                        .open(record.getName(), record.getSealed().toByteArray())
                        .orElseThrow(() -> BackupFile.damaged(file)))
            .toList();
    List<StoredRecord> updated = update.apply(records);
    ensemble.perform("restore the store", () -> write(backup.header(), updated));
    return new Summary(records.size(), List.of());
  }

  /** What the store holds now. */
  public List<StoredRecord> records() {
    return ensemble.hasStore() ? read().records() : List.of();
  }

  private StoreReplica read() {
    StoreReplica replica = StoreReplica.of(znodes, layout.secrets());
    ensemble.perform("read the store", replica::catchUp);
    return replica;
  }

  private BackupRecord sealed(StoredRecord record) {
    return BackupRecord.newBuilder()
        .setName(RecordNames.of(record))
        .setSealed(ByteString.copyFrom(cipher.seal(record)))
        .build();
  }

  private void write(BackupHeader backup, List<StoredRecord> records)
      throws KeeperException, InterruptedException {
    StoreHeader unfinished = header.first().setRestoring(true).build();
    header.createIfAbsent(unfinished, ensemble.parentAcl());
    HeaderZnode.Versioned found = header.read();
    StoreReplica present = StoreReplica.of(znodes, layout.secrets());
    present.catchUp();
    if (!found.header().getRestoring() && !isUnused(present)) {
      throw WeftException.invalidRequest(
          "%s in %s has records already, and nothing was changed. Restore into an empty ZooKeeper."
              .formatted(layout.root(), ensemble));
    }
    // It fences off a ResourceManager that was started on the empty store.
    int version = replaceHeader(found.header().toBuilder().setRestoring(true), found.version());
    present.catchUp();
    FencedWriter writer = FencedWriter.over(present, znodes, layout, version);
    for (List<String> paths : Lists.partition(List.copyOf(present.paths()), DELETIONS_AT_ONCE)) {
      writer.apply(
          paths.stream().map(it -> new FencedWriter.Change(it, Optional.empty())).toList());
    }
    writer.createAnew(records);
    replaceHeader(
        header
            .claimedForNewestSecret(found.header(), backup.getStore())
            .setEpoch(Math.max(found.header().getEpoch(), epochAfter(backup))),
        version);
  }

  private static boolean isUnused(StoreReplica store) {
    return store.corrupt().isEmpty()
        && store.records().stream()
            .allMatch(
                record ->
                    record.hasKeys()
                        || record.hasSpareKeys()
                        || record.hasNode()
                        || record.hasSessions()
                        || record.hasDelegationToken());
  }

  /**
   * Above those that running nodes and containers can have seen since the export. It rises with the
   * file's age, so that a later restore of the same file does not reuse the epochs of this one.
   */
  private static long epochAfter(BackupHeader backup) {
    Duration age = Duration.ofMillis(Clock.SYSTEM.wallMs() - backup.getExportedAtMs());
    return backup.getStore().getEpoch()
        + StoreTakeover.SKIPPED_EPOCHS
        + Math.max(0, age.toMinutes());
  }

  private int replaceHeader(StoreHeader.Builder next, int version)
      throws KeeperException, InterruptedException {
    znodes.multi(List.of(Op.setData(layout.root(), next.build().toByteArray(), version)));
    return version + 1;
  }
}
