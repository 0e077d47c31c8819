package io.weft.rm.store;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.proto.StoredRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.ACL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies changes in transactions that succeed only while this ResourceManager's epoch stands. */
public final class FencedWriter {
  private static final Logger LOG = LoggerFactory.getLogger(FencedWriter.class);

  /** Replaces or removes the record of the same {@linkplain RecordNames name}. */
  public record Write(StoredRecord record, boolean removal) {
    /** Covers a write's path, ACL, nonce and tag, and the creation of its parents. */
    private static final int OVERHEAD_BYTES = 1024;

    int bytes() {
      return OVERHEAD_BYTES + (removal ? 0 : record.getSerializedSize());
    }
  }

  /** New data for a znode, or none to delete it. Making it twice is the same as making it once. */
  record Change(String path, Optional<byte[]> data) {}

  private final Znodes znodes;
  private final ZnodeLayout layout;
  private final RecordCipher cipher;
  private final List<ACL> acl;
  private final int headerVersion;

  /** The znodes below the root. They are known, since nobody else writes. */
  private final Set<String> existing;

  private FencedWriter(Znodes znodes, ZnodeLayout layout, int headerVersion, Set<String> existing) {
    this.znodes = znodes;
    this.layout = layout;
    this.cipher = new RecordCipher(layout.secrets());
    this.acl = layout.privateAcl();
    this.headerVersion = headerVersion;
    this.existing = existing;
  }

  /** The replica must have caught up since the header got that version. */
  static FencedWriter over(
      StoreReplica replica, Znodes znodes, ZnodeLayout layout, int headerVersion)
      throws KeeperException, InterruptedException {
    Set<String> existing = replica.paths();
    existing.addAll(znodes.children(layout.root()));
    existing.addAll(znodes.children(layout.records()));
    return new FencedWriter(znodes, layout, headerVersion, existing);
  }

  /**
   * Returns once the writes are durable, however long ZooKeeper is away.
   *
   * @throws WeftException {@code STALE_EPOCH} if another ResourceManager has taken over
   */
  public void commit(List<Write> writes) throws KeeperException, InterruptedException {
    apply(writes.stream().map(this::change).toList());
  }

  /**
   * Stores any number of records, in several transactions. Each gets a new znode, since that is the
   * only way to change an ACL within one.
   */
  void createAnew(List<StoredRecord> records) throws KeeperException, InterruptedException {
    List<Write> batch = new ArrayList<>();
    int bytes = 0;
    for (StoredRecord record : records) {
      Write write = new Write(record, false);
      if (bytes + write.bytes() > StateStore.MAX_RECORD_BYTES) {
        commit(batch);
        batch.clear();
        bytes = 0;
      }
      batch.add(new Write(record, true));
      batch.add(write);
      bytes += write.bytes();
    }
    commit(batch);
  }

  void apply(List<Change> changes) throws KeeperException, InterruptedException {
    // The znodes that a transaction of unknown outcome would have created or deleted.
    Set<String> doubtful = new HashSet<>();
    while (true) {
      try {
        lookUp(doubtful);
        znodes.multi(operations(changes, doubtful));
        return;
      } catch (KeeperException.BadVersionException e) {
        throw new WeftException(
            ErrorCode.STALE_EPOCH,
            "Another ResourceManager has taken over " + layout.root() + " in ZooKeeper.");
      } catch (KeeperException.ConnectionLossException
          | KeeperException.SessionExpiredException
          | KeeperException.SessionMovedException
          | KeeperException.OperationTimeoutException e) {
        // Each try first waits for a connection, which paces this loop.
        LOG.warn("ZooKeeper is out of reach ({}). Writes wait until it is back.", e.code());
      }
    }
  }

  private Change change(Write write) {
    return new Change(
        layout.record(RecordNames.of(write.record())),
        write.removal() ? Optional.empty() : Optional.of(cipher.seal(write.record())));
  }

  private void lookUp(Set<String> paths) throws KeeperException, InterruptedException {
    for (String path : paths) {
      if (znodes.read(path).isEmpty()) {
        existing.remove(path);
      } else {
        existing.add(path);
      }
    }
  }

  private List<Op> operations(List<Change> changes, Set<String> doubtful) {
    List<Op> operations = new ArrayList<>();
    operations.add(Op.check(layout.root(), headerVersion));
    for (Change change : changes) {
      String path = change.path();
      if (change.data().isEmpty()) {
        if (existing.remove(path)) {
          doubtful.add(path);
          operations.add(Op.delete(path, -1));
        }
      } else if (existing.contains(path)) {
        operations.add(Op.setData(path, change.data().get(), -1));
      } else {
        create(path, change.data().get(), operations, doubtful);
      }
    }
    return operations;
  }

  private void create(String path, byte[] data, List<Op> operations, Set<String> doubtful) {
    String parent = ZKPaths.getPathAndNode(path).getPath();
    if (!parent.equals(layout.root()) && !existing.contains(parent)) {
      create(parent, new byte[0], operations, doubtful);
    }
    existing.add(path);
    doubtful.add(path);
    operations.add(Op.create(path, data, acl, CreateMode.PERSISTENT));
  }
}
