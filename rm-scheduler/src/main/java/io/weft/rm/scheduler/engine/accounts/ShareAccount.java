package io.weft.rm.scheduler.engine.accounts;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.policy.Claim;
import io.weft.rm.scheduler.policy.Ordering;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The account of a queue or an application: one that a policy ranks and that has a fair share. */
public abstract class ShareAccount extends Account {
  private OptionalLong starvedSinceMs = OptionalLong.empty();

  ShareAccount(Partition partition) {
    super(partition);
  }

  /** The queue that it is in; none for the root. */
  public abstract @Nullable QueueAccount above();

  /** The ordering that it is ranked by. */
  public abstract Ordering ordering();

  public abstract Resources guarantee();

  abstract double weight();

  public abstract int priority();

  abstract long sequence();

  /** An amount as a fraction of the partition, by the measure that it is ranked by. */
  public final double size(Resources amount) {
    return amount.isNone() ? 0 : ordering().measure().of(amount, partition().total());
  }

  /** Whether this is the given account, or below it. */
  public final boolean isWithin(ShareAccount other) {
    QueueAccount above = above();
    return equals(other) || (above != null && above.isWithin(other));
  }

  /** It is starved for as long as it holds less than it is owed and asks for more. */
  public final void noteOwed(boolean holdsLess, long nowMs) {
    if (!holdsLess || usage().pending().isNone()) {
      starvedSinceMs = OptionalLong.empty();
    } else if (starvedSinceMs.isEmpty()) {
      starvedSinceMs = OptionalLong.of(nowMs);
    }
  }

  public final boolean hasStarvedFor(Duration time, long nowMs) {
    return starvedSinceMs.isPresent() && nowMs - starvedSinceMs.getAsLong() >= time.toMillis();
  }

  @Override
  void reconsider() {
    super.reconsider();
    if (usage().pending().isNone()) {
      starvedSinceMs = OptionalLong.empty();
    }
  }

  public final Claim claim() {
    ResourceUsage usage = usage();
    Resources demand = usage.used().plus(usage.pending());
    return new Claim(
        size(usage.used().plus(usage.reserved())),
        size(demand),
        demand.memoryMb(),
        size(guarantee()),
        weight(),
        priority());
  }

  @Override
  public final Position position() {
    return new Position(ordering().rank(claim()), sequence());
  }
}
