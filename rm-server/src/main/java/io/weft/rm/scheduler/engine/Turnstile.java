package io.weft.rm.scheduler.engine;

import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** A limit on how many applications of a queue, or of a user, run at once. */
final class Turnstile {
  /** Such as "queue root.etl" or "user alice". */
  final String owner;

  final int limit;
  final Set<Application> inside = new LinkedHashSet<>();
  final NavigableSet<Application> waiting = new TreeSet<>(Application.TURN_ORDER);

  Turnstile(String owner, int limit) {
    this.owner = owner;
    this.limit = limit;
  }

  boolean isFull() {
    return inside.size() >= limit;
  }
}
