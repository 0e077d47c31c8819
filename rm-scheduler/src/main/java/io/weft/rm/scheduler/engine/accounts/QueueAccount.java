package io.weft.rm.scheduler.engine.accounts;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.nodes.ShapeSet;
import io.weft.rm.scheduler.policy.Amounts;
import io.weft.rm.scheduler.policy.Ordering;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.policy.Quota;
import io.weft.rm.scheduler.policy.Quota.Basis;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A queue's account in one partition, with its quotas as amounts of that partition. */
public final class QueueAccount extends ShareAccount {
  private final SchedulerQueue queue;
  private final @Nullable QueueAccount above;
  private final UserLimits users = new UserLimits(this);
  private final Set<ApplicationAccount> applications = new LinkedHashSet<>();
  private final Set<ApplicationAccount> active =
      new TreeSet<>(Comparator.comparingLong(ApplicationAccount::sequence));
  private Resources guarantee = Resources.NONE;

  QueueAccount(SchedulerQueue queue, Partition partition, @Nullable QueueAccount above) {
    super(partition);
    this.queue = queue;
    this.above = above;
    setParent(above);
  }

  public SchedulerQueue queue() {
    return queue;
  }

  public QueueDefinition definition() {
    return queue.definition();
  }

  public UserLimits users() {
    return users;
  }

  public Collection<ApplicationAccount> applications() {
    return Collections.unmodifiableSet(applications);
  }

  /** Those that hold or want anything, oldest first. A backlog behind a limit is not among them. */
  public Collection<ApplicationAccount> activeApplications() {
    return Collections.unmodifiableSet(active);
  }

  void setActive(ApplicationAccount application, boolean isActive) {
    if (isActive) {
      active.add(application);
    } else {
      active.remove(application);
    }
  }

  void add(ApplicationAccount application) {
    applications.add(application);
  }

  void remove(ApplicationAccount application) {
    applications.remove(application);
    active.remove(application);
  }

  public List<QueueAccount> children() {
    return queue.children().stream().map(child -> child.account(partition())).toList();
  }

  public QueueAccount root() {
    return above == null ? this : above.root();
  }

  /** Works out every guarantee and maximum from the root down, and with them the serving order. */
  public void rescaleAsRoot() {
    Resources total = partition().total();
    guarantee = total;
    setMaximum(maximumQuota().limitWithin(total, total));
    rescaleBelow();
  }

  /** Follows the coming or going of a child, which changes its siblings only if it has a part. */
  public void rescaleAround(QueueAccount child) {
    Quota quota = child.guaranteeQuota();
    if (Amounts.names(partition().total()).stream()
        .map(quota::term)
        .allMatch(QueueAccount::standsAlone)) {
      divideAmong(List.of(child));
    } else {
      rescaleBelow();
      reindexUpward();
    }
  }

  private static boolean standsAlone(Quota.Term term) {
    return term.value() == 0 || term.basis() == Basis.FIXED || term.basis() == Basis.OF_CLUSTER;
  }

  private void rescaleBelow() {
    List<QueueAccount> children = children();
    divideAmong(children);
    children.forEach(QueueAccount::rescaleBelow);
    // A user stands where their first application does, so none may while applications move.
    users.all().forEach(Account::unindex);
    applications.forEach(ApplicationAccount::rescale);
    for (Account user : users.all()) {
      user.reconsider();
      user.reindex();
    }
    reconsider();
    reindex();
  }

  private void divideAmong(List<QueueAccount> children) {
    Resources total = partition().total();
    for (QueueAccount child : children) {
      child.setMaximum(child.maximumQuota().limitWithin(maximum(), total));
      child.guarantee = Resources.NONE;
    }
    for (String resource : Amounts.names(total)) {
      Map<Basis, Double> sums = new EnumMap<>(Basis.class);
      for (QueueAccount child : children) {
        Quota.Term term = child.guaranteeQuota().term(resource);
        sums.merge(term.basis(), term.value(), Double::sum);
      }
      for (QueueAccount child : children) {
        Quota.Term term = child.guaranteeQuota().term(resource);
        double unit = unit(term.basis(), sums, resource);
        long amount = Math.min(Math.round(term.value() * unit), child.maximum().get(resource));
        child.guarantee = child.guarantee.with(resource, amount);
      }
    }
  }

  /** What a child's term of value 1 is worth, given what all terms of each basis add up to. */
  private double unit(Basis basis, Map<Basis, Double> sums, String resource) {
    double whole = (double) guarantee.get(resource);
    double carved = sums.getOrDefault(Basis.CARVED, 0.0);
    double fractions = sums.getOrDefault(Basis.OF_PARENT, 0.0);
    double weights = sums.getOrDefault(Basis.WEIGHT, 0.0);
    double uncarved = Math.max(0, whole - carved);
    return switch (basis) {
      case FIXED -> 1;
      case CARVED -> carved > whole ? whole / carved : 1;
      case OF_PARENT -> uncarved / Math.max(1, fractions);
      case OF_CLUSTER -> (double) partition().total().get(resource);
      case WEIGHT -> weights == 0 ? 0 : uncarved * Math.max(0, 1 - fractions) / weights;
    };
  }

  private Quota guaranteeQuota() {
    return definition().shares().guarantee().apply(partition().label());
  }

  private Quota maximumQuota() {
    return partition().isOfLoans()
        ? Quota.ALL
        : definition().shares().maximum().apply(partition().label());
  }

  @Override
  void reconsider() {
    super.reconsider();
    users.reconsider();
  }

  /**
   * A leaf's candidates are users, so that a user at their limit drops out in one step. It is still
   * the applications that take turns: a user stands where their first application would, and no
   * later user can have a better one than a user who has been looked at already.
   */
  @Override
  @Nullable Schedulable firstCandidate(ShapeSet excluded) {
    if (hasChildQueues()) {
      return super.firstCandidate(excluded);
    }
    Schedulable[] best = new Schedulable[1];
    candidates()
        .first(
            shapes -> shapes.hasAnyOutside(excluded),
            user -> {
              if (best[0] != null && isAhead(best[0], user)) {
                return true;
              }
              Schedulable application = ((Account) user).firstCandidate(excluded);
              if (application != null && (best[0] == null || isAhead(application, best[0]))) {
                best[0] = application;
              }
              return false;
            });
    return best[0];
  }

  private static boolean isAhead(Schedulable first, Schedulable second) {
    return SERVING_ORDER.compare(first, second) < 0;
  }

  @Override
  public boolean hasChildQueues() {
    return !definition().leaf();
  }

  @Override
  public @Nullable QueueAccount above() {
    return above;
  }

  @Override
  public Ordering ordering() {
    return (above == null ? this : above).definition().ordering();
  }

  @Override
  public Resources guarantee() {
    return guarantee;
  }

  @Override
  double weight() {
    return definition().shares().weight();
  }

  @Override
  public int priority() {
    return definition().shares().priority();
  }

  @Override
  long sequence() {
    return queue.sequence();
  }
}
