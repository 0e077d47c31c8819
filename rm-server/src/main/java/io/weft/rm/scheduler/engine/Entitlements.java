package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Measure;
import io.weft.rm.scheduler.policy.Ordering;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Works out what each queue and application would hold if the partition were shared out afresh,
 * given what they all want. Allocation needs none of this; giving room back does.
 */
final class Entitlements {
  /** Differences between fractions of a partition that are only rounding. */
  static final double NOISE = 1e-9;

  private Entitlements() {}

  /** Returns the applications that hold or want anything. */
  static List<ApplicationAccount> divide(QueueAccount root) {
    List<ApplicationAccount> applications = new ArrayList<>();
    sumWishes(root, applications);
    root.entitlement = Math.min(root.size(root.maximum()), root.size(root.wish));
    divideBelow(root);
    return applications;
  }

  private static void sumWishes(QueueAccount queue, List<ApplicationAccount> applications) {
    Resources wish = Resources.NONE;
    for (QueueAccount child : queue.children()) {
      sumWishes(child, applications);
      wish = Vectors.sum(wish, child.wish);
    }
    Map<UserAccount, List<ApplicationAccount>> byUser = new LinkedHashMap<>();
    for (ApplicationAccount account : queue.applications) {
      account.wish = within(account.ledger().used().plus(account.ledger().pending()), account);
      if (!account.wish.isNone()) {
        applications.add(account);
        byUser.computeIfAbsent(account.user(), user -> new ArrayList<>()).add(account);
      }
    }
    for (Map.Entry<UserAccount, List<ApplicationAccount>> user : byUser.entrySet()) {
      applyUserLimit(queue, user.getKey(), user.getValue());
      for (ApplicationAccount account : user.getValue()) {
        wish = wish.plus(account.wish);
      }
    }
    queue.wish = within(wish, queue);
  }

  private static Resources within(Resources wish, Account account) {
    return account.isCapped() ? wish.min(account.maximum()) : wish;
  }

  /** Cuts the wishes of a user's applications down to their parts of the user's limit. */
  private static void applyUserLimit(
      QueueAccount leaf, UserAccount user, List<ApplicationAccount> accounts) {
    double limit = leaf.users.limit(user);
    boolean binds = leaf.users.isLimitedByFactor() || leaf.users.competitors() > 1;
    if (binds && accounts.stream().mapToDouble(each -> each.size(each.wish)).sum() > limit) {
      share(limit, accounts, leaf.queue.definition.ordering());
      for (ApplicationAccount account : accounts) {
        double size = account.size(account.wish);
        account.wish = Vectors.scaled(account.wish, size == 0 ? 1 : account.entitlement / size);
      }
    }
  }

  private static void divideBelow(QueueAccount queue) {
    List<QueueAccount> children = queue.children();
    List<? extends Holder> parts =
        queue.hasChildQueues() ? children : List.copyOf(queue.applications);
    // Dominant shares of different resources add up to more than the dominant share of their sum.
    // The parts are scaled likewise, or some would seem to be over their share for ever.
    double whole = queue.size(queue.ledger().used());
    double sum = parts.stream().mapToDouble(part -> part.size(part.ledger().used())).sum();
    Ordering ordering = queue.queue.definition.ordering();
    boolean additive =
        ordering.measure() == Measure.MEMORY && queue.ordering().measure() == Measure.MEMORY;
    share(queue.entitlement * (additive || whole == 0 ? 1 : sum / whole), parts, ordering);
    children.forEach(Entitlements::divideBelow);
  }

  /** Guarantees come first, then each priority in turn. */
  private static void share(double amount, List<? extends Holder> holders, Ordering ordering) {
    List<Part> parts = holders.stream().map(holder -> Part.of(holder, ordering)).toList();
    double floors = parts.stream().mapToDouble(Part::floor).sum();
    double scale = floors > amount ? amount / floors : 1;
    parts.forEach(part -> part.holder().entitlement = part.floor() * scale);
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
      Map<Contender.Position, List<Part>> inTurn = new TreeMap<>();
      parts.forEach(part -> inTurn.put(part.holder().position(), List.of(part)));
      return inTurn.values();
    }
    Map<Integer, List<Part>> byPriority = new TreeMap<>(Comparator.reverseOrder());
    for (Part part : parts) {
      byPriority.computeIfAbsent(part.holder().priority(), key -> new ArrayList<>()).add(part);
    }
    return byPriority.values();
  }

  /** Raises a common level until the parts have taken the extra, and returns what they took. */
  private static double fill(List<Part> parts, double extra) {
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
      part.holder().entitlement = part.at(high);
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

  private record Part(Holder holder, double floor, double ceiling, double weight) {
    /** So that those of no weight still get what nobody else wants. */
    private static final double LEAST_WEIGHT = 1e-12;

    static Part of(Holder holder, Ordering ordering) {
      double ceiling = holder.size(holder.wish);
      Resources floor =
          holder instanceof ApplicationAccount
              ? holder.ledger().masters().min(holder.ledger().used())
              : holder.guarantee();
      double weight = Math.max(LEAST_WEIGHT, ordering.weight(holder.claim()));
      return new Part(holder, Math.min(ceiling, holder.size(floor)), ceiling, weight);
    }

    double at(double level) {
      return Math.max(floor, Math.min(ceiling, weight * level));
    }
  }
}
