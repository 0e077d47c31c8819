package io.weft.rm.store;

import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.errors.WeftException;
import io.weft.common.security.RootSecrets;
import io.weft.proto.ErrorCode;
import io.weft.proto.StoreHeader;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.ACL;

/** The store's top znode. Its version is the fence that every write checks. */
record HeaderZnode(Znodes znodes, ZnodeLayout layout) {
  static final int FORMAT = 1;

  record Versioned(StoreHeader header, int version) {}

  /** Makes an empty store if there is none, and refuses one that cannot be taken over. */
  void prepare(List<ACL> parentAcl) throws KeeperException, InterruptedException {
    createIfAbsent(first().build(), parentAcl);
    var unused = readUsable();
  }

  /** The number of the root secret that seals the records, or will once they are sealed anew. */
  static int secretOf(StoreHeader header) {
    return Math.max(1, header.getSecret());
  }

  /** Whether nothing below that header is an older secret's. */
  static boolean isSealedWithNewest(StoreHeader header, RootSecrets secrets) {
    return secretOf(header) == secrets.number() && !header.getResealing();
  }

  /** A damaged one has no field set. */
  static StoreHeader parse(Znodes.Znode znode) {
    try {
      return StoreHeader.parseFrom(znode.data());
    } catch (InvalidProtocolBufferException e) {
      return StoreHeader.getDefaultInstance();
    }
  }

  StoreHeader.Builder first() {
    return StoreHeader.newBuilder().setFormat(FORMAT).setSecret(layout.secrets().number());
  }

  /** Says that the store is the newest secret's, and whether it has yet to be sealed with that. */
  StoreHeader.Builder claimedForNewestSecret(StoreHeader found, StoreHeader next) {
    return next.toBuilder()
        .setSecret(layout.secrets().number())
        .setResealing(!isSealedWithNewest(found, layout.secrets()));
  }

  void createIfAbsent(StoreHeader first, List<ACL> parentAcl)
      throws KeeperException, InterruptedException {
    ZnodeLayout.createIfAbsent(znodes, ZnodeLayout.PARENT, new byte[0], parentAcl);
    ZnodeLayout.createIfAbsent(znodes, layout.root(), first.toByteArray(), layout.privateAcl());
  }

  Versioned readUsable() throws KeeperException, InterruptedException {
    Versioned stored = read();
    if (stored.header().getRestoring()) {
      throw new WeftException(
          ErrorCode.UNAVAILABLE,
          layout.root()
              + " in ZooKeeper is being restored. If 'weft store restore' has stopped, run it again.");
    }
    return stored;
  }

  Versioned read() throws KeeperException, InterruptedException {
    Znodes.Znode znode = znodes.read(layout.root()).orElseThrow(this::missing);
    StoreHeader header = parse(znode);
    if (header.getFormat() != FORMAT) {
      throw WeftException.invalidConfiguration(
          header.getFormat() > FORMAT
              ? "%s in ZooKeeper has format %d, and this weft reads format %d. Run a newer weft."
                  .formatted(layout.root(), header.getFormat(), FORMAT)
              : layout.root() + " in ZooKeeper has a damaged header. Restore it from a backup.");
    }
    requireSecret(secretOf(header));
    if (header.getResealing()) {
      requireSecret(secretOf(header) - 1);
    }
    return new Versioned(header, znode.version());
  }

  /** Without it, every record would be taken for corrupt. */
  private void requireSecret(int number) {
    if (layout.secrets().numbered(number).isEmpty()) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          ("%s in ZooKeeper is sealed with root secret %d, which this home lacks or has retired."
                  + " Install the current credentials or, if the store is an old one, restore a"
                  + " newer export.")
              .formatted(layout.root(), number));
    }
  }

  private WeftException missing() {
    return new WeftException(ErrorCode.UNAVAILABLE, layout.root() + " has gone from ZooKeeper.");
  }
}
