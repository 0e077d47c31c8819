package io.weft.rm.election;

import io.weft.common.errors.WeftException;
import io.weft.proto.Candidate;
import io.weft.proto.ErrorCode;
import io.weft.proto.Standing;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Who leads, and at which addresses, as far as this ResourceManager knows. */
public final class KnownLeader {
  /** Every node, ApplicationMaster and client is one. */
  private static final int MAX_WATCHERS = 200_000;

  private final Executor loop;

  /** Belongs to the loop. */
  private final Set<Consumer<Standing>> watchers = new HashSet<>();

  private final AtomicLong takeovers = new AtomicLong();

  private final CompletableFuture<Void> advertised = new CompletableFuture<>();

  private volatile Standing current = Standing.getDefaultInstance();

  public KnownLeader(Executor loop) {
    this.loop = loop;
  }

  /** From any thread. */
  public Standing current() {
    return current;
  }

  /** How often this process has begun to lead. */
  public long takeovers() {
    return takeovers.get();
  }

  /** Adds to what the others learn of this one. It is for start-up, before the election. */
  public void advertise(Consumer<Candidate.Builder> addition) {
    change(
        standing -> {
          Candidate.Builder self = standing.getSelf().toBuilder();
          addition.accept(self);
          standing.setSelf(self);
        });
  }

  public void finishAdvertising() {
    advertised.complete(null);
  }

  /** Until then the standing may lack an address, and a client would take that port to be off. */
  public CompletionStage<Void> whenAdvertised() {
    return advertised;
  }

  /**
   * On the loop. Shows the standing now and as each term begins or ends, and returns what ends
   * that.
   */
  public Runnable watch(Consumer<Standing> watcher) {
    if (watchers.size() >= MAX_WATCHERS) {
      throw new WeftException(
          ErrorCode.OVERLOADED, "The election has " + MAX_WATCHERS + " watchers already.");
    }
    watchers.add(watcher);
    watcher.accept(current);
    return () -> watchers.remove(watcher);
  }

  /** What a caller is told while this ResourceManager does not lead. */
  public WeftException refusal() {
    Standing standing = current;
    String id = standing.getSelf().getId();
    if (id.isEmpty()) {
      return new WeftException(
          ErrorCode.UNAVAILABLE, "The ResourceManager is starting or stopping.");
    }
    Candidate leader = standing.getLeader();
    String news;
    if (standing.getCandidatesCount() == 0) {
      news = "it has no contact with ZooKeeper, or with the store there";
    } else if (!standing.hasLeader() || standing.getActive()) {
      news = "the lead is changing hands";
    } else {
      news = "try " + leader.getId() + " at " + leader.getAddress();
    }
    return new WeftException(ErrorCode.NOT_LEADER, id + " is not the leader: " + news + ".");
  }

  void activate(long epoch) {
    takeovers.incrementAndGet();
    change(standing -> standing.setActive(true).setEpoch(epoch));
  }

  void deactivate() {
    change(standing -> standing.clearActive().clearEpoch());
  }

  void lineUp(List<Candidate> candidates) {
    change(standing -> standing.clearCandidates().addAllCandidates(candidates));
  }

  private synchronized void change(Consumer<Standing.Builder> edit) {
    Standing.Builder next = current.toBuilder().clearLeader();
    edit.accept(next);
    if (next.getActive()) {
      next.setLeader(next.getSelf());
    } else if (next.getCandidatesCount() > 0
        && !next.getCandidates(0).getId().equals(next.getSelf().getId())) {
      next.setLeader(next.getCandidates(0));
    }
    Standing changed = next.build();
    // There may be thousands of watchers, and a takeover must not wait for news of the line.
    boolean leadChanged =
        changed.getActive() != current.getActive() || changed.getEpoch() != current.getEpoch();
    current = changed;
    if (leadChanged) {
      loop.execute(() -> List.copyOf(watchers).forEach(watcher -> watcher.accept(changed)));
    }
  }
}
