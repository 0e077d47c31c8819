package io.weft.rm.election;

import io.weft.common.cluster.ClusterKeys;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.ThreadEventLoop;
import io.weft.proto.HandOverRequest;
import io.weft.proto.HandOverResponse;
import io.weft.proto.Standing;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.core.CoreRecovery;
import io.weft.rm.scheduler.User;
import io.weft.rm.store.StoreReplica;
import io.weft.rm.store.ZooKeeperConnection;
import io.weft.rm.users.UserResolver;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gains and gives up the lead, on a thread of its own, which waits on ZooKeeper. */
public final class Leadership implements AutoCloseable {
  private static final int MAX_WAITING = 100;
  private static final long CLOSE_WAIT_SECONDS = 2;

  /** Half of what a container's id can hold. A node that claims more is not believed. */
  private static final long MAX_CREDIBLE_EPOCH = 1 << 22;

  private final CoreAccess access;
  private final KnownLeader knownLeader;
  private final Consumer<Throwable> onFault;
  private final ThreadEventLoop thread;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** Both belong to the thread. */
  private @Nullable TermRunner terms;

  private @Nullable Election election;

  /** {@code onFault} is told of what the daemon cannot outlive. */
  public Leadership(CoreAccess access, KnownLeader knownLeader, Consumer<Throwable> onFault) {
    this.access = access;
    this.knownLeader = knownLeader;
    this.onFault = onFault;
    this.thread = new ThreadEventLoop("election", MAX_WAITING, onFault);
  }

  /**
   * For a single ResourceManager. It waits for nobody, leads on while ZooKeeper is away, and stops
   * if it is replaced. What this returns completes once it serves.
   */
  public CompletableFuture<Void> leadUnopposed(
      ZooKeeperConnection ensemble, CoreRecovery recovery) {
    return thread.request(
        () -> {
          terms = new TermRunner(ensemble, access, knownLeader, recovery);
          return terms.begin(
              new TermRunner.RightToLead(Optional.empty(), () -> true, onFault),
              StoreReplica.of(ensemble.znodes(), ensemble.secrets()));
        });
  }

  /**
   * For one of several. It leads whenever its turn comes, and waits for a ZooKeeper that is away.
   * What this returns fails if it is already plain that it can never take part.
   *
   * @param admission runs each time before it joins the line, and throws to keep it out
   */
  public CompletableFuture<Standing> standForElection(
      ZooKeeperConnection ensemble, Runnable admission, CoreRecovery recovery) {
    return thread.query(
        () -> {
          terms = new TermRunner(ensemble, access, knownLeader, recovery);
          election = new Election(ensemble, admission, terms, knownLeader, access.loop(), thread);
          election.start();
          return knownLeader.current();
        });
  }

  /** Answers with the one that is to lead, once this one no longer does. */
  public CompletableFuture<HandOverResponse> handOver(User user, HandOverRequest request) {
    UserResolver.requireAdministrator(user);
    return thread.query(
        () -> {
          if (election == null) {
            throw WeftException.invalidRequest(
                "There is no standby, since " + ClusterKeys.HA_ENABLED.name() + " is not true.");
          }
          return HandOverResponse.newBuilder().setSuccessor(election.handOver(request)).build();
        });
  }

  /** A node that has obeyed a higher epoch shows that this leader, or else its store, is behind. */
  public void heardOfEpoch(long obeyed) {
    boolean isHigher =
        knownLeader.current().getActive() && obeyed > knownLeader.current().getEpoch();
    if (isHigher && obeyed <= MAX_CREDIBLE_EPOCH) {
      thread.execute(() -> Optional.ofNullable(terms).ifPresent(its -> its.restartAbove(obeyed)));
    }
  }

  /** Ends the term and leaves the line, so that a standby takes over at once. */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    access.shut();
    CompletableFuture<Void> left = CompletableFuture.runAsync(this::leave, thread);
    thread.close();
    // It may be waiting for a ZooKeeper that is away, and then there is nothing to hand over.
    left.completeOnTimeout(null, CLOSE_WAIT_SECONDS, TimeUnit.SECONDS).join();
  }

  private void leave() {
    Optional.ofNullable(election).ifPresent(Election::close);
    Optional.ofNullable(terms).ifPresent(TermRunner::end);
  }
}
