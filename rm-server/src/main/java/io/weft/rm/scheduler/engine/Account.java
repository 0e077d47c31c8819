package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import org.jspecify.annotations.Nullable;

/**
 * What a queue, a user in a leaf, or an application has in one partition, and the line of those
 * below it that want more. Accounts form a tree: queues, then users, then applications.
 */
abstract class Account extends Contender {
  final Partition partition;
  final OrderedIndex<Contender, ShapeSet> line =
      new OrderedIndex<>(
          (first, second) -> first.filedPosition().compareTo(second.filedPosition()),
          Contender::filedShapes,
          ShapeSet::union);
  private Ledger ledger = Ledger.EMPTY;
  private @Nullable Resources maximum;
  private ShapeSet overMaximum = ShapeSet.EMPTY;

  Account(Partition partition) {
    this.partition = partition;
  }

  final Ledger ledger() {
    return ledger;
  }

  /** Books a change here and in every account above. */
  final void book(Ledger change) {
    partition.revision++;
    for (Account account = this; account != null; account = account.parent) {
      account.ledger = account.ledger.plus(change);
      account.reconsider();
      account.file();
    }
  }

  /** Lifts the blocks that no longer apply. */
  void reconsider() {
    if (overMaximum.isEmpty()) {
      return;
    }
    Resources room = room(true);
    for (int number : overMaximum.numbers().toArray()) {
      Shape shape = partition.shapes.get(number);
      if (maximum == null || shape.total.fitsIn(room)) {
        overMaximum = overMaximum.without(shape.alone);
      }
    }
  }

  /** Whether it has a maximum below the whole partition. */
  final boolean isCapped() {
    return maximum != null;
  }

  final Resources maximum() {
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
  final Resources room(boolean sparingPromises) {
    Resources room = Vectors.remainder(maximum(), ledger.used());
    return sparingPromises && hasChildQueues() ? Vectors.remainder(room, ledger.promised()) : room;
  }

  boolean hasChildQueues() {
    return false;
  }

  /** The highest account, from this one up, whose maximum leaves no room for the shape. */
  final @Nullable Account fullFor(Shape shape, boolean sparingPromises) {
    Account highest = null;
    for (Account account = this; account != null; account = account.parent) {
      if (account.isCapped() && !shape.total.fitsIn(account.room(sparingPromises))) {
        highest = account;
      }
    }
    return highest;
  }

  /** Keeps all demands of the shape below it out of the running until there is room. */
  final void block(Shape shape) {
    overMaximum = overMaximum.union(shape.alone);
    fileUpward();
  }

  @Override
  ShapeSet wanted() {
    ShapeSet below = line.summaryOr(ShapeSet.EMPTY);
    // A shape that is no longer in demand may hand its number on to another.
    overMaximum = overMaximum.intersection(below);
    return below.without(overMaximum);
  }

  @Override
  final @Nullable Demand firstDemand(ShapeSet excluded) {
    ShapeSet excludedHere = excluded.union(overMaximum);
    Contender first = firstInLine(excludedHere);
    return first == null ? null : first.firstDemand(excludedHere);
  }

  @Nullable Contender firstInLine(ShapeSet excluded) {
    return line.first(shapes -> shapes.hasAnyOutside(excluded), contender -> true);
  }
}
