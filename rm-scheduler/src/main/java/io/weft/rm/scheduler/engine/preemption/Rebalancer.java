package io.weft.rm.scheduler.engine.preemption;

import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.placement.PlacedContainers;
import io.weft.rm.scheduler.engine.placement.Reservations;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import io.weft.rm.scheduler.policy.QueueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Moves room in one partition from those above their share to those who wait: by telling them their
 * surplus and, where it is on, by preemption. It looks at every application, so it runs a few times
 * a second at most, and never while nobody waits.
 */
public final class Rebalancer {
  private static final long NEVER = Long.MAX_VALUE;

  /** Spaces the sweeps so that they take only a few percent of the event loop at any size. */
  private static final int APPLICATIONS_PER_MS = 10;

  /** Long enough for an ApplicationMaster that is working by itself to withdraw its asks. */
  private static final long DEADLOCK_TIMEOUT_MS = 15_000;

  private final SchedulerContext context;
  private final Reservations reservations;
  private final Evictor evictor;
  private final SurplusTracker surpluses;
  private FairShares shares = FairShares.NONE;
  private long dividedAtRevision = -1;
  private long nextDivisionMs = Long.MIN_VALUE;
  private long nextPreemptionMs = Long.MIN_VALUE;
  private long deadlockEndsMs = NEVER;
  private Timer wake = Timer.NONE;

  public Rebalancer(
      SchedulerContext context, PlacedContainers containers, Reservations reservations) {
    this.context = context;
    this.reservations = reservations;
    this.evictor = new Evictor(context, reservations, new VictimSelector(containers, reservations));
    this.surpluses = new SurplusTracker(context.decisions());
  }

  /** What the application was last told that it holds above its share. */
  public Resources surplusOf(ApplicationAccount account) {
    return surpluses.of(account);
  }

  /** To be called when nothing more can be granted. Returns whether that may have changed. */
  public boolean run(QueueAccount root) {
    wake.cancel();
    if (root.usage().pending().isNone()) {
      surpluses.clear();
      shares = FairShares.NONE;
      deadlockEndsMs = NEVER;
      return false;
    }
    long revision = root.partition().revision();
    if (dueMs(root) <= context.nowMs()) {
      rebalance(root);
    }
    long dueMs = dueMs(root);
    if (dueMs != NEVER) {
      wake = context.timers().after(dueMs - context.nowMs(), () -> {});
    }
    return root.partition().revision() != revision;
  }

  /** Preemptions under way are checked against these shares when their grace period ends. */
  public void divide(QueueAccount root) {
    shares = FairShares.below(root);
  }

  private long dueMs(QueueAccount root) {
    long divisionMs = root.partition().revision() == dividedAtRevision ? NEVER : nextDivisionMs;
    long preemptionMs = context.layout().preemption().isEmpty() ? NEVER : nextPreemptionMs;
    return Math.min(deadlockEndsMs, Math.min(divisionMs, preemptionMs));
  }

  private void rebalance(QueueAccount root) {
    long nowMs = context.nowMs();
    dividedAtRevision = root.partition().revision();
    divide(root);
    List<ApplicationAccount> applications = shares.applications();
    nextDivisionMs =
        nowMs
            + Math.max(
                SchedulerContext.SWEEP_INTERVAL_MS, applications.size() / APPLICATIONS_PER_MS);
    List<ApplicationAccount> borrowers = borrowersFrom(root);
    surpluses.update(shares, borrowers);
    Optional<QueueLayout.PreemptionTiming> timing = context.layout().preemption();
    if (timing.isPresent() && nowMs >= nextPreemptionMs) {
      nextPreemptionMs = nowMs + timing.get().interval().toMillis();
      preempt(root, borrowers, timing.get());
    }
    if (!borrowers.isEmpty() || !isDeadlocked(root, applications)) {
      deadlockEndsMs = NEVER;
    } else if (deadlockEndsMs == NEVER) {
      deadlockEndsMs = nowMs + DEADLOCK_TIMEOUT_MS;
    } else if (nowMs >= deadlockEndsMs) {
      deadlockEndsMs = NEVER;
      endDeadlock(applications);
    }
  }

  /** First loans are taken back, then room moves between queues, and last within them. */
  private void preempt(
      QueueAccount root, List<ApplicationAccount> borrowers, QueueLayout.PreemptionTiming timing) {
    ClaimSearch search = new ClaimSearch(root.partition(), reservations, evictor, timing.grace());
    new LoanReclaimer(shares, search).run(borrowers);
    new Preemptor(root, () -> shares, search, timing, context.nowMs()).run();
    for (QueueAccount leaf :
        shares.applications().stream().map(ApplicationAccount::above).distinct().toList()) {
      leaf.definition()
          .preemption()
          .withinQueue()
          .ifPresent(rules -> new IntraQueuePreemptor(leaf, rules, search).run());
    }
  }

  /** The accounts that hold what the partition has lent. */
  private static List<ApplicationAccount> borrowersFrom(QueueAccount root) {
    Partition loans = root.partition().loans();
    if (!loans.isOfLoans() || root.queue().account(loans).usage().tasks() == 0) {
      return List.of();
    }
    return root.queue()
        .subtree()
        .flatMap(queue -> queue.account(loans).applications().stream())
        .filter(account -> account.usage().tasks() > 0)
        .toList();
  }

  /** Whether several applications hold only their ApplicationMasters, and each waits for more. */
  private static boolean isDeadlocked(QueueAccount root, List<ApplicationAccount> applications) {
    if (root.usage().tasks() > 0 || !root.usage().promised().isNone()) {
      return false;
    }
    List<ApplicationAccount> holders = holders(applications);
    return holders.size() > 1
        && holders.stream().noneMatch(account -> account.usage().pending().isNone())
        && holders.stream().noneMatch(account -> account.application().isBorrowing());
  }

  /**
   * Ends the one deadlock that limits cannot prevent: ApplicationMasters that are placed so that
   * none of them has room for a task. The younger make way for the oldest, even if preemption is
   * off.
   */
  private void endDeadlock(List<ApplicationAccount> applications) {
    List<ApplicationAccount> holders = holders(applications);
    ApplicationAccount oldest =
        Collections.min(
            holders,
            Comparator.comparing(
                ApplicationAccount::application, SchedulerApplication.START_ORDER));
    String reason =
        "Preempted for %s: ApplicationMasters left no room for any task."
            .formatted(oldest.application().id());
    for (Demand demand : List.copyOf(oldest.demands())) {
      List<SchedulerNode> nodes = new ArrayList<>(oldest.partition().nodes());
      nodes.removeIf(node -> !node.isUsable() || !demand.permits(node));
      VictimSelector.Eligibility ofOthers = (victim, taken) -> !victim.account().equals(oldest);
      if (demand.isAdmitted()
          && evictor.claim(
              demand,
              nodes,
              new ClaimSearch.Grounds(ofOthers, reason, () -> true),
              Duration.ZERO)) {
        return;
      }
    }
  }

  private static List<ApplicationAccount> holders(List<ApplicationAccount> applications) {
    return applications.stream().filter(account -> !account.usage().used().isNone()).toList();
  }
}
