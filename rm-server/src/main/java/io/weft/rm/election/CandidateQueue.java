package io.weft.rm.election;

import io.weft.common.cluster.ClusterKeys;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.proto.Candidate;
import io.weft.proto.HandOverRequest;
import io.weft.rm.store.ZooKeeperConnection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The line of ResourceManagers in ZooKeeper, and this one's place in it. One whose ticket it
 * removes joins again at the back, if it lives.
 */
final class CandidateQueue {
  private static final Logger LOG = LoggerFactory.getLogger(CandidateQueue.class);

  private final ZooKeeperConnection ensemble;
  private final Runnable onChange;
  private final Watcher watcher;
  private @Nullable LeaderLatch latch;
  private long joinedAtMs;
  private @Nullable LatchZnode front;
  private long frontSinceMs;

  /** {@code onChange} runs, on any thread, as the line changes and as this one wins or loses. */
  CandidateQueue(ZooKeeperConnection ensemble, Runnable onChange) {
    this.ensemble = ensemble;
    this.onChange = onChange;
    this.watcher = event -> onChange.run();
  }

  void join(Candidate self) {
    Candidate holder = self.toBuilder().setLeaseMs(ensemble.sessionTimeout().toMillis()).build();
    LeaderLatch joining =
        new LeaderLatch(ensemble.curator(), ensemble.electionPath(), LatchZnode.textOf(holder));
    joining.addListener(
        new LeaderLatchListener() {
          @Override
          public void isLeader() {
            onChange.run();
          }

          @Override
          public void notLeader() {
            onChange.run();
          }
        });
    joinedAtMs = Clock.SYSTEM.monotonicMs();
    ensemble.perform("join the election", joining::start);
    latch = joining;
  }

  /** This one's, from joining to leaving. It loses as soon as the connection is in doubt. */
  Optional<LeaderLatch> latch() {
    return Optional.ofNullable(latch);
  }

  void leave() {
    LeaderLatch leaving = latch;
    latch = null;
    if (leaving != null) {
      ensemble.perform("leave the election", leaving::close);
    }
  }

  /**
   * Whether this one has no place, and will get none. Its path, which is empty while ZooKeeper has
   * not answered, must have been asked for before the line was read.
   */
  boolean isLeftOut(Optional<String> path, List<LatchZnode> line) {
    return path.map(own -> line.stream().map(LatchZnode::path).noneMatch(own::equals))
        .orElseGet(
            () -> Clock.SYSTEM.monotonicMs() - joinedAtMs > ensemble.sessionTimeout().toMillis());
  }

  /** Needed again and again, since a watch ends with its session. */
  void watch() {
    ensemble.perform(
        "watch the election", () -> ensemble.znodes().watch(ensemble.electionPath(), watcher));
  }

  List<LatchZnode> read() {
    return ensemble.attempt("follow the election", () -> LatchZnode.lineIn(ensemble));
  }

  /** Otherwise the mistake would show only at a failover, as jobs that have lost their files. */
  void requireAgreement(Candidate self) {
    for (LatchZnode ticket : read()) {
      Candidate other = ticket.holder();
      if (!other.getId().equals(self.getId())
          && !other.getClusterDir().equals(self.getClusterDir())) {
        throw WeftException.invalidConfiguration(
            "%s is %s here, and %s at %s. Give every ResourceManager the same shared folder."
                .formatted(
                    ClusterKeys.CLUSTER_DIR.name(),
                    self.getClusterDir(),
                    other.getClusterDir(),
                    other.getId()));
      }
    }
  }

  /**
   * Removes tickets ahead of our own that an earlier process in this WEFT_HOME left, which has died
   * or it would hold the home's lock. So a quick restart need not wait for a time-out.
   */
  void removePredecessors(List<LatchZnode> ahead, Candidate self) {
    for (LatchZnode ticket : ahead) {
      if (ticket.holder().getId().equals(self.getId())
          && ticket.holder().getHome() == self.getHome()) {
        remove(ticket.removal());
      }
    }
  }

  /**
   * Removes the front ticket once its lease must have run out. ZooKeeper would too, but only at its
   * next tick, which can be seconds later.
   *
   * @return how soon to look again
   */
  Duration removeIfSilent(LatchZnode first) {
    long nowMs = Clock.SYSTEM.monotonicMs();
    if (!first.equals(front)) {
      front = first;
      frontSinceMs = nowMs;
    }
    Duration timeout = first.lease();
    Duration left = timeout.minusMillis(nowMs - frontSinceMs);
    if (left.compareTo(Duration.ZERO) > 0) {
      return left;
    }
    if (remove(first.removalIfSilent())) {
      LOG.warn("{} has been silent for {} ms", first.holder().getId(), timeout.toMillis());
    }
    return Duration.ZERO;
  }

  /** Leaves the wanted successor right behind the leader, which is first, and returns it. */
  Candidate clearWayFor(HandOverRequest request) {
    List<LatchZnode> waiting = read().stream().skip(1).toList();
    Optional<LatchZnode> successor =
        waiting.stream()
            .filter(it -> request.getTo().isEmpty() || it.holder().getId().equals(request.getTo()))
            .findFirst();
    if (successor.isEmpty()) {
      throw WeftException.invalidRequest(
          (request.getTo().isEmpty() ? "No standby is" : request.getTo() + " is not")
              + " running, so the leader stays. Start it, then try again.");
    }
    waiting
        .subList(0, waiting.indexOf(successor.get()))
        .forEach(ticket -> remove(ticket.removal()));
    return successor.get().holder();
  }

  private boolean remove(List<Op> removal) {
    return ensemble.attempt(
        "remove a ticket",
        () -> {
          try {
            ensemble.znodes().multi(removal);
            return true;
          } catch (KeeperException.NoNodeException | KeeperException.BadVersionException e) {
            return false;
          }
        });
  }
}
