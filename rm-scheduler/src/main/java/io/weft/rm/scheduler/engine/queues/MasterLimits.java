package io.weft.rm.scheduler.engine.queues;

import com.google.common.collect.SortedSetMultimap;
import com.google.common.collect.TreeMultimap;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Account;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.UserLimits;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import io.weft.rm.scheduler.policy.Limits;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** Holds ApplicationMasters back while those of their leaf, or of their user, hold all they may. */
public final class MasterLimits {
  /** The applications of one leaf that wait for their ApplicationMasters to be admitted. */
  private static final class Waiting {
    private final NavigableSet<SchedulerApplication> inLine =
        new TreeSet<>(SchedulerApplication.START_ORDER);

    /** Those that were found at their user's limit, and let others pass. */
    private final SortedSetMultimap<String, SchedulerApplication> setAside =
        TreeMultimap.create(Comparator.naturalOrder(), SchedulerApplication.START_ORDER);

    /** Puts the user's first one back in line. */
    void retry(String user) {
      SortedSet<SchedulerApplication> ofUser = setAside.get(user);
      if (!ofUser.isEmpty()) {
        inLine.add(ofUser.first());
        ofUser.remove(ofUser.first());
      }
    }
  }

  /** A leaf's first ApplicationMaster may exceed its limit until they all hold this much. */
  private static final double MOST_FOR_ALL_MASTERS = 0.75;

  private final SchedulerContext context;
  private final Map<QueueAccount, Waiting> waiting = new LinkedHashMap<>();
  private final Deque<QueueAccount> leavesToCheck = new ArrayDeque<>();
  private final Runnable recheckAllSoon;

  public MasterLimits(SchedulerContext context) {
    this.context = context;
    this.recheckAllSoon =
        context.timers().coalescing(SchedulerContext.SWEEP_INTERVAL_MS, this::recheckAll);
  }

  void add(Demand master) {
    QueueAccount leaf = master.account().above();
    waiting.computeIfAbsent(leaf, key -> new Waiting()).inLine.add(master.application());
    leavesToCheck.add(leaf);
  }

  public void remove(Demand master) {
    Waiting ofLeaf = waiting.get(master.account().above());
    if (ofLeaf != null) {
      ofLeaf.inLine.remove(master.application());
      ofLeaf.setAside.remove(master.application().user(), master.application());
    }
  }

  /** The application is leaving its queue. */
  void withdraw(SchedulerApplication application) {
    Optional.ofNullable(application.masterDemand()).ifPresent(this::remove);
    application.accounts().forEach(this::recheck);
  }

  /** Its user and its leaf may have room for another ApplicationMaster now, and so might others. */
  public void recheck(ApplicationAccount account) {
    Waiting ofLeaf = waiting.get(account.above());
    if (ofLeaf != null) {
      ofLeaf.retry(account.application().user());
      leavesToCheck.add(account.above());
    }
    if (!waiting.isEmpty()) {
      recheckAllSoon.run();
    }
  }

  public void recheckAll() {
    waiting.values().forEach(each -> List.copyOf(each.setAside.keySet()).forEach(each::retry));
    leavesToCheck.addAll(waiting.keySet());
  }

  /** Admits those that there is room for, in each leaf where something has changed. */
  public void admit() {
    for (QueueAccount leaf = leavesToCheck.poll(); leaf != null; leaf = leavesToCheck.poll()) {
      Waiting ofLeaf = waiting.get(leaf);
      if (ofLeaf != null) {
        admit(ofLeaf);
        // A user's limit rises as others stop asking.
        leaf.users().whenFewerCompete(ofLeaf.setAside.isEmpty() ? () -> {} : recheckAllSoon);
        if (ofLeaf.inLine.isEmpty() && ofLeaf.setAside.isEmpty()) {
          waiting.remove(leaf);
        }
      }
    }
  }

  private void admit(Waiting ofLeaf) {
    while (!ofLeaf.inLine.isEmpty()) {
      SchedulerApplication first = ofLeaf.inLine.first();
      Demand master = Objects.requireNonNull(first.masterDemand());
      if (!hasRoomFor(master)) {
        return;
      }
      ofLeaf.inLine.remove(first);
      if (userHasRoomFor(master)) {
        master.admit();
        ofLeaf.retry(first.user());
      } else {
        ofLeaf.setAside.put(first.user(), first);
      }
    }
  }

  /** The most that the ApplicationMasters of the account's user may hold in its leaf. */
  public static Resources limitOfUser(ApplicationAccount account) {
    QueueAccount leaf = account.above();
    double share = leaf.definition().limits().masterShare().fraction();
    return account
        .user()
        .masterFactor()
        .map(factor -> leaf.guarantee().scaled(share * factor))
        .orElseGet(() -> limitOf(leaf));
  }

  /** A user's first one is always let through, or one larger than the limit could starve. */
  public boolean userHasRoomFor(Demand master) {
    UserLimits.UserAccount user = master.account().user();
    if (user.usage().masters().isNone()) {
      return true;
    }
    Resources limit = limitOfUser(master.account());
    return limitOf(master.account().above()).fitsIn(limit)
        || mastersWith(master, user).fitsIn(limit);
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

  /** The memory and vcores that the account's ApplicationMasters would hold, with one more. */
  public Resources mastersWith(Demand master, Account account) {
    Resources all = account.usage().masters().plus(master.size());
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
