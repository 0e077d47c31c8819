package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Claim;
import io.weft.rm.scheduler.policy.Ordering;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The account of a queue or an application: one that a policy ranks and that has a share. */
abstract class Holder extends Account {
  /** Its fair share as the {@link Balancer} or a refresh last applied it, by {@link #size}. */
  double entitlement;

  OptionalLong starvedSinceMs = OptionalLong.empty();

  Holder(Partition partition) {
    super(partition);
  }

  /** The queue that it is in; none for the root. */
  abstract @Nullable QueueAccount above();

  /** The ordering that it is ranked by. */
  abstract Ordering ordering();

  abstract Resources guarantee();

  abstract double weight();

  abstract int priority();

  abstract long sequence();

  /** An amount as a fraction of the partition, by the measure that it is ranked by. */
  final double size(Resources amount) {
    return amount.isNone() ? 0 : ordering().measure().of(amount, partition.total());
  }

  /** Whether this is the given account, or below it. */
  final boolean isWithin(Holder other) {
    QueueAccount above = above();
    return equals(other) || (above != null && above.isWithin(other));
  }

  @Override
  void reconsider() {
    super.reconsider();
    if (ledger().pending().isNone()) {
      starvedSinceMs = OptionalLong.empty();
    }
  }

  final Claim claim() {
    Ledger ledger = ledger();
    Resources demand = Vectors.sum(ledger.used(), ledger.pending());
    return new Claim(
        size(Vectors.sum(ledger.used(), ledger.reserved())),
        size(demand),
        demand.memoryMb(),
        size(guarantee()),
        weight(),
        priority());
  }

  @Override
  final Position position() {
    return new Position(ordering().rank(claim()), sequence());
  }
}
