package io.weft.rm.scheduler.engine;

import io.weft.rm.scheduler.policy.QueueLayout.PreemptionTiming;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Moves room from those above their share to those who wait: by telling them their surplus and,
 * where it is on, by preemption. It looks at every application, so it runs a few times a second at
 * most, and never in a partition where nobody waits.
 */
final class Balancer {
  private final class Watch {
    final Surpluses surpluses = new Surpluses(context);
    long dividedAtRevision = -1;
    long nextDivisionMs = Long.MIN_VALUE;
    long nextPreemptionMs = Long.MIN_VALUE;
    Alarms.Alarm wake = Alarms.NEVER;
  }

  private final Context context;
  private final Cluster cluster;

  private final Map<Partition, Watch> watches = new HashMap<>();

  Balancer(Context context, Cluster cluster) {
    this.context = context;
    this.cluster = cluster;
  }

  /** To be called when nothing more can be granted. */
  void run() {
    for (Partition partition : cluster.partitions()) {
      balance(cluster.root(partition), watches.computeIfAbsent(partition, key -> new Watch()));
    }
  }

  private void balance(QueueAccount root, Watch watch) {
    watch.wake.cancel();
    if (root.ledger().pending().isNone()) {
      if (!watch.surpluses.isEmpty()) {
        watch.surpluses.update(List.of());
      }
      return;
    }
    long nowMs = context.nowMs();
    Optional<PreemptionTiming> timing = context.layout().preemption();
    boolean preemptNow = timing.isPresent() && nowMs >= watch.nextPreemptionMs;
    if (preemptNow || (isStale(root, watch) && nowMs >= watch.nextDivisionMs)) {
      List<ApplicationAccount> applications = Entitlements.divide(root);
      watch.surpluses.update(applications);
      if (preemptNow) {
        watch.nextPreemptionMs = nowMs + timing.get().interval().toMillis();
      }
      watch.dividedAtRevision = root.partition.revision;
      watch.nextDivisionMs = nowMs + Context.SWEEP_INTERVAL_MS;
    }
    long wakeMs =
        Math.min(
            isStale(root, watch) ? watch.nextDivisionMs : Long.MAX_VALUE,
            timing.isPresent() ? watch.nextPreemptionMs : Long.MAX_VALUE);
    if (wakeMs != Long.MAX_VALUE) {
      watch.wake = context.alarms.after(wakeMs - nowMs, () -> {});
    }
  }

  private static boolean isStale(QueueAccount root, Watch watch) {
    return root.partition.revision != watch.dividedAtRevision;
  }
}
