package io.weft.rm.election;

import io.weft.common.loop.Clock;
import io.weft.common.loop.EventLoop;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.core.CoreRecovery;
import io.weft.rm.core.ResourceManagerCore;
import io.weft.rm.store.FencedWriter;
import io.weft.rm.store.StateStore;
import io.weft.rm.store.StoreReplica;
import io.weft.rm.store.StoreTakeover;
import io.weft.rm.store.StoredState;
import io.weft.rm.store.ZooKeeperConnection;
import io.weft.rm.store.ZooKeeperStore;
import io.weft.rm.term.TermLoop;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Begins and ends terms, each with an epoch, a store and a core of its own. One thread uses it, and
 * may block.
 */
public final class TermRunner {
  private static final Logger LOG = LoggerFactory.getLogger(TermRunner.class);

  /**
   * The right to lead.
   *
   * @param ticket the znode that won the election, if there was one
   * @param holds asked, on any thread, before everything that the leader does
   * @param onLoss told, on any thread, if the term's writes can no longer succeed
   */
  record RightToLead(Optional<String> ticket, BooleanSupplier holds, Consumer<Throwable> onLoss) {}

  private record RunningTerm(
      long epoch, RightToLead right, TermLoop loop, FencedWriter writer, ZooKeeperStore store) {}

  private final ZooKeeperConnection ensemble;
  private final CoreAccess access;
  private final KnownLeader knownLeader;
  private final CoreRecovery recovery;
  private @Nullable RunningTerm running;

  /** Once is enough, and a node that lies must not be able to end term after term. */
  private boolean hasSkippedEpochs;

  TermRunner(
      ZooKeeperConnection ensemble,
      CoreAccess access,
      KnownLeader knownLeader,
      CoreRecovery recovery) {
    this.ensemble = ensemble;
    this.access = access;
    this.knownLeader = knownLeader;
    this.recovery = recovery;
  }

  /** Whether one has begun, and may have lapsed since, but has not been ended. */
  boolean hasBegun() {
    return running != null;
  }

  boolean hasLapsed() {
    return running != null && running.loop().isOver();
  }

  /** As a standby. */
  void follow(StoreReplica replica) {
    ensemble.perform("follow the store", replica::catchUp);
    learnFrom(replica);
  }

  /** As a standby that has caught up. */
  void rehearse(StoreReplica replica) {
    recovery.rehearse(replica);
  }

  /** Takes the store over. What it returns completes once the term serves calls. */
  CompletableFuture<Void> begin(RightToLead right, StoreReplica replica) {
    return begin(right, replica, 0);
  }

  void end() {
    if (running != null) {
      running.loop().end();
      running.store().close();
      running = null;
    }
  }

  /**
   * Begins again above an epoch that a node has obeyed, unless the store has passed to another
   * ResourceManager.
   */
  void restartAbove(long obeyed) {
    RunningTerm behind = running;
    if (behind == null || behind.epoch() >= obeyed || hasSkippedEpochs) {
      return;
    }
    hasSkippedEpochs = true;
    end();
    try {
      ensemble.perform("confirm the lead", () -> behind.writer().commit(List.of()));
      LOG.warn(
          "A node has obeyed epoch {}, and the store is at {}: it was wiped or put back. Going on"
              + " from a higher epoch.",
          obeyed,
          behind.epoch());
      var unused =
          begin(
              behind.right(),
              StoreReplica.of(ensemble.znodes(), ensemble.secrets()),
              obeyed + StoreTakeover.SKIPPED_EPOCHS);
    } catch (RuntimeException failure) {
      behind.right().onLoss().accept(failure);
    }
  }

  private CompletableFuture<Void> begin(RightToLead right, StoreReplica replica, long leastEpoch) {
    StoreTakeover takeover = new StoreTakeover(ensemble.znodes(), ensemble.secrets(), Clock.SYSTEM);
    StoreTakeover.Result taken =
        ensemble.attempt("take over", () -> takeover.run(right.ticket(), leastEpoch, replica));
    StoredState stored = taken.state();
    learnFrom(replica);
    BiFunction<EventLoop, StateStore, ResourceManagerCore> core = recovery.prepare(stored);

    TermLoop loop = new TermLoop(access.loop(), right.holds());
    Consumer<Throwable> onLoss =
        cause -> {
          loop.end();
          right.onLoss().accept(cause);
        };
    ZooKeeperStore store = ZooKeeperStore.start(taken.writer(), loop, onLoss);
    running = new RunningTerm(stored.epoch(), right, loop, taken.writer(), store);
    return CompletableFuture.runAsync(() -> serve(core.apply(loop, store), loop, stored), loop)
        .whenComplete((serving, failure) -> Optional.ofNullable(failure).ifPresent(onLoss));
  }

  private void learnFrom(StoreReplica replica) {
    replica.keys().ifPresent(recovery::applyKeys);
    if (replica.isSealedWithNewestSecret()) {
      ensemble.forgetOldSecret();
    }
  }

  private void serve(ResourceManagerCore core, TermLoop loop, StoredState stored) {
    access.open(core, loop);
    knownLeader.activate(stored.epoch());
    var unused = loop.onEnd(knownLeader::deactivate);
    LOG.info(
        "Leading cluster {} in epoch {}, with {} stored records",
        ensemble.secrets().clusterId(),
        stored.epoch(),
        stored.records().size());
  }
}
