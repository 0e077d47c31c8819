package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The shapes in demand in one partition, and which of them are known to fit nowhere.
 *
 * <p>A cluster has many asks but few shapes. Marking a shape takes all of its asks out of the
 * running at once, and a freed node brings them all back at once, without touching any of them.
 */
final class Shapes {
  private record Key(Resources need, int containers) {}

  private final Map<Key, Shape> byKey = new HashMap<>();
  private final List<Shape> byNumber = new ArrayList<>();
  private final BitSet numbersInUse = new BitSet();
  private final OrderedIndex<Shape, Resources> unfitByNeed =
      new OrderedIndex<>(
          Comparator.<Shape>comparingInt(shape -> shape.need.others().size())
              .thenComparingLong(shape -> shape.need.memoryMb())
              .thenComparingInt(shape -> shape.number),
          shape -> shape.need,
          Vectors::smaller);
  private ShapeSet unfit = ShapeSet.EMPTY;

  Shape acquire(Resources need, int containers) {
    Shape shape = byKey.computeIfAbsent(new Key(need, containers), this::numbered);
    shape.uses++;
    return shape;
  }

  private Shape numbered(Key key) {
    Shape shape = new Shape(numbersInUse.nextClearBit(0), key.need(), key.containers());
    numbersInUse.set(shape.number);
    if (shape.number == byNumber.size()) {
      byNumber.add(shape);
    } else {
      byNumber.set(shape.number, shape);
    }
    return shape;
  }

  void release(Shape shape) {
    shape.uses--;
    if (shape.uses == 0) {
      unmark(shape);
      byKey.remove(new Key(shape.need, shape.containers));
      numbersInUse.clear(shape.number);
    }
  }

  Shape get(int number) {
    return byNumber.get(number);
  }

  ShapeSet unfit() {
    return unfit;
  }

  boolean isUnfit(Shape shape) {
    return !shape.alone.hasAnyOutside(unfit);
  }

  void markUnfit(Shape shape, long missing) {
    shape.missing = missing;
    unfit = unfit.union(shape.alone);
    unfitByNeed.add(shape);
  }

  /** Keeps count of what each unfit shape lacks, as the room on one node changes. */
  void roomChanged(Resources before, Resources after) {
    List<Shape> fitting = new ArrayList<>();
    unfitByNeed.forEach(
        need -> need.fitsIn(after) || need.fitsIn(before),
        shape -> {
          shape.missing -= Vectors.slots(shape.need, after) - Vectors.slots(shape.need, before);
          if (shape.missing <= 0) {
            fitting.add(shape);
          }
        });
    fitting.forEach(this::unmark);
  }

  private void unmark(Shape shape) {
    if (isUnfit(shape)) {
      unfit = unfit.without(shape.alone);
      unfitByNeed.remove(shape);
    }
  }
}
