package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Ordering;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A queue's account in one partition. */
final class QueueAccount extends Holder {
  final Queue queue;
  final Users users = new Users(this);
  final Set<ApplicationAccount> applications = new LinkedHashSet<>();

  /** Those whose ApplicationMaster is held back by the limit on their share. */
  final NavigableSet<Application> waitingMasters = new TreeSet<>(Application.TURN_ORDER);

  private final @Nullable QueueAccount above;
  private Resources guarantee = Resources.NONE;

  QueueAccount(Queue queue, Partition partition, @Nullable QueueAccount above) {
    super(partition);
    this.queue = queue;
    this.above = above;
    this.parent = above;
  }

  List<QueueAccount> children() {
    return queue.children.stream().map(child -> child.account(partition)).toList();
  }

  QueueAccount root() {
    return above == null ? this : above.root();
  }

  void setGuarantee(Resources guarantee) {
    this.guarantee = guarantee;
  }

  @Override
  void reconsider() {
    super.reconsider();
    users.reconsider();
  }

  /**
   * A leaf's line is of users, so that a user at their limit leaves it in one step. It is still the
   * applications that take turns: a user stands where their first application would, and no later
   * user can have a better one than a user who has been looked at already.
   */
  @Override
  @Nullable Contender firstInLine(ShapeSet excluded) {
    if (hasChildQueues()) {
      return super.firstInLine(excluded);
    }
    Contender[] best = new Contender[1];
    line.first(
        shapes -> shapes.hasAnyOutside(excluded),
        user -> {
          if (best[0] != null && isAhead(best[0], user)) {
            return true;
          }
          Contender application = ((Account) user).firstInLine(excluded);
          if (application != null && (best[0] == null || isAhead(application, best[0]))) {
            best[0] = application;
          }
          return false;
        });
    return best[0];
  }

  private static boolean isAhead(Contender first, Contender second) {
    return first.filedPosition().compareTo(second.filedPosition()) < 0;
  }

  @Override
  boolean hasChildQueues() {
    return !queue.definition.leaf();
  }

  @Override
  @Nullable QueueAccount above() {
    return above;
  }

  @Override
  Ordering ordering() {
    return (above == null ? this : above).queue.definition.ordering();
  }

  @Override
  Resources guarantee() {
    return guarantee;
  }

  @Override
  double weight() {
    return queue.definition.shares().weight();
  }

  @Override
  int priority() {
    return queue.definition.shares().priority();
  }

  @Override
  long sequence() {
    return queue.sequence;
  }
}
