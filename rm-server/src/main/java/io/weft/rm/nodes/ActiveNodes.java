package io.weft.rm.nodes;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.weft.common.resources.Resources;

/** The totals of the nodes that take work. */
public final class ActiveNodes {
  /** Nodes that report the same host and as many processors are taken to share those. */
  record Machine(String host, int processors) {}

  /** What one node adds. */
  record Share(Machine machine, Resources capacity) {}

  private final Multiset<Machine> machines = HashMultiset.create();
  private int processors;
  private Resources capacity = Resources.NONE;

  ActiveNodes() {}

  public int nodes() {
    return machines.size();
  }

  public int processors() {
    return processors;
  }

  public Resources capacity() {
    return capacity;
  }

  void add(Share share) {
    if (machines.add(share.machine(), 1) == 0) {
      processors += share.machine().processors();
    }
    capacity = capacity.plus(share.capacity());
  }

  void remove(Share share) {
    if (machines.remove(share.machine(), 1) == 1) {
      processors -= share.machine().processors();
    }
    capacity = capacity.minus(share.capacity());
  }
}
