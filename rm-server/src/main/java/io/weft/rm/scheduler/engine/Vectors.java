package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Amounts;
import java.util.Map;

/** Arithmetic on resources that allocates nothing where an operand is already the answer. */
final class Vectors {
  private Vectors() {}

  static Resources sum(Resources first, Resources second) {
    if (first.isNone() || second.isNone()) {
      return second.isNone() ? first : second;
    }
    return first.plus(second);
  }

  static Resources negated(Resources resources) {
    return resources.isNone() ? resources : resources.times(-1);
  }

  /** What is left of the whole, and never less than nothing. */
  static Resources remainder(Resources whole, Resources taken) {
    if (taken.isNone()) {
      return whole;
    }
    return taken.fitsIn(whole) ? whole.minus(taken) : whole.minus(taken).max(Resources.NONE);
  }

  static Resources larger(Resources first, Resources second) {
    if (second.fitsIn(first)) {
      return first;
    }
    return first.fitsIn(second) ? second : first.max(second);
  }

  static Resources smaller(Resources first, Resources second) {
    if (first.fitsIn(second)) {
      return first;
    }
    return second.fitsIn(first) ? second : first.min(second);
  }

  /** Each amount times the factor, to the nearest unit. */
  static Resources scaled(Resources resources, double factor) {
    Resources scaled = resources;
    for (String name : Amounts.names(resources)) {
      scaled = scaled.with(name, Math.round((double) resources.get(name) * factor));
    }
    return scaled;
  }

  /** How many containers of the given need, which has some memory, the room would hold. */
  static long slots(Resources need, Resources room) {
    long slots = room.memoryMb() / need.memoryMb();
    if (need.vcores() > 0) {
      slots = Math.min(slots, room.vcores() / need.vcores());
    }
    for (Map.Entry<String, Long> other : need.others().entrySet()) {
      slots = Math.min(slots, room.get(other.getKey()) / other.getValue());
    }
    return slots;
  }

  /** Only the resources other than memory and vcores. */
  static Resources rare(Resources resources) {
    return new Resources(0, 0, resources.others());
  }
}
