package io.weft.rm.election;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.common.text.PlainText;
import io.weft.proto.Candidate;
import io.weft.proto.ErrorCode;
import io.weft.proto.HandOverRequest;
import io.weft.rm.store.StoreReplica;
import io.weft.rm.store.ZooKeeperConnection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a ResourceManager in the line, and leading while it is first. Whatever happens only makes
 * it look at the whole state again, so no order of events can leave it half deposed. Each term ends
 * with a move to the back of the line. It belongs to one thread, which may block.
 */
final class Election implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Election.class);

  /** Gathers a busy leader's writes into few reads. */
  private static final Duration FOLLOW_DELAY = Duration.ofMillis(200);

  /** After a failure, and before reading the whole store while a successor is busy taking over. */
  private static final Duration BACKOFF = Duration.ofSeconds(1);

  private enum LossReported {
    NOTHING,
    LOSS,
    CAUSE
  }

  private final ZooKeeperConnection ensemble;
  private final Runnable admission;
  private final TermRunner terms;
  private final KnownLeader knownLeader;
  private final EventLoop coreLoop;
  private final CoalescingRunner runner;
  private final CandidateQueue candidates;

  private @Nullable LeaderLease lease;
  private StoreReplica replica;
  private long backoffUntilMs;
  private boolean admitted;
  private boolean leftWillingly;
  private LossReported lossReported = LossReported.NOTHING;
  private long lostAtMs;
  private String lastNews = "";
  private String lastTrouble = "";

  Election(
      ZooKeeperConnection ensemble,
      Runnable admission,
      TermRunner terms,
      KnownLeader knownLeader,
      EventLoop coreLoop,
      EventLoop thread) {
    this.ensemble = ensemble;
    this.admission = admission;
    this.terms = terms;
    this.knownLeader = knownLeader;
    this.coreLoop = coreLoop;
    this.runner = new CoalescingRunner(thread, this::review);
    this.candidates = new CandidateQueue(ensemble, runner::now);
    this.replica = emptyReplica();
  }

  void start() {
    ensemble.curator().getConnectionStateListenable().addListener((client, state) -> runner.now());
    review();
  }

  /** Returns the one that is to lead. */
  Candidate handOver(HandOverRequest request) {
    Candidate self = knownLeader.current().getSelf();
    if (!terms.hasBegun()) {
      throw knownLeader.refusal();
    }
    boolean mustGo =
        request.getTo().isEmpty()
            ? request.getFrom().isEmpty() || request.getFrom().equals(self.getId())
            : !request.getTo().equals(self.getId());
    if (!mustGo) {
      return self;
    }
    Candidate successor = candidates.clearWayFor(request);
    logOnce("Handing over to " + successor.getId());
    leftWillingly = true;
    withdraw();
    runner.now();
    return successor;
  }

  @Override
  public void close() {
    runner.close();
    withdraw();
  }

  private void review() {
    runner.within(BACKOFF);
    try {
      if (lease != null && (terms.hasLapsed() || !terms.hasBegun())) {
        LOG.warn("Stepping down: ZooKeeper no longer confirms that this ResourceManager leads");
        withdraw();
      }
      if (!ensemble.isConnected()) {
        knownLeader.lineUp(List.of());
        lastNews = "";
        reportLossOfContact();
      } else {
        lossReported = LossReported.NOTHING;
        candidates.latch().ifPresentOrElse(this::checkPlace, this::join);
      }
    } catch (WeftException failure) {
      // One that lacks the cluster's new secret can never lead, and would go on taking old tokens.
      if (failure.code() == ErrorCode.ACCESS_DENIED || (!admitted && !failure.isRetryable())) {
        throw failure;
      }
      knownLeader.lineUp(List.of());
      warnOnce(failure.getMessage());
    }
  }

  private void join() {
    admission.run();
    if (!admitted) {
      candidates.requireAgreement(knownLeader.current().getSelf());
      admitted = true;
    }
    candidates.join(knownLeader.current().getSelf());
    candidates.watch();
  }

  private void checkPlace(LeaderLatch own) {
    Optional<String> path = Optional.ofNullable(own.getOurPath());
    candidates.watch();
    List<LatchZnode> line = candidates.read();
    knownLeader.lineUp(line.stream().map(LatchZnode::holder).toList());
    if (candidates.isLeftOut(path, line)) {
      withdraw();
      runner.now();
    } else if (path.isPresent() && lease == null) {
      List<LatchZnode> ahead =
          line.stream().takeWhile(ticket -> !ticket.path().equals(path.get())).toList();
      if (!ahead.isEmpty()) {
        standBy(ahead);
      } else if (own.hasLeadership() && (leftWillingly || isBackoffOver())) {
        lead(own, line.get(0));
      }
    }
  }

  private void standBy(List<LatchZnode> ahead) {
    Candidate leader = ahead.get(0).holder();
    candidates.removePredecessors(ahead, knownLeader.current().getSelf());
    runner.within(candidates.removeIfSilent(ahead.get(0)));
    if (isBackoffOver()) {
      terms.follow(replica);
      String news = "Standing by, while " + leader.getId() + " leads at " + leader.getAddress();
      // At first sight, the one ahead may be a dead one that has just been removed.
      if (news.equals(lastNews)) {
        terms.rehearse(replica);
      }
      logOnce(news);
    }
  }

  private void lead(LeaderLatch own, LatchZnode ticket) {
    LeaderLease held = LeaderLease.start(ensemble.session(), ticket, coreLoop);
    lease = held;
    leftWillingly = false;
    TermRunner.RightToLead right =
        new TermRunner.RightToLead(
            Optional.of(ticket.path()), () -> held.holds() && own.hasLeadership(), this::onLoss);
    try (StoreReplica read = replica) {
      replica = emptyReplica();
      var unused = terms.begin(right, read);
      lastNews = "";
      lastTrouble = "";
    } catch (WeftException failure) {
      withdraw();
      throw failure;
    }
  }

  private void withdraw() {
    if (lease != null) {
      lease.close();
      lease = null;
      terms.end();
      backoffUntilMs = coreLoop.clock().monotonicMs() + BACKOFF.toMillis();
    }
    candidates.leave();
  }

  private void onLoss(Throwable cause) {
    if (cause instanceof WeftException) {
      LOG.warn("This term is over. {}", cause.getMessage());
    } else {
      LOG.error("This term ends after a fault", cause);
    }
    runner.now();
  }

  private boolean isBackoffOver() {
    return coreLoop.clock().monotonicMs() >= backoffUntilMs;
  }

  private StoreReplica emptyReplica() {
    return StoreReplica.following(
        ensemble.znodes(), ensemble.secrets(), () -> runner.within(FOLLOW_DELAY));
  }

  /** Finding the cause may block for seconds, which must not prolong a short break. */
  private void reportLossOfContact() {
    long nowMs = coreLoop.clock().monotonicMs();
    boolean hasLasted = nowMs - lostAtMs >= ensemble.connectionTimeout().toMillis();
    if (lossReported == LossReported.NOTHING && admitted) {
      lossReported = LossReported.LOSS;
      lostAtMs = nowMs;
      LOG.warn("No contact with {}. Containers run on; calls wait for a leader.", ensemble);
    } else if (lossReported == LossReported.NOTHING
        || (lossReported == LossReported.LOSS && hasLasted)) {
      lossReported = LossReported.CAUSE;
      LOG.warn("Waiting as a standby. {}", ensemble.whySilent());
    }
  }

  private void warnOnce(String trouble) {
    if (!trouble.equals(lastTrouble)) {
      lastTrouble = trouble;
      LOG.warn(PlainText.oneLine(trouble));
    }
  }

  /** Once, however often it is found to be so. */
  private void logOnce(String news) {
    if (!news.equals(lastNews)) {
      lastNews = news;
      LOG.info(PlainText.oneLine(news));
    }
  }
}
