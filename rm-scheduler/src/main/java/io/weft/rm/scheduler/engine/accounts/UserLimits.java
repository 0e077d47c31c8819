package io.weft.rm.scheduler.engine.accounts;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.nodes.ShapeSet;
import io.weft.rm.scheduler.policy.Limits;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** The users of one leaf in one partition, and the limit on what each of them may hold. */
public final class UserLimits {
  /** What one user's applications have in this leaf and partition. */
  public final class UserAccount extends Account {
    private final String name;
    private final double weight;
    private int applications;

    /** Whether it is counted among those who compete for the leaf, and with how much. */
    private boolean competing;

    private Resources counted = Resources.NONE;

    /** Whether it is known to be at the limit, and with how much for its weight. */
    private boolean blocked;

    private double blockedLoad;

    private UserAccount(String name) {
      super(leaf.partition());
      this.name = name;
      this.weight = rule().map(rule -> rule.weights().getOrDefault(name, 1.0)).orElse(1.0);
      setParent(leaf);
    }

    /** The most that the user may hold now, as a fraction of the partition. */
    public double limit() {
      return Math.min(evenShare() * weight, ceiling() * weight);
    }

    /**
     * Their limit if everyone who holds or wants anything competed, as a fraction of the partition.
     *
     * @param weightOfAll from {@link UserLimits#weightOfAll}
     */
    public double limitAmongAll(double weightOfAll) {
      double used = size(leaf.usage().used());
      double least = rule().map(Limits.UserShare::leastFraction).orElse(1.0);
      double even = Math.max(used / weightOfAll, Math.max(size(leaf.guarantee()), used) * least);
      return Math.min(even, ceiling()) * weight;
    }

    /**
     * What the share for ApplicationMasters is multiplied by, for this user's part of the
     * guarantee. Empty if users have no limit.
     */
    public Optional<Double> masterFactor() {
      return rule()
          .map(
              rule -> {
                double even = Math.max(rule.leastFraction(), 1.0 / Math.max(1, competitors));
                return Double.isInfinite(rule.guaranteeFactor())
                    ? 1
                    : Math.min(1, even * weight) * rule.guaranteeFactor();
              });
    }

    /** A user with nothing but ApplicationMasters never is, or their jobs could not move at all. */
    public boolean isAtLimit() {
      return usage().tasks() > 0 && size(usage().used()) >= limit() - 1e-12;
    }

    /** Has the user's demands skipped until they hold less or the limit rises. */
    public void block() {
      blocked = true;
      blockedLoad = size(usage().used()) / weight;
      blockedUsers.add(this);
      reindexUpward();
    }

    private void unblock() {
      if (blocked) {
        blocked = false;
        blockedUsers.remove(this);
      }
    }

    @Override
    void reconsider() {
      if (rule().isEmpty()) {
        return;
      }
      unblock();
      if (competing) {
        competitors--;
        competingWeight = competitors == 0 ? 0 : competingWeight - weight;
        competingUse = competingUse.minus(counted);
      }
      if (competing && usage().pending().isNone()) {
        onFewerCompetitors.run();
      }
      competing = !usage().pending().isNone();
      counted = usage().used();
      if (competing) {
        competitors++;
        competingWeight += weight;
        competingUse = competingUse.plus(counted);
      }
    }

    @Override
    ShapeSet wanted() {
      return blocked ? ShapeSet.EMPTY : super.wanted();
    }

    @Override
    public Position position() {
      Schedulable first = firstCandidate(ShapeSet.EMPTY);
      return first == null ? Position.NOWHERE : first.indexedPosition();
    }

    @Override
    public String toString() {
      return "user " + name;
    }
  }

  private final QueueAccount leaf;
  private final Map<String, UserAccount> byName = new LinkedHashMap<>();
  private final NavigableSet<UserAccount> blockedUsers =
      new TreeSet<>(
          Comparator.<UserAccount>comparingDouble(user -> user.blockedLoad)
              .thenComparing(user -> user.name));
  private Runnable onFewerCompetitors = () -> {};
  private int competitors;
  private double competingWeight;
  private Resources competingUse = Resources.NONE;

  UserLimits(QueueAccount leaf) {
    this.leaf = leaf;
  }

  public Collection<UserAccount> all() {
    return Collections.unmodifiableCollection(byName.values());
  }

  /** How many users ask for more. */
  public int competitors() {
    return competitors;
  }

  /** Replaces what is run whenever a user stops asking. It must change no account. */
  public void whenFewerCompete(Runnable action) {
    onFewerCompetitors = action;
  }

  /** Of the users who hold or want anything. */
  public double weightOfAll() {
    return byName.values().stream()
        .filter(user -> !user.usage().used().isNone() || !user.usage().pending().isNone())
        .mapToDouble(user -> user.weight)
        .sum();
  }

  UserAccount join(String name) {
    UserAccount user = byName.computeIfAbsent(name, UserAccount::new);
    user.applications++;
    return user;
  }

  void leave(UserAccount user) {
    user.applications--;
    if (user.applications == 0) {
      byName.remove(user.name);
    }
  }

  /** Whether the limit comes from the queue's guarantee, rather than from other users. */
  public boolean isLimitedByFactor() {
    return ceiling() <= evenShare();
  }

  /** Unblocks those whom the limit has risen above. */
  void reconsider() {
    while (!blockedUsers.isEmpty() && !blockedUsers.first().isAtLimit()) {
      UserAccount user = blockedUsers.first();
      user.unblock();
      user.reindex();
    }
  }

  public double size(Resources amount) {
    return leaf.definition().ordering().measure().of(amount, leaf.partition().total());
  }

  /** It is a little above the average, so that the user who holds least can always go on. */
  private double evenShare() {
    if (rule().isEmpty() || competitors == 0) {
      return Double.POSITIVE_INFINITY;
    }
    double step = size(Resources.of(1, 0));
    double queue = Math.max(size(leaf.guarantee()), size(leaf.usage().used()) + step);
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

  private Optional<Limits.UserShare> rule() {
    return leaf.partition().isOfLoans() ? Optional.empty() : leaf.definition().limits().userShare();
  }
}
