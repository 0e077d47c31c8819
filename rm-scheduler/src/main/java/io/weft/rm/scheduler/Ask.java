package io.weft.rm.scheduler;

import io.weft.common.resources.Resources;
import java.util.Comparator;
import java.util.Map;

/**
 * A wish for {@code count} more containers of one size.
 *
 * @param hosts at most so many of them would gain from being on that host
 * @param racks likewise; the racks of {@code hosts} need not be named
 * @param strict never place outside {@code hosts} and {@code racks}
 * @param label empty for the queue's default
 * @param gang all at once, or none
 */
public record Ask(
    Key key,
    Resources resources,
    int count,
    Map<String, Integer> hosts,
    Map<String, Integer> racks,
    boolean strict,
    String label,
    boolean gang) {

  /** Names an ask within its application, where the lower priority goes first. */
  public record Key(int priority, long requestId) implements Comparable<Key> {
    private static final Comparator<Key> ORDER =
        Comparator.comparingInt(Key::priority).thenComparingLong(Key::requestId);

    @Override
    public int compareTo(Key other) {
      return ORDER.compare(this, other);
    }
  }

  public Ask {
    hosts = Map.copyOf(hosts);
    racks = Map.copyOf(racks);
  }

  /** How many containers must be granted together. */
  public int atOnce() {
    return gang ? count : 1;
  }

  public boolean allowsNoNode() {
    return strict && hosts.isEmpty() && racks.isEmpty();
  }

  public Ask withoutPlaces() {
    return new Ask(key, resources, count, Map.of(), Map.of(), strict, label, gang);
  }

  public static Ask anywhere(Key key, Resources resources, int count) {
    return new Ask(key, resources, count, Map.of(), Map.of(), false, "", false);
  }
}
