package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;

/** What one user's applications have in one leaf and partition. */
final class UserAccount extends Account {
  final String name;
  final double weight;
  private final Users users;

  int applications;

  /** Whether it is counted among those who compete for the leaf, and with how much. */
  boolean competing;

  Resources counted = Resources.NONE;

  /** Whether it is known to be at the user limit, and with how much for its weight. */
  boolean throttled;

  double throttledLoad;

  UserAccount(String name, double weight, QueueAccount leaf) {
    super(leaf.partition);
    this.name = name;
    this.weight = weight;
    this.users = leaf.users;
    this.parent = leaf;
  }

  @Override
  void reconsider() {
    users.recount(this);
  }

  @Override
  ShapeSet wanted() {
    return throttled ? ShapeSet.EMPTY : super.wanted();
  }

  @Override
  Position position() {
    Contender first = firstInLine(ShapeSet.EMPTY);
    return first == null ? Position.NOWHERE : first.filedPosition();
  }
}
