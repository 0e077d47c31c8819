package io.weft.rm.store;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.ACL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies changes in transactions that succeed only while this ResourceManager's epoch stands. */
final class FencedWriter {
  private static final Logger LOG = LoggerFactory.getLogger(FencedWriter.class);

  /** New data for a znode, or none to delete it. Making it twice is the same as making it once. */
  record Change(String path, Optional<byte[]> data) {}

  private final CuratorFramework client;
  private final String root;
  private final List<ACL> acl;
  private final int headerVersion;

  /** The znodes below the root. They are known, since nobody else writes. */
  private final Set<String> existing;

  FencedWriter(CuratorFramework client, Layout layout, int headerVersion, Set<String> existing) {
    this.client = client;
    this.root = layout.root();
    this.acl = layout.privateAcl();
    this.headerVersion = headerVersion;
    this.existing = existing;
  }

  /** Returns once the changes are durable, however long ZooKeeper is away. */
  void commit(List<Change> changes) throws Exception {
    // The znodes that a transaction of unknown outcome would have created or deleted.
    Set<String> doubtful = new HashSet<>();
    while (true) {
      try {
        lookUp(doubtful);
        client.transaction().forOperations(operations(changes, doubtful));
        return;
      } catch (KeeperException.BadVersionException e) {
        throw new WeftException(
            ErrorCode.STALE_EPOCH,
            "Another ResourceManager has taken over " + root + " in ZooKeeper, so this one stops.");
      } catch (KeeperException.ConnectionLossException
          | KeeperException.SessionExpiredException
          | KeeperException.SessionMovedException
          | KeeperException.OperationTimeoutException e) {
        // Curator waits for a connection before each try, which paces this loop.
        LOG.warn("ZooKeeper is out of reach ({}). Writes wait until it is back.", e.code());
      }
    }
  }

  private void lookUp(Set<String> paths) throws Exception {
    for (String path : paths) {
      // A read after a sync sees whatever the lost transaction did, on whichever server.
      client.sync().forPath(path);
      if (client.checkExists().forPath(path) == null) {
        existing.remove(path);
      } else {
        existing.add(path);
      }
    }
  }

  private List<CuratorOp> operations(List<Change> changes, Set<String> doubtful) throws Exception {
    List<CuratorOp> operations = new ArrayList<>();
    operations.add(client.transactionOp().check().withVersion(headerVersion).forPath(root));
    for (Change change : changes) {
      String path = change.path();
      if (change.data().isEmpty()) {
        if (existing.remove(path)) {
          doubtful.add(path);
          operations.add(client.transactionOp().delete().forPath(path));
        }
      } else if (existing.contains(path)) {
        operations.add(client.transactionOp().setData().forPath(path, change.data().get()));
      } else {
        create(path, change.data().get(), operations, doubtful);
      }
    }
    return operations;
  }

  private void create(String path, byte[] data, List<CuratorOp> operations, Set<String> doubtful)
      throws Exception {
    String parent = ZKPaths.getPathAndNode(path).getPath();
    if (!parent.equals(root) && !existing.contains(parent)) {
      create(parent, new byte[0], operations, doubtful);
    }
    existing.add(path);
    doubtful.add(path);
    operations.add(client.transactionOp().create().withACL(acl).forPath(path, data));
  }
}
