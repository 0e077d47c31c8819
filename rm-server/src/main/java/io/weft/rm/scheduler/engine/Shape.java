package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;

/** What must be free for a grant: room for one container, or for a whole gang of them. */
final class Shape {
  final int number;
  final ShapeSet alone;

  /** Of one container, counting only the resources that the policy does not oversubscribe. */
  final Resources need;

  final int containers;
  final Resources total;

  /** How many demands have this shape. */
  int uses;

  /** While it is known not to fit, how many of its containers have no room. */
  long missing;

  Shape(int number, Resources need, int containers) {
    this.number = number;
    this.alone = ShapeSet.of(number);
    this.need = need;
    this.containers = containers;
    this.total = need.times(containers);
  }
}
