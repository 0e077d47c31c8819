package io.weft.rm.scheduler;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;

/**
 * Room on a node, held until it is released.
 *
 * @param ask what it answers; of no meaning for an ApplicationMaster's container
 * @param borrowed on a node with a shared label, for an ask without one
 * @param waitedMs since it was asked for
 */
public record Allocation(
    ContainerId container,
    NodeId node,
    Resources resources,
    Ask.Key ask,
    boolean master,
    boolean borrowed,
    long waitedMs) {}
