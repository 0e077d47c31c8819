package io.weft.rm.scheduler.engine.accounts;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.UserLimits.UserAccount;
import io.weft.rm.scheduler.policy.Ordering;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

/** An application's account in one partition. Its candidates are its demands. */
public final class ApplicationAccount extends ShareAccount {
  private final SchedulerApplication application;
  private final Set<Demand> demands = new LinkedHashSet<>();
  private QueueAccount leaf;
  private UserAccount user;
  private Resources taskSize = Resources.NONE;
  private boolean isActive;

  ApplicationAccount(SchedulerApplication application, QueueAccount leaf) {
    super(leaf.partition());
    this.application = application;
    this.leaf = leaf;
    this.user = leaf.users().join(application.user());
    attach();
  }

  public SchedulerApplication application() {
    return application;
  }

  public UserAccount user() {
    return user;
  }

  /** Oldest first. */
  public Collection<Demand> demands() {
    return Collections.unmodifiableSet(demands);
  }

  void add(Demand demand) {
    demands.add(demand);
  }

  void remove(Demand demand) {
    demands.remove(demand);
  }

  /** The size of the last container granted, other than an ApplicationMaster's. */
  public Resources taskSize() {
    return taskSize;
  }

  void taskGranted(Resources size) {
    taskSize = size;
  }

  /** Takes everything that it has out of its queue. */
  void leaveQueue() {
    unindex();
    user.book(usage().reversed());
    leaf.users().leave(user);
    leaf.remove(this);
    isActive = false;
    setParent(null);
  }

  void enterQueue(QueueAccount next) {
    leaf = next;
    user = next.users().join(application.user());
    attach();
    user.book(usage());
  }

  private void attach() {
    setParent(user);
    leaf.add(this);
    rescale();
  }

  /** Follows a change in the size of the partition. */
  void rescale() {
    Resources total = partition().total();
    setMaximum(leaf.definition().limits().eachApplication().total().limitWithin(total, total));
    reconsider();
    reindex();
  }

  @Override
  void reconsider() {
    super.reconsider();
    boolean holdsOrWants = !usage().used().isNone() || !usage().pending().isNone();
    if (holdsOrWants != isActive) {
      isActive = holdsOrWants;
      leaf.setActive(this, isActive);
    }
  }

  @Override
  public QueueAccount above() {
    return leaf;
  }

  @Override
  public Ordering ordering() {
    return leaf.definition().ordering();
  }

  @Override
  public Resources guarantee() {
    return Resources.NONE;
  }

  @Override
  double weight() {
    return 1;
  }

  @Override
  public int priority() {
    return application.priority();
  }

  @Override
  long sequence() {
    return application.sequence();
  }
}
