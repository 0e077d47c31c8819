package io.weft.rm.scheduler.engine.queues;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import io.weft.rm.scheduler.policy.Limits;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;

/** Holds ApplicationMasters back while those of their leaf hold all that they may. */
public final class MasterLimits {
  /** A leaf's first ApplicationMaster may exceed its limit until they all hold this much. */
  private static final double MOST_FOR_ALL_MASTERS = 0.75;

  private final SchedulerContext context;
  private final Map<QueueAccount, NavigableSet<SchedulerApplication>> waiting =
      new LinkedHashMap<>();
  private final Deque<QueueAccount> leavesToCheck = new ArrayDeque<>();
  private final Runnable recheckAllSoon;

  public MasterLimits(SchedulerContext context) {
    this.context = context;
    this.recheckAllSoon =
        context.timers().coalescing(SchedulerContext.SWEEP_INTERVAL_MS, this::recheckAll);
  }

  void add(Demand master) {
    QueueAccount leaf = master.account().above();
    waiting
        .computeIfAbsent(leaf, key -> new TreeSet<>(SchedulerApplication.START_ORDER))
        .add(master.application());
    leavesToCheck.add(leaf);
  }

  public void remove(Demand master) {
    NavigableSet<SchedulerApplication> applications = waiting.get(master.account().above());
    if (applications != null) {
      applications.remove(master.application());
    }
  }

  /** The application is leaving its queue. */
  void withdraw(SchedulerApplication application) {
    Optional.ofNullable(application.masterDemand()).ifPresent(this::remove);
    application.accounts().forEach(account -> recheck(account.above()));
  }

  /** The leaf may have room for another ApplicationMaster now, and so might other leaves. */
  public void recheck(QueueAccount leaf) {
    if (!waiting.isEmpty()) {
      leavesToCheck.add(leaf);
      recheckAllSoon.run();
    }
  }

  public void recheckAll() {
    leavesToCheck.addAll(waiting.keySet());
  }

  /** Admits those that there is room for, in each leaf where something has changed. */
  public void admit() {
    for (QueueAccount leaf = leavesToCheck.poll(); leaf != null; leaf = leavesToCheck.poll()) {
      NavigableSet<SchedulerApplication> applications =
          waiting.getOrDefault(leaf, Collections.emptyNavigableSet());
      while (!applications.isEmpty()) {
        Demand master = Objects.requireNonNull(applications.first().masterDemand());
        if (!hasRoomFor(master)) {
          break;
        }
        applications.remove(master.application());
        master.admit();
      }
      if (applications.isEmpty()) {
        waiting.remove(leaf);
      }
    }
  }

  /** The most that the leaf's ApplicationMasters may hold. */
  public static Resources limitOf(QueueAccount leaf) {
    Limits.MasterShare share = leaf.definition().limits().masterShare();
    Resources base = leaf.maximum();
    if (share.ofFairShare()) {
      Resources fair = leaf.partition().total().scaled(leaf.queue().shareAmongBusy());
      base = base.min(fair.max(leaf.guarantee()));
    }
    return base.scaled(share.fraction());
  }

  /** The memory and vcores that the queue's ApplicationMasters would hold, with one more. */
  public Resources mastersWith(Demand master, QueueAccount queue) {
    Resources all = queue.usage().masters().plus(master.size());
    return context.needOf(Resources.of(all.memoryMb(), all.vcores()));
  }

  public boolean hasRoomFor(Demand master) {
    QueueAccount leaf = master.account().above();
    if (leaf.definition().limits().masterShare().equals(Limits.MasterShare.ALL)
        || mastersWith(master, leaf).fitsIn(limitOf(leaf))) {
      return true;
    }
    QueueAccount root = leaf.root();
    Resources mostForAll = leaf.partition().total().scaled(MOST_FOR_ALL_MASTERS);
    return root.usage().masters().isNone()
        || (leaf.usage().masters().isNone() && mastersWith(master, root).fitsIn(mostForAll));
  }
}
