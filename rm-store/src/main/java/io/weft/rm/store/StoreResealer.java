package io.weft.rm.store;

import io.weft.proto.StoreHeader;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.ACL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the store from the old root secret to the new one, as part of a takeover. The header says
 * so until the last step, and every step can be repeated, so the next leader finishes what one that
 * died has begun.
 */
record StoreResealer(Znodes znodes, ZnodeLayout layout) {
  private static final Logger LOG = LoggerFactory.getLogger(StoreResealer.class);

  /**
   * Returns the header's new version.
   *
   * @param claimed as this leader has written it
   */
  int run(HeaderZnode.Versioned claimed, StoreReplica replica)
      throws KeeperException, InterruptedException {
    // First, so that the old secret can add no record after they have been read.
    lockFolders();
    lockSharedZnodes();
    replica.catchUp();
    FencedWriter.over(replica, znodes, layout, claimed.version()).createAnew(replica.records());

    StoreHeader done = claimed.header().toBuilder().clearResealing().build();
    znodes.multi(List.of(Op.setData(layout.root(), done.toByteArray(), claimed.version())));
    LOG.info("Sealed {} stored records with {}", replica.records().size(), layout.secrets());
    return claimed.version() + 1;
  }

  /** That is every znode of the store but its records, and the election's. */
  private void lockFolders() throws KeeperException, InterruptedException {
    List<ACL> acl = layout.privateAcl();
    znodes.setAcl(layout.root(), acl);
    znodes.setAcl(layout.election(), acl);
    for (String folder : znodes.children(layout.root())) {
      znodes.setAcl(folder, acl);
      for (String child : znodes.children(folder)) {
        znodes.setAcl(child, acl);
      }
    }
  }

  /** These belong to whichever cluster made them, and what others may do with them stays. */
  private void lockSharedZnodes() throws KeeperException, InterruptedException {
    passOn(ZnodeLayout.PARENT);
    for (String path : znodes.children(ZnodeLayout.PARENT)) {
      if (path.startsWith(ZnodeLayout.NAME_PREFIX)) {
        passOn(path);
      }
    }
  }

  private void passOn(String path) throws KeeperException, InterruptedException {
    List<ACL> acl = znodes.acl(path);
    if (!layout.namesOldSecret(acl)) {
      return;
    }
    List<ACL> shared = path.equals(ZnodeLayout.PARENT) ? layout.sharedAcl() : layout.readableAcl();
    znodes.setAcl(path, acl.size() == 1 ? layout.privateAcl() : shared);
  }
}
