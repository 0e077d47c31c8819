package io.weft.rm.scheduler.engine.preemption;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Account;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.Schedulable;
import io.weft.rm.scheduler.engine.accounts.ShareAccount;
import io.weft.rm.scheduler.engine.accounts.UserLimits.UserAccount;
import io.weft.rm.scheduler.policy.Measure;
import io.weft.rm.scheduler.policy.Ordering;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Works out what each queue and application would hold if the partition were shared out afresh,
 * given what they all want. Allocation needs none of this; giving room back does.
 */
public final class FairShares {
  static final FairShares NONE = new FairShares();

  /** Differences between fractions of a partition that are only rounding. */
  static final double NOISE = 1e-9;

  /** What each would hold if nobody competed. */
  private final Map<ShareAccount, Resources> wishes = new HashMap<>();

  private final Map<ShareAccount, Double> shares = new HashMap<>();
  private final List<ApplicationAccount> applications = new ArrayList<>();

  private FairShares() {}

  /** It changes no account, so a report can ask at any time. */
  public static FairShares below(QueueAccount root) {
    FairShares result = new FairShares();
    result.sumWishes(root);
    result.shares.put(root, Math.min(root.size(root.maximum()), root.size(result.wishOf(root))));
    result.divideBelow(root);
    return result;
  }

  /** As a fraction of the partition, by {@link ShareAccount#size}. */
  public double of(ShareAccount account) {
    return shares.getOrDefault(account, 0.0);
  }

  /** The applications that hold or want anything. */
  List<ApplicationAccount> applications() {
    return applications;
  }

  private Resources wishOf(ShareAccount account) {
    return wishes.getOrDefault(account, Resources.NONE);
  }

  private void sumWishes(QueueAccount queue) {
    Resources wish = Resources.NONE;
    for (QueueAccount child : queue.children()) {
      sumWishes(child);
      wish = wish.plus(wishOf(child));
    }
    Map<UserAccount, List<ApplicationAccount>> byUser = new LinkedHashMap<>();
    for (ApplicationAccount account : queue.activeApplications()) {
      wishes.put(account, within(account.usage().used().plus(account.usage().pending()), account));
      if (!wishOf(account).isNone()) {
        applications.add(account);
        byUser.computeIfAbsent(account.user(), user -> new ArrayList<>()).add(account);
      }
    }
    for (Map.Entry<UserAccount, List<ApplicationAccount>> user : byUser.entrySet()) {
      applyUserLimit(queue, user.getKey(), user.getValue());
      for (ApplicationAccount account : user.getValue()) {
        wish = wish.plus(wishOf(account));
      }
    }
    wishes.put(queue, within(wish, queue));
  }

  private static Resources within(Resources wish, Account account) {
    return account.isCapped() ? wish.min(account.maximum()) : wish;
  }

  /** Cuts the wishes of a user's applications down to their parts of the user's limit. */
  private void applyUserLimit(
      QueueAccount leaf, UserAccount user, List<ApplicationAccount> accounts) {
    double limit = user.limit();
    boolean binds = leaf.users().isLimitedByFactor() || leaf.users().competitors() > 1;
    if (binds && accounts.stream().mapToDouble(each -> each.size(wishOf(each))).sum() > limit) {
      share(limit, accounts, leaf.definition().ordering());
      for (ApplicationAccount account : accounts) {
        double size = account.size(wishOf(account));
        wishes.put(account, wishOf(account).scaled(size == 0 ? 1 : of(account) / size));
      }
    }
  }

  private void divideBelow(QueueAccount queue) {
    List<QueueAccount> children = queue.children();
    List<? extends ShareAccount> parts =
        queue.hasChildQueues() ? children : List.copyOf(queue.activeApplications());
    // Dominant shares of different resources add up to more than the dominant share of their sum.
    // The parts are scaled likewise, or some would seem to be over their share for ever.
    double whole = queue.size(queue.usage().used());
    double sum = parts.stream().mapToDouble(part -> part.size(part.usage().used())).sum();
    Ordering ordering = queue.definition().ordering();
    boolean additive =
        ordering.measure() == Measure.MEMORY && queue.ordering().measure() == Measure.MEMORY;
    share(of(queue) * (additive || whole == 0 ? 1 : sum / whole), parts, ordering);
    children.forEach(this::divideBelow);
  }

  /** Guarantees come first, then each priority in turn. */
  private void share(double amount, List<? extends ShareAccount> accounts, Ordering ordering) {
    List<Part> parts =
        accounts.stream().map(account -> Part.of(account, wishOf(account), ordering)).toList();
    double floors = parts.stream().mapToDouble(Part::floor).sum();
    double scale = floors > amount ? amount / floors : 1;
    parts.forEach(part -> shares.put(part.account(), part.floor() * scale));
    double left = amount - floors;
    for (List<Part> tier : tiers(parts, ordering)) {
      if (left <= 0) {
        return;
      }
      left -= fill(tier, left);
    }
  }

  private static Collection<List<Part>> tiers(List<Part> parts, Ordering ordering) {
    if (ordering.servesInTurn()) {
      Map<Schedulable.Position, List<Part>> inTurn = new TreeMap<>();
      parts.forEach(part -> inTurn.put(part.account().position(), List.of(part)));
      return inTurn.values();
    }
    Map<Integer, List<Part>> byPriority = new TreeMap<>(Comparator.reverseOrder());
    for (Part part : parts) {
      byPriority.computeIfAbsent(part.account().priority(), key -> new ArrayList<>()).add(part);
    }
    return byPriority.values();
  }

  /** Raises a common level until the parts have taken the extra, and returns what they took. */
  private double fill(List<Part> parts, double extra) {
    double low = 1e-20;
    double high = 1e20;
    if (takenAt(parts, high) > extra) {
      for (int halving = 0; halving < 48; halving++) {
        double level = Math.sqrt(low * high);
        if (takenAt(parts, level) > extra) {
          high = level;
        } else {
          low = level;
        }
      }
    }
    for (Part part : parts) {
      shares.put(part.account(), part.at(high));
    }
    return takenAt(parts, high);
  }

  private static double takenAt(List<Part> parts, double level) {
    double taken = 0;
    for (Part part : parts) {
      taken += part.at(level) - part.floor();
    }
    return taken;
  }

  private record Part(ShareAccount account, double floor, double ceiling, double weight) {
    /** So that those of no weight still get what nobody else wants. */
    private static final double LEAST_WEIGHT = 1e-12;

    static Part of(ShareAccount account, Resources wish, Ordering ordering) {
      double ceiling = account.size(wish);
      Resources floor =
          account instanceof ApplicationAccount
              ? account.usage().masters().min(account.usage().used())
              : account.guarantee();
      double weight = Math.max(LEAST_WEIGHT, ordering.weight(account.claim()));
      return new Part(account, Math.min(ceiling, account.size(floor)), ceiling, weight);
    }

    double at(double level) {
      return Math.max(floor, Math.min(ceiling, weight * level));
    }
  }
}
