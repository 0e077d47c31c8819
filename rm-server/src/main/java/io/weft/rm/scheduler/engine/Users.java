package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Limits.UserShare;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** The users of one leaf in one partition, and the limit on what each of them may hold. */
final class Users {
  private final QueueAccount leaf;
  private final Map<String, UserAccount> byName = new LinkedHashMap<>();
  private final NavigableSet<UserAccount> throttled =
      new TreeSet<>(
          Comparator.<UserAccount>comparingDouble(user -> user.throttledLoad)
              .thenComparing(user -> user.name));
  private int competitors;
  private double competingWeight;
  private Resources competingUse = Resources.NONE;

  Users(QueueAccount leaf) {
    this.leaf = leaf;
  }

  Collection<UserAccount> all() {
    return byName.values();
  }

  int competitors() {
    return competitors;
  }

  UserAccount join(String name) {
    double weight = rule().map(rule -> rule.weights().getOrDefault(name, 1.0)).orElse(1.0);
    UserAccount user = byName.computeIfAbsent(name, key -> new UserAccount(name, weight, leaf));
    user.applications++;
    return user;
  }

  void leave(UserAccount user) {
    user.applications--;
    if (user.applications == 0) {
      byName.remove(user.name);
    }
  }

  /** The most that the user may hold now, as a fraction of the partition. */
  double limit(UserAccount user) {
    return Math.min(evenShare() * user.weight, ceiling() * user.weight);
  }

  /** Whether the limit comes from the queue's guarantee, rather than from other users. */
  boolean isLimitedByFactor() {
    return ceiling() <= evenShare();
  }

  /** A user with nothing but ApplicationMasters never is, or their jobs could not move at all. */
  boolean isAtLimit(UserAccount user) {
    return user.ledger().tasks() > 0 && size(user.ledger().used()) >= limit(user) - 1e-12;
  }

  /** Takes the user out of the running until they hold less or the limit rises. */
  void throttle(UserAccount user) {
    user.throttled = true;
    user.throttledLoad = size(user.ledger().used()) / user.weight;
    throttled.add(user);
    user.fileUpward();
  }

  /** Takes note of a change in the user's ledger. */
  void recount(UserAccount user) {
    if (rule().isEmpty()) {
      return;
    }
    unthrottle(user);
    if (user.competing) {
      competitors--;
      competingWeight = competitors == 0 ? 0 : competingWeight - user.weight;
      competingUse = competingUse.minus(user.counted);
    }
    user.competing = !user.ledger().pending().isNone();
    user.counted = user.ledger().used();
    if (user.competing) {
      competitors++;
      competingWeight += user.weight;
      competingUse = competingUse.plus(user.counted);
    }
  }

  /** Lets back in those whom the limit has risen above. */
  void reconsider() {
    while (!throttled.isEmpty() && !isAtLimit(throttled.first())) {
      UserAccount user = throttled.first();
      unthrottle(user);
      user.file();
    }
  }

  double size(Resources amount) {
    return leaf.queue.definition.ordering().measure().of(amount, leaf.partition.total());
  }

  private void unthrottle(UserAccount user) {
    if (user.throttled) {
      user.throttled = false;
      throttled.remove(user);
    }
  }

  /** It is a little above the average, so that the user who holds least can always go on. */
  private double evenShare() {
    if (rule().isEmpty() || competitors == 0) {
      return Double.POSITIVE_INFINITY;
    }
    double step = size(Resources.of(1, 0));
    double queue = Math.max(size(leaf.guarantee()), size(leaf.ledger().used()) + step);
    double average = (size(competingUse) + step) / competingWeight;
    return Math.max(average, queue * rule().get().leastFraction());
  }

  private double ceiling() {
    double factor = rule().isEmpty() ? Double.POSITIVE_INFINITY : rule().get().guaranteeFactor();
    double guarantee = size(leaf.guarantee());
    // A ceiling of the whole partition is none: containers on lost nodes may still be counted.
    return Double.isInfinite(factor) || guarantee * factor >= 1
        ? Double.POSITIVE_INFINITY
        : guarantee * factor;
  }

  private Optional<UserShare> rule() {
    return leaf.queue.definition.limits().userShare();
  }
}
