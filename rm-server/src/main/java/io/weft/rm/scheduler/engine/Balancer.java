package io.weft.rm.scheduler.engine;

import io.weft.rm.scheduler.policy.QueueLayout.PreemptionTiming;
import java.util.List;
import java.util.Optional;

/**
 * Moves room in one partition from those above their share to those who wait: by telling them their
 * surplus and, where it is on, by preemption. It looks at every application, so it runs a few times
 * a second at most, and never while nobody waits.
 */
final class Balancer {
  private static final long NEVER = Long.MAX_VALUE;

  /** Spaces the sweeps so that they take only a few percent of the event loop at any size. */
  private static final int APPLICATIONS_PER_MS = 10;

  private final Context context;
  private final Evictions evictions;
  private final Surpluses surpluses;
  private long dividedAtRevision = -1;
  private long nextDivisionMs = Long.MIN_VALUE;
  private long nextPreemptionMs = Long.MIN_VALUE;
  private long stalemateEndsMs = NEVER;
  private Alarms.Alarm wake = Alarms.NEVER;

  Balancer(Context context, Evictions evictions) {
    this.context = context;
    this.evictions = evictions;
    this.surpluses = new Surpluses(context);
  }

  /** To be called when nothing more can be granted. Returns whether that may have changed. */
  boolean run(QueueAccount root) {
    wake.cancel();
    if (root.ledger().pending().isNone()) {
      surpluses.clear();
      stalemateEndsMs = NEVER;
      return false;
    }
    long revision = root.partition.revision;
    if (dueMs(root) <= context.nowMs()) {
      rebalance(root);
    }
    long dueMs = dueMs(root);
    if (dueMs != NEVER) {
      wake = context.alarms.after(dueMs - context.nowMs(), () -> {});
    }
    return root.partition.revision != revision;
  }

  private long dueMs(QueueAccount root) {
    long divisionMs = root.partition.revision == dividedAtRevision ? NEVER : nextDivisionMs;
    long preemptionMs = context.layout().preemption().isEmpty() ? NEVER : nextPreemptionMs;
    return Math.min(stalemateEndsMs, Math.min(divisionMs, preemptionMs));
  }

  private void rebalance(QueueAccount root) {
    long nowMs = context.nowMs();
    dividedAtRevision = root.partition.revision;
    Entitlements entitlements = new Entitlements(root);
    entitlements.apply();
    List<ApplicationAccount> applications = entitlements.applications();
    nextDivisionMs =
        nowMs + Math.max(Context.SWEEP_INTERVAL_MS, applications.size() / APPLICATIONS_PER_MS);
    surpluses.update(applications);

    Optional<PreemptionTiming> timing = context.layout().preemption();
    if (timing.isPresent() && nowMs >= nextPreemptionMs) {
      nextPreemptionMs = nowMs + timing.get().interval().toMillis();
      new Preemptor(context, evictions, timing.get(), root, applications).run();
    }

    if (!Stalemates.exists(root, applications)) {
      stalemateEndsMs = NEVER;
    } else if (stalemateEndsMs == NEVER) {
      stalemateEndsMs = nowMs + Stalemates.PATIENCE_MS;
    } else if (nowMs >= stalemateEndsMs) {
      stalemateEndsMs = NEVER;
      Stalemates.end(applications, evictions);
    }
  }
}
