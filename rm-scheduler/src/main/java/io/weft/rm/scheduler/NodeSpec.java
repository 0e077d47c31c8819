package io.weft.rm.scheduler;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;

/**
 * A node as the scheduler sees it.
 *
 * @param label the partition that it belongs to; empty for the default one
 */
public record NodeSpec(
    NodeId id, String rack, String label, Resources capacity, boolean runsImages) {
  public static final String DEFAULT_RACK = "/default-rack";

  /** One that cannot run images. */
  public NodeSpec(NodeId id, String rack, String label, Resources capacity) {
    this(id, rack, label, capacity, false);
  }
}
