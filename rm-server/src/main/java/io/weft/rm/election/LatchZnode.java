package io.weft.rm.election;

import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.proto.Candidate;
import io.weft.rm.store.Znodes;
import io.weft.rm.store.ZooKeeperConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;

/**
 * A place in the line of ResourceManagers: the ephemeral znode of a Curator latch.
 *
 * @param heartbeats how often leaders had shown that they live when it was read. They write to the
 *     tickets' parent, since a write to a ticket would use up the watch of the latch behind it.
 */
record LatchZnode(String path, Candidate holder, int heartbeats) {
  /** ZooKeeper ends the name of a sequential znode in so many digits. */
  private static final int SEQUENCE_DIGITS = 10;

  /** A latch's znode holds text. */
  static String textOf(Candidate candidate) {
    return Base64.getEncoder().encodeToString(candidate.toByteArray());
  }

  /** The first is the one that may lead. */
  static List<LatchZnode> lineIn(ZooKeeperConnection ensemble)
      throws KeeperException, InterruptedException {
    Znodes znodes = ensemble.znodes();
    int heartbeats = znodes.read(ensemble.electionPath()).map(Znodes.Znode::version).orElse(0);
    List<LatchZnode> line = new ArrayList<>();
    znodes
        .readAll(znodes.children(ensemble.electionPath()))
        .forEach((path, data) -> line.add(new LatchZnode(path, holderIn(data), heartbeats)));
    line.sort(Comparator.comparing(LatchZnode::sequence));
    return line;
  }

  /** Fails once the ticket has gone. */
  List<Op> heartbeat() {
    return List.of(Op.check(path, -1), Op.setData(parent(), new byte[0], -1));
  }

  List<Op> removal() {
    return List.of(Op.delete(path, -1));
  }

  /** Fails if there has been a heartbeat since the ticket was read. */
  List<Op> removalIfSilent() {
    return List.of(Op.check(parent(), heartbeats), Op.delete(path, -1));
  }

  Duration lease() {
    return Duration.ofMillis(holder.getLeaseMs());
  }

  private String parent() {
    return ZKPaths.getPathAndNode(path).getPath();
  }

  private String sequence() {
    return path.substring(path.length() - SEQUENCE_DIGITS);
  }

  /** One that cannot be read has no lease, and so loses its place at the front. */
  private static Candidate holderIn(byte[] data) {
    try {
      return Candidate.parseFrom(Base64.getDecoder().decode(data));
    } catch (InvalidProtocolBufferException | IllegalArgumentException unreadable) {
      return Candidate.getDefaultInstance();
    }
  }
}
