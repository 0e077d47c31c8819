package io.weft.rm.nodes;

import io.weft.common.resources.Resources;

/** What some nodes that take work add to the cluster. */
public record Share(int nodes, int processors, Resources capacity) {
  static final Share NONE = new Share(0, 0, Resources.NONE);

  Share plus(Share other) {
    return new Share(
        nodes + other.nodes, processors + other.processors, capacity.plus(other.capacity));
  }

  Share minus(Share other) {
    return new Share(
        nodes - other.nodes, processors - other.processors, capacity.minus(other.capacity));
  }
}
