package io.weft.common.resources;

import io.weft.proto.MemorySettings;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterResponse;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/**
 * How much memory the containers of one kind get: a job's maps, its reducers, its master, or the
 * members of a command. They start at the size asked for, or below it. One that runs out goes
 * straight to the size asked for, and from there to twice and to four times that.
 */
public final class MemoryGrowth {
  private static final int MAX_FACTOR = 4;

  /** Running out is common once so many have, if they are also one in {@link #COMMON_ONE_IN}. */
  private static final int COMMON_FROM = 3;

  private static final int COMMON_ONE_IN = 4;

  private final long askedMb;
  private final MemorySettings settings;

  /** How many have had to grow to each size. */
  private final Map<Long, Integer> grownTo = new HashMap<>();

  private long startMb;
  private long roundedMb;
  private long largestMb = Long.MAX_VALUE;
  private int started;

  /**
   * @param startMb what is tried first, if that is less than was asked for
   */
  public MemoryGrowth(long startMb, long askedMb, MemorySettings settings) {
    this.startMb = Math.min(startMb, askedMb);
    this.askedMb = askedMb;
    this.roundedMb = askedMb;
    this.settings = settings;
  }

  /**
   * Says what the cluster makes of sizes.
   *
   * @param roundedMb the container that the size asked for is granted
   * @param largestMb the largest that the queue and the nodes allow
   */
  public void setLimits(long roundedMb, long largestMb) {
    this.roundedMb = roundedMb;
    this.largestMb = Math.max(askedMb, largestMb);
  }

  public void setLimits(RegisterMasterResponse cluster) {
    long step = Math.max(1, cluster.getMemoryIncrementMb());
    long least = Math.max(askedMb, cluster.getMinimumAllocation().getMemoryMb());
    long most = cluster.getMaximumAllocation().getMemoryMb();
    setLimits((least + step - 1) / step * step, most == 0 ? Long.MAX_VALUE : most);
  }

  /**
   * Keeps later containers below a size that can never be granted. Returns false if that is no
   * remedy, since it is no more than was asked for.
   */
  public boolean stayBelow(long refusedMb, RefusedAsk refusal) {
    long offeredMb = refusal.getLargestMemoryMb();
    // A ResourceManager of the first release offers nothing.
    long nextMb = offeredMb > 0 && offeredMb < refusedMb ? offeredMb : refusedMb / 2;
    if (refusedMb > askedMb) {
      setLimits(roundedMb, Math.min(largestMb, nextMb));
    }
    return refusedMb > askedMb;
  }

  /** For one that has not run out of memory. */
  public long startMb() {
    return sizeFor(0);
  }

  /** What to ask for on behalf of one that has grown to that size, or of any other if it is 0. */
  public long sizeFor(long grownMb) {
    return Math.min(Math.max(grownMb, startMb), largestMb);
  }

  /** The size to try after a shortage in such a container. Empty if no larger one is to be had. */
  public OptionalLong after(MemoryShortage shortage, long containerMb) {
    if (containerMb < askedMb) {
      return OptionalLong.of(askedMb);
    }
    long nextMb = Math.min(2 * containerMb, Math.min(MAX_FACTOR * roundedMb, largestMb));
    return settings.getGrows() && !isHeapFixed(shortage) && nextMb > containerMb
        ? OptionalLong.of(nextMb)
        : OptionalLong.empty();
  }

  /** Counts one that begins its first run. */
  public void countStart() {
    started++;
  }

  /**
   * Counts one that is to run again at this size. A start below the size asked for is given up at
   * once, and any other when running out is common.
   *
   * @return whether the others start at this size from here on
   */
  public boolean countGrowth(long nextMb) {
    int grown = grownTo.merge(nextMb, 1, Integer::sum);
    boolean isCommon = grown >= COMMON_FROM && (long) grown * COMMON_ONE_IN >= started;
    long beforeMb = startMb;
    raiseStart(isCommon ? nextMb : askedMb);
    return startMb > beforeMb && startMb == nextMb;
  }

  /** For what an earlier master has found. */
  public void raiseStart(long leastMb) {
    startMb = Math.max(startMb, leastMb);
  }

  /** A sentence on how to get that size from the start. Empty if there is nothing to change. */
  public String adviceToStartWith(long memoryMb) {
    return memoryMb <= askedMb || settings.getSizeSetting().isEmpty()
        ? ""
        : "To start with that size, set %s=%d.".formatted(settings.getSizeSetting(), memoryMb);
  }

  /** Why {@link #after} has no larger size, and what to change. */
  public String adviceAtLimit(MemoryShortage shortage, long containerMb) {
    if (isHeapFixed(shortage)) {
      return ("A larger container would not help, since %s sets the heap's size. Raise -Xmx there,"
              + " or remove it so that the heap follows the container.")
          .formatted(settings.getHeapSetting());
    }
    if (containerMb >= largestMb) {
      return "Its queue and the nodes allow no larger container. Use less memory, or another queue.";
    }
    String limit =
        settings.getGrows() ? "No container grows past four times the size asked for. " : "";
    return settings.getSizeSetting().isEmpty()
        ? limit.strip()
        : limit + "Raise " + settings.getSizeSetting() + ", or use less memory.";
  }

  private boolean isHeapFixed(MemoryShortage shortage) {
    return shortage == MemoryShortage.HEAP && !settings.getHeapSetting().isEmpty();
  }
}
