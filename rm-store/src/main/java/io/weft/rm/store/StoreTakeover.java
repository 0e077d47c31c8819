package io.weft.rm.store;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.security.RootSecrets;
import io.weft.proto.StoreHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Claims the next epoch, which fences off every earlier writer, and only then reads the store. */
public final class StoreTakeover {
  /** How many epochs a store that has gone back in time skips, to pass those it has forgotten. */
  public static final long SKIPPED_EPOCHS = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(StoreTakeover.class);

  public record Result(StoredState state, FencedWriter writer) {}

  private final Znodes znodes;
  private final ZnodeLayout layout;
  private final Clock clock;

  public StoreTakeover(Znodes znodes, RootSecrets secrets, Clock clock) {
    this.znodes = znodes;
    this.layout = new ZnodeLayout(secrets);
    this.clock = clock;
  }

  /** Makes an empty store if there is none. */
  public void prepare() throws KeeperException, InterruptedException {
    new HeaderZnode(znodes, layout).prepare(layout.sharedAcl());
  }

  /**
   * Fails once the ticket is gone, so that a winner that was slow cannot fence off its successor.
   *
   * @param ticket the znode that won the election, if there was one
   * @param leastEpoch is claimed if the store's next epoch is lower
   */
  public Result run(Optional<String> ticket, long leastEpoch, StoreReplica replica)
      throws KeeperException, InterruptedException {
    HeaderZnode top = new HeaderZnode(znodes, layout);
    HeaderZnode.Versioned previous = top.readUsable();
    StoreHeader header =
        top.claimedForNewestSecret(previous.header(), successor(previous.header(), leastEpoch))
            .build();
    List<Op> operations = new ArrayList<>();
    ticket.ifPresent(path -> operations.add(Op.check(path, -1)));
    operations.add(Op.setData(layout.root(), header.toByteArray(), previous.version()));
    znodes.multi(operations);
    int version = previous.version() + 1;
    if (header.getResealing()) {
      version =
          new StoreResealer(znodes, layout)
              .run(new HeaderZnode.Versioned(header, version), replica);
    }

    replica.catchUp();
    if (replica.hasLostKeys()) {
      throw WeftException.invalidConfiguration(
          ("Both copies of the keys in %s are corrupt, so revoked tokens would work again. Every"
                  + " record is left as it is. Run 'weft store export', then 'weft store restore'"
                  + " into an empty ZooKeeper, which takes the revocations from this host's copy.")
              .formatted(layout.root()));
    }
    FencedWriter writer = FencedWriter.over(replica, znodes, layout, version);
    for (Map.Entry<String, byte[]> corrupt : replica.corrupt().entrySet()) {
      String name = ZKPaths.getNodeFromPath(corrupt.getKey());
      String aside = layout.corrupt() + "/" + name + "-" + header.getEpoch();
      writer.apply(
          List.of(
              new FencedWriter.Change(aside, Optional.of(corrupt.getValue())),
              new FencedWriter.Change(corrupt.getKey(), Optional.empty())));
      LOG.error("The stored record of {} is corrupt. It is set aside as {}.", name, aside);
    }
    return new Result(
        new StoredState(header.getEpoch(), header.getClusterTimestamp(), replica.records()),
        writer);
  }

  private StoreHeader successor(StoreHeader header, long leastEpoch) {
    return header.toBuilder()
        .setEpoch(Math.max(header.getEpoch() + 1, leastEpoch))
        .setClusterTimestamp(Math.max(clock.wallMs(), header.getClusterTimestamp() + 1))
        .build();
  }
}
