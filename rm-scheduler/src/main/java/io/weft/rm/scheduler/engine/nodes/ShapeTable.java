package io.weft.rm.scheduler.engine.nodes;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.support.OrderedIndex;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The shapes in demand in one partition, and which of them are known to fit nowhere.
 *
 * <p>A cluster has many asks but few shapes. Marking a shape makes the allocator skip all of its
 * asks at once, and a freed node brings them all back at once, without touching any of them.
 */
public final class ShapeTable {
  private record Key(Resources need, int containers) {}

  private static final class Entry {
    private final Shape shape;
    private int demands;

    /** While it is known not to fit, how many of its containers have no room. */
    private long missing;

    Entry(Shape shape) {
      this.shape = shape;
    }
  }

  private final Map<Key, Entry> byKey = new HashMap<>();
  private final List<Entry> byNumber = new ArrayList<>();
  private final BitSet numbersInUse = new BitSet();
  private final OrderedIndex<Entry, Resources> unfitByNeed =
      new OrderedIndex<>(
          Comparator.<Entry>comparingInt(entry -> entry.shape.need().others().size())
              .thenComparingLong(entry -> entry.shape.need().memoryMb())
              .thenComparingInt(entry -> entry.shape.number()),
          entry -> entry.shape.need(),
          Resources::min);
  private ShapeSet unfit = ShapeSet.EMPTY;

  public Shape acquire(Resources need, int containers) {
    Entry entry = byKey.computeIfAbsent(new Key(need, containers), this::numbered);
    entry.demands++;
    return entry.shape;
  }

  private Entry numbered(Key key) {
    int number = numbersInUse.nextClearBit(0);
    Entry entry = new Entry(new Shape(number, key.need(), key.containers()));
    numbersInUse.set(number);
    if (number == byNumber.size()) {
      byNumber.add(entry);
    } else {
      byNumber.set(number, entry);
    }
    return entry;
  }

  public void release(Shape shape) {
    Entry entry = byNumber.get(shape.number());
    entry.demands--;
    if (entry.demands == 0) {
      unmark(entry);
      byKey.remove(new Key(shape.need(), shape.containers()));
      numbersInUse.clear(shape.number());
    }
  }

  public Shape get(int number) {
    return byNumber.get(number).shape;
  }

  public ShapeSet unfit() {
    return unfit;
  }

  public void markUnfit(Shape shape, long missing) {
    Entry entry = byNumber.get(shape.number());
    entry.missing = missing;
    unfit = unfit.union(shape.asSet());
    unfitByNeed.add(entry);
  }

  /** Keeps count of what each unfit shape lacks, as the room on one node changes. */
  void roomChanged(Resources before, Resources after) {
    if (unfitByNeed.isEmpty()) {
      return;
    }
    List<Entry> fitting = new ArrayList<>();
    unfitByNeed.forEach(
        need -> need.fitsIn(after) || need.fitsIn(before),
        entry -> {
          Resources need = entry.shape.need();
          entry.missing -= after.slotsFor(need) - before.slotsFor(need);
          if (entry.missing <= 0) {
            fitting.add(entry);
          }
        });
    fitting.forEach(this::unmark);
  }

  private void unmark(Entry entry) {
    if (!entry.shape.asSet().hasAnyOutside(unfit)) {
      unfit = unfit.without(entry.shape.asSet());
      unfitByNeed.remove(entry);
    }
  }
}
