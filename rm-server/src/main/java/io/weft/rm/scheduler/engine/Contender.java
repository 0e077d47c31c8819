package io.weft.rm.scheduler.engine;

import io.weft.rm.scheduler.policy.Rank;
import org.jspecify.annotations.Nullable;

/**
 * A queue, user, application or demand. It stands in its parent's line while it wants any shape.
 */
abstract class Contender {
  /** The sequence is unique within a line. */
  record Position(Rank rank, long sequence) implements Comparable<Position> {
    static final Position NOWHERE = new Position(Rank.of(0, 0), 0);

    @Override
    public int compareTo(Position other) {
      int byRank = rank.compareTo(other.rank);
      return byRank != 0 ? byRank : Long.compare(sequence, other.sequence);
    }
  }

  @Nullable Account parent;
  private Position filedPosition = Position.NOWHERE;
  private ShapeSet filedShapes = ShapeSet.EMPTY;

  /** The shapes that it could be granted now, as far as is known. */
  abstract ShapeSet wanted();

  abstract Position position();

  /** The first demand at or below it whose shape is not excluded. */
  abstract @Nullable Demand firstDemand(ShapeSet excluded);

  final Position filedPosition() {
    return filedPosition;
  }

  final ShapeSet filedShapes() {
    return filedShapes;
  }

  /** Brings its entry in its parent's line up to date. */
  final void file() {
    ShapeSet shapes = wanted();
    fileAs(shapes, shapes.isEmpty() ? filedPosition : position());
  }

  /** Brings its entry up to date, and those of all above it. */
  final void fileUpward() {
    for (Contender contender = this; contender != null; contender = contender.parent) {
      contender.file();
    }
  }

  final void leaveLine() {
    fileAs(ShapeSet.EMPTY, filedPosition);
  }

  private void fileAs(ShapeSet shapes, Position position) {
    if (parent == null || (shapes.sameAs(filedShapes) && position.compareTo(filedPosition) == 0)) {
      return;
    }
    if (!filedShapes.isEmpty()) {
      parent.line.remove(this);
    }
    filedShapes = shapes;
    filedPosition = position;
    if (!shapes.isEmpty()) {
      parent.line.add(this);
    }
  }
}
