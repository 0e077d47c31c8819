package io.weft.common.resources;

import io.weft.proto.ResourcesProto;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongBinaryOperator;

/**
 * An immutable vector of whole amounts. Memory and vcores are fields because every container has
 * them; any other resource is in {@code others}, where absent means zero.
 *
 * <p>Where an operand is already the answer, arithmetic returns it. The scheduler relies on that
 * for its speed.
 */
public record Resources(long memoryMb, long vcores, Map<String, Long> others) {
  public static final String MEMORY = "memory-mb";
  public static final String VCORES = "vcores";

  // The further resources that a NodeManager can hold containers to.
  public static final String GPU = "yarn.io/gpu";

  /** Space in the container's working folder, in MiB. */
  public static final String DISK_SPACE = "disk-mb";

  /** Reading, and likewise writing, on each of the node's local disks, in MiB a second. */
  public static final String DISK_IO = "disk-io-mb-per-second";

  /** Outgoing traffic, in megabits a second. */
  public static final String NETWORK = "network-mbit-per-second";

  public static final Resources NONE = of(0, 0);

  public Resources {
    others = others.isEmpty() ? Map.of() : withoutZeros(others);
  }

  public static Resources of(long memoryMb, long vcores) {
    return new Resources(memoryMb, vcores, Map.of());
  }

  public static Resources from(ResourcesProto proto) {
    return new Resources(proto.getMemoryMb(), proto.getVcores(), proto.getOthersMap());
  }

  public ResourcesProto toProto() {
    ResourcesProto.Builder proto =
        ResourcesProto.newBuilder().setMemoryMb(memoryMb).setVcores(vcores);
    return (others.isEmpty() ? proto : proto.putAllOthers(others)).build();
  }

  public long get(String name) {
    return switch (name) {
      case MEMORY -> memoryMb;
      case VCORES -> vcores;
      default -> others.getOrDefault(name, 0L);
    };
  }

  public Resources with(String name, long amount) {
    return switch (name) {
      case MEMORY -> new Resources(amount, vcores, others);
      case VCORES -> new Resources(memoryMb, amount, others);
      default -> {
        Map<String, Long> changed = new HashMap<>(others);
        changed.put(name, amount);
        yield new Resources(memoryMb, vcores, changed);
      }
    };
  }

  public Resources plus(Resources other) {
    if (other.isNone()) {
      return this;
    }
    return isNone() ? other : combine(other, Math::addExact);
  }

  public Resources minus(Resources other) {
    return other.isNone() ? this : combine(other, Math::subtractExact);
  }

  /** What is left of it, and never less than nothing. */
  public Resources remainderAfter(Resources taken) {
    if (taken.isNone()) {
      return this;
    }
    return others.isEmpty() && taken.others.isEmpty()
        ? of(
            Math.max(0, Math.subtractExact(memoryMb, taken.memoryMb)),
            Math.max(0, Math.subtractExact(vcores, taken.vcores)))
        : minus(taken).max(NONE);
  }

  public Resources times(long factor) {
    return isNone() ? this : combine(NONE, (amount, unused) -> Math.multiplyExact(amount, factor));
  }

  /** Each amount times the factor, to the nearest unit. */
  public Resources scaled(double factor) {
    return combine(NONE, (amount, unused) -> Math.round((double) amount * factor));
  }

  /** How many containers of the given need, which is not nothing, this much room would hold. */
  public long slotsFor(Resources need) {
    long slots = need.memoryMb == 0 ? Long.MAX_VALUE : memoryMb / need.memoryMb;
    if (need.vcores > 0) {
      slots = Math.min(slots, vcores / need.vcores);
    }
    for (Map.Entry<String, Long> other : need.others.entrySet()) {
      slots = Math.min(slots, get(other.getKey()) / other.getValue());
    }
    return slots;
  }

  /** The smaller amount of each resource. */
  public Resources min(Resources other) {
    if (isAtMost(other)) {
      return this;
    }
    return other.isAtMost(this) ? other : combine(other, Math::min);
  }

  /** The larger amount of each resource. */
  public Resources max(Resources other) {
    if (other.isAtMost(this)) {
      return this;
    }
    return isAtMost(other) ? other : combine(other, Math::max);
  }

  /** Whether {@code room} has at least this much of every resource. */
  public boolean fitsIn(Resources room) {
    if (memoryMb > room.memoryMb || vcores > room.vcores) {
      return false;
    }
    if (others.isEmpty()) {
      return true;
    }
    for (Map.Entry<String, Long> other : others.entrySet()) {
      if (other.getValue() > room.get(other.getKey())) {
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("ReferenceEquality") // Most totals in the scheduler are that very constant.
  public boolean isNone() {
    return this == NONE || (memoryMb == 0 && vcores == 0 && others.isEmpty());
  }

  public boolean hasNegative() {
    return memoryMb < 0 || vcores < 0 || others.values().stream().anyMatch(amount -> amount < 0);
  }

  /**
   * Unlike {@link #fitsIn}, it does not overlook a debt in a resource that only the other names.
   */
  private boolean isAtMost(Resources other) {
    return fitsIn(other) && (other.others.isEmpty() || Collections.min(other.others.values()) > 0);
  }

  private Resources combine(Resources other, LongBinaryOperator operator) {
    Map<String, Long> combined = Map.of();
    if (!others.isEmpty() || !other.others.isEmpty()) {
      Set<String> names = new TreeSet<>(others.keySet());
      names.addAll(other.others.keySet());
      combined = new HashMap<>();
      for (String name : names) {
        combined.put(name, operator.applyAsLong(get(name), other.get(name)));
      }
    }
    return new Resources(
        operator.applyAsLong(memoryMb, other.memoryMb),
        operator.applyAsLong(vcores, other.vcores),
        combined);
  }

  private static Map<String, Long> withoutZeros(Map<String, Long> amounts) {
    Map<String, Long> kept = new HashMap<>(amounts);
    kept.values().removeIf(amount -> amount == 0);
    return Map.copyOf(kept);
  }

  /** Such as "1.5 GiB, 2 vcores, 1 yarn.io/gpu". */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(Sizes.ofMebibytes(memoryMb));
    text.append(", ").append(vcores).append(vcores == 1 ? " vcore" : " vcores");
    new TreeMap<>(others)
        .forEach((name, amount) -> text.append(", ").append(amount).append(' ').append(name));
    return text.toString();
  }
}
