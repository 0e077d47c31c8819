package io.weft.rm.election;

import io.weft.common.loop.EventLoop;
import java.time.Duration;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/**
 * The time for which nobody else can lead. A ticket stands for a session time-out after each
 * heartbeat, so the leader counts from when the last acknowledged heartbeat was sent. The event
 * loop sends them: a leader whose loop is stuck is replaced like one that has died.
 */
final class LeaderLease implements AutoCloseable {
  private static final int HEARTBEATS_PER_TIMEOUT = 4;

  private final ZooKeeper session;
  private final LatchZnode ticket;
  private final Duration timeout;
  private final EventLoop loop;
  private volatile long endsAtMs;
  private volatile boolean closed;

  private LeaderLease(ZooKeeper session, LatchZnode ticket, EventLoop loop) {
    this.session = session;
    this.ticket = ticket;
    this.timeout = ticket.lease();
    this.loop = loop;
    this.endsAtMs = loop.clock().monotonicMs() + timeout.toMillis();
  }

  /**
   * It holds at first on trust. The claim of an epoch follows the first heartbeat, and proves it.
   */
  static LeaderLease start(ZooKeeper session, LatchZnode ticket, EventLoop loop) {
    LeaderLease lease = new LeaderLease(session, ticket, loop);
    lease.heartbeat();
    return lease;
  }

  boolean holds() {
    return !closed && loop.clock().monotonicMs() < endsAtMs;
  }

  @Override
  public void close() {
    closed = true;
  }

  private void heartbeat() {
    if (!holds()) {
      return;
    }
    long renewedUntilMs = loop.clock().monotonicMs() + timeout.toMillis();
    session.multi(
        ticket.heartbeat(),
        (code, path, context, results) -> {
          if (KeeperException.Code.get(code) == KeeperException.Code.OK && holds()) {
            endsAtMs = renewedUntilMs;
          }
        },
        null);
    loop.after(timeout.dividedBy(HEARTBEATS_PER_TIMEOUT), this::heartbeat);
  }
}
