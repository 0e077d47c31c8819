package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Limits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Holds applications back before they compete for room: first by the limits on how many run, then
 * by the limit on what a leaf's ApplicationMasters may hold.
 */
final class Turns {
  /** A leaf's first ApplicationMaster may exceed its limit until they all hold this much. */
  static final double MOST_FOR_ALL_MASTERS = 0.75;

  private final Context context;
  private final Map<String, Turnstile> byUser = new HashMap<>();
  private final Set<QueueAccount> leavesWithWaitingMasters = new LinkedHashSet<>();
  private final Deque<QueueAccount> leavesToCheck = new ArrayDeque<>();
  private final Runnable checkAllLeavesSoon;

  Turns(Context context) {
    this.context = context;
    this.checkAllLeavesSoon =
        context.alarms.coalescing(Context.SWEEP_INTERVAL_MS, this::checkAllLeaves);
  }

  /** Lines the application up in its queue. One that has had its turn keeps it. */
  void enter(Application application) {
    Optional<Turnstile> full =
        turnstiles(application).stream().filter(Turnstile::isFull).findFirst();
    if (full.isPresent() && !application.hasTurn) {
      application.heldAt = full.get();
      full.get().waiting.add(application);
      return;
    }
    application.hasTurn = true;
    turnstiles(application).forEach(turnstile -> turnstile.inside.add(application));
    application.demands().forEach(this::offer);
  }

  /** Takes it out of every line, and returns the turnstiles to {@link #advance} afterwards. */
  List<Turnstile> withdraw(Application application) {
    if (application.heldAt != null) {
      application.heldAt.waiting.remove(application);
      application.heldAt = null;
    }
    if (application.masterDemand != null) {
      application.masterDemand.account.above().waitingMasters.remove(application);
    }
    application.accounts.values().forEach(account -> mastersChanged(account.above()));
    List<Turnstile> turnstiles = turnstiles(application);
    turnstiles.forEach(turnstile -> turnstile.inside.remove(application));
    byUser.computeIfPresent(
        application.user(),
        (user, turnstile) ->
            turnstile.inside.isEmpty() && turnstile.waiting.isEmpty() ? null : turnstile);
    return turnstiles;
  }

  /** Lets the first of those who wait at any of them try again, for as long as there is room. */
  void advance(List<Turnstile> turnstiles) {
    while (true) {
      Optional<Turnstile> open =
          turnstiles.stream()
              .filter(turnstile -> !turnstile.isFull() && !turnstile.waiting.isEmpty())
              .min(Comparator.comparing(each -> each.waiting.first(), Application.TURN_ORDER));
      if (open.isEmpty()) {
        return;
      }
      Application next = open.get().waiting.first();
      open.get().waiting.remove(next);
      next.heldAt = null;
      enter(next);
    }
  }

  /** Admits the demand as soon as nothing holds it back. */
  void offer(Demand demand) {
    if (!demand.application().hasTurn || demand.isAdmitted()) {
      return;
    }
    if (demand.master) {
      QueueAccount leaf = demand.account.above();
      leaf.waitingMasters.add(demand.application());
      leavesWithWaitingMasters.add(leaf);
      leavesToCheck.add(leaf);
    } else {
      demand.admit();
    }
  }

  /** The leaf may have room for another ApplicationMaster now, and so might other leaves. */
  void mastersChanged(QueueAccount leaf) {
    if (!leavesWithWaitingMasters.isEmpty()) {
      leavesToCheck.add(leaf);
      checkAllLeavesSoon.run();
    }
  }

  void checkAllLeaves() {
    leavesToCheck.addAll(leavesWithWaitingMasters);
  }

  void admitMasters() {
    for (QueueAccount leaf = leavesToCheck.poll(); leaf != null; leaf = leavesToCheck.poll()) {
      while (!leaf.waitingMasters.isEmpty()) {
        Application next = leaf.waitingMasters.first();
        Demand master = Objects.requireNonNull(next.masterDemand);
        if (!hasRoomFor(master)) {
          break;
        }
        leaf.waitingMasters.remove(next);
        master.admit();
      }
      if (leaf.waitingMasters.isEmpty()) {
        leavesWithWaitingMasters.remove(leaf);
      }
    }
  }

  /** The most that the leaf's ApplicationMasters may hold. */
  static Resources masterLimit(QueueAccount leaf) {
    Limits.MasterShare share = leaf.queue.definition.limits().masterShare();
    Resources base = leaf.maximum();
    if (share.ofFairShare()) {
      Resources fair = Vectors.scaled(leaf.partition.total(), leaf.queue.shareAmongBusy());
      base = base.min(fair.max(leaf.guarantee()));
    }
    return Vectors.scaled(base, share.fraction());
  }

  /** The memory and vcores that ApplicationMasters would hold, with one more. */
  Resources mastersWith(Demand master, QueueAccount queue) {
    Resources all = queue.ledger().masters().plus(master.size);
    return context.needOf(Resources.of(all.memoryMb(), all.vcores()));
  }

  boolean hasRoomFor(Demand master) {
    QueueAccount leaf = master.account.above();
    if (leaf.queue.definition.limits().masterShare().equals(Limits.MasterShare.ALL)
        || mastersWith(master, leaf).fitsIn(masterLimit(leaf))) {
      return true;
    }
    QueueAccount root = leaf.root();
    Resources mostForAll = Vectors.scaled(leaf.partition.total(), MOST_FOR_ALL_MASTERS);
    return root.ledger().masters().isNone()
        || (leaf.ledger().masters().isNone() && mastersWith(master, root).fitsIn(mostForAll));
  }

  private List<Turnstile> turnstiles(Application application) {
    List<Turnstile> turnstiles = new ArrayList<>();
    application.queue.lineage().forEach(queue -> turnstiles.add(queue.running));
    turnstiles.add(
        byUser.computeIfAbsent(
            application.user(),
            user ->
                new Turnstile(
                    "user " + user, context.layout().runningLimitOfUser().applyAsInt(user))));
    return turnstiles;
  }
}
