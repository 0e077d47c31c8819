package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Ordering;
import java.util.LinkedHashSet;
import java.util.Set;

/** An application's account in one partition. Its line is of its demands. */
final class ApplicationAccount extends Holder {
  final Application application;
  final Set<Demand> demands = new LinkedHashSet<>();
  Resources surplus = Resources.NONE;

  /** The size of the last container granted, other than an ApplicationMaster's. */
  Resources taskSize = Resources.NONE;

  private QueueAccount leaf;
  private UserAccount user;

  ApplicationAccount(Application application, QueueAccount leaf) {
    super(leaf.partition);
    this.application = application;
    this.leaf = leaf;
    this.user = leaf.users.join(application.user());
    enterLine();
  }

  UserAccount user() {
    return user;
  }

  /** Takes everything that it has out of its queue. */
  void leaveQueue() {
    leaveLine();
    user.book(ledger().reversed());
    leaf.users.leave(user);
    leaf.applications.remove(this);
    parent = null;
  }

  void enterQueue(QueueAccount next) {
    leaf = next;
    user = next.users.join(application.user());
    enterLine();
    user.book(ledger());
  }

  private void enterLine() {
    parent = user;
    leaf.applications.add(this);
    rescale();
  }

  /** Follows a change in the size of the partition. */
  void rescale() {
    Resources total = partition.total();
    setMaximum(leaf.queue.definition.limits().eachApplication().total().limitWithin(total, total));
    reconsider();
    file();
  }

  @Override
  QueueAccount above() {
    return leaf;
  }

  @Override
  Ordering ordering() {
    return leaf.queue.definition.ordering();
  }

  @Override
  Resources guarantee() {
    return Resources.NONE;
  }

  @Override
  double weight() {
    return 1;
  }

  @Override
  int priority() {
    return application.priority;
  }

  @Override
  long sequence() {
    return application.sequence;
  }
}
