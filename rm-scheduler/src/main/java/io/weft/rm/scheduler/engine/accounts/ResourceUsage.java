package io.weft.rm.scheduler.engine.accounts;

import static io.weft.common.resources.Resources.NONE;

import io.weft.common.resources.Resources;

/**
 * The totals of an account, or a change to them.
 *
 * @param used held by containers
 * @param tasks how many of those containers are not ApplicationMasters
 * @param pending asked for, and past the limits on running applications and ApplicationMasters
 * @param masters the part of used and pending that is for ApplicationMasters
 * @param reserved the part of pending that nodes are held for until their tasks end
 * @param promised the part of pending that preemption is clearing nodes for
 * @param marked the part of used that preemption is about to take
 */
public record ResourceUsage(
    Resources used,
    int tasks,
    Resources pending,
    Resources masters,
    Resources reserved,
    Resources promised,
    Resources marked) {

  public static final ResourceUsage EMPTY =
      new ResourceUsage(NONE, 0, NONE, NONE, NONE, NONE, NONE);

  public static ResourceUsage ofContainer(Resources size, boolean master, boolean marked) {
    return new ResourceUsage(
        size, master ? 0 : 1, NONE, master ? size : NONE, NONE, NONE, marked ? size : NONE);
  }

  public static ResourceUsage ofDemand(Resources total, boolean master) {
    return new ResourceUsage(NONE, 0, total, master ? total : NONE, NONE, NONE, NONE);
  }

  public static ResourceUsage ofReservation(Resources total, boolean preempting) {
    return new ResourceUsage(
        NONE, 0, NONE, NONE, preempting ? NONE : total, preempting ? total : NONE, NONE);
  }

  public ResourceUsage plus(ResourceUsage other) {
    return new ResourceUsage(
        used.plus(other.used),
        tasks + other.tasks,
        pending.plus(other.pending),
        masters.plus(other.masters),
        reserved.plus(other.reserved),
        promised.plus(other.promised),
        marked.plus(other.marked));
  }

  public ResourceUsage reversed() {
    return new ResourceUsage(
        used.times(-1),
        -tasks,
        pending.times(-1),
        masters.times(-1),
        reserved.times(-1),
        promised.times(-1),
        marked.times(-1));
  }

  /** What will be held once the preemptions under way are through. */
  public Resources eventual() {
    return used.plus(promised).remainderAfter(marked);
  }
}
