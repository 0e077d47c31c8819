package io.weft.rm.scheduler.engine.accounts;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.nodes.Shape;
import io.weft.rm.scheduler.engine.nodes.ShapeSet;
import io.weft.rm.scheduler.engine.support.OrderedIndex;
import org.jspecify.annotations.Nullable;

/**
 * What a queue, a user in a leaf, or an application has in one partition, and which of those below
 * it want more. Accounts form a tree: queues, then users, then applications.
 */
public abstract class Account extends Schedulable {
  private final Partition partition;
  private final OrderedIndex<Schedulable, ShapeSet> candidates =
      new OrderedIndex<>(SERVING_ORDER, Schedulable::indexedShapes, ShapeSet::union);
  private ResourceUsage usage = ResourceUsage.EMPTY;
  private @Nullable Resources maximum;
  private ShapeSet overMaximum = ShapeSet.EMPTY;

  Account(Partition partition) {
    this.partition = partition;
  }

  public final Partition partition() {
    return partition;
  }

  public final ResourceUsage usage() {
    return usage;
  }

  final OrderedIndex<Schedulable, ShapeSet> candidates() {
    return candidates;
  }

  /** Books a change here and in every account above. */
  public final void book(ResourceUsage change) {
    partition.markChanged();
    for (Account account = this; account != null; account = account.parent()) {
      account.usage = account.usage.plus(change);
      account.reconsider();
      account.reindex();
    }
  }

  /** Lifts the blocks that its usage or its limits no longer call for. */
  void reconsider() {
    if (overMaximum.isEmpty()) {
      return;
    }
    Resources room = room(true);
    for (int number : overMaximum.numbers().toArray()) {
      Shape shape = partition.shapes().get(number);
      if (maximum == null || shape.total().fitsIn(room)) {
        overMaximum = overMaximum.without(shape.asSet());
      }
    }
  }

  /** Whether it has a maximum below the whole partition. */
  public final boolean isCapped() {
    return maximum != null;
  }

  public final Resources maximum() {
    return maximum == null ? partition.total() : maximum;
  }

  final void setMaximum(Resources limit) {
    maximum = partition.total().fitsIn(limit) ? null : limit;
  }

  /**
   * What its maximum leaves.
   *
   * @param sparingPromises less what preemption is clearing for queues below it
   */
  public final Resources room(boolean sparingPromises) {
    Resources room = maximum().remainderAfter(usage.used());
    return sparingPromises && hasChildQueues() ? room.remainderAfter(usage.promised()) : room;
  }

  public boolean hasChildQueues() {
    return false;
  }

  /** Has all demands of the shape below it skipped until its maximum leaves room for one. */
  public final void block(Shape shape) {
    overMaximum = overMaximum.union(shape.asSet());
    reindexUpward();
  }

  @Override
  ShapeSet wanted() {
    ShapeSet below = candidates.summaryOr(ShapeSet.EMPTY);
    // A shape that is no longer in demand may hand its number on to another.
    overMaximum = overMaximum.intersection(below);
    return below.without(overMaximum);
  }

  @Override
  public final @Nullable Demand firstDemand(ShapeSet excluded) {
    ShapeSet excludedHere = excluded.union(overMaximum);
    Schedulable first = firstCandidate(excludedHere);
    return first == null ? null : first.firstDemand(excludedHere);
  }

  @Nullable Schedulable firstCandidate(ShapeSet excluded) {
    return candidates.first(shapes -> shapes.hasAnyOutside(excluded), candidate -> true);
  }
}
