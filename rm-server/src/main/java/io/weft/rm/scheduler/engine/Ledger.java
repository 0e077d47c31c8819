package io.weft.rm.scheduler.engine;

import static io.weft.common.resources.Resources.NONE;
import static io.weft.rm.scheduler.engine.Vectors.negated;
import static io.weft.rm.scheduler.engine.Vectors.sum;

import io.weft.common.resources.Resources;

/**
 * The totals of an account, or a change to them.
 *
 * @param used held by containers
 * @param tasks how many of those containers are not ApplicationMasters
 * @param pending asked for, and past the limits on running applications and ApplicationMasters
 * @param masters the part of used and pending that is for ApplicationMasters
 * @param reserved the part of pending that nodes are held for until their tasks end
 * @param promised the part of pending that preemption is clearing nodes for
 * @param doomed the part of used that preemption is about to take
 */
record Ledger(
    Resources used,
    int tasks,
    Resources pending,
    Resources masters,
    Resources reserved,
    Resources promised,
    Resources doomed) {

  static final Ledger EMPTY = new Ledger(NONE, 0, NONE, NONE, NONE, NONE, NONE);

  static Ledger ofContainer(Resources size, boolean master, boolean doomed) {
    return new Ledger(
        size, master ? 0 : 1, NONE, master ? size : NONE, NONE, NONE, doomed ? size : NONE);
  }

  static Ledger ofDemand(Resources total, boolean master) {
    return new Ledger(NONE, 0, total, master ? total : NONE, NONE, NONE, NONE);
  }

  static Ledger ofReservation(Resources total, boolean preempting) {
    return new Ledger(
        NONE, 0, NONE, NONE, preempting ? NONE : total, preempting ? total : NONE, NONE);
  }

  Ledger plus(Ledger other) {
    return new Ledger(
        sum(used, other.used),
        tasks + other.tasks,
        sum(pending, other.pending),
        sum(masters, other.masters),
        sum(reserved, other.reserved),
        sum(promised, other.promised),
        sum(doomed, other.doomed));
  }

  Ledger reversed() {
    return new Ledger(
        negated(used),
        -tasks,
        negated(pending),
        negated(masters),
        negated(reserved),
        negated(promised),
        negated(doomed));
  }

  /** What will be held once the preemptions under way are through. */
  Resources eventual() {
    return Vectors.remainder(sum(used, promised), doomed);
  }
}
