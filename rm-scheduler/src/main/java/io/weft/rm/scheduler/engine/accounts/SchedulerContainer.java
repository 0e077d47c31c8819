package io.weft.rm.scheduler.engine.accounts;

import io.weft.common.collect.HandleList;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;

/** Room that an application holds on a node. */
public final class SchedulerContainer {
  private enum Preemption {
    NONE,
    WARNED,
    ORDERED
  }

  private final ContainerId id;
  private final SchedulerApplication application;
  private final SchedulerNode node;
  private final boolean master;
  private final boolean borrowed;
  private final long grantedAtMs;
  private final HandleList.Handle<SchedulerContainer> inApplication;
  private Resources size;
  private boolean lasting;
  private Preemption preemption = Preemption.NONE;

  /** Takes the room on the node. The caller books its {@link #usage}. */
  public SchedulerContainer(
      ContainerId id,
      SchedulerApplication application,
      SchedulerNode node,
      Resources size,
      boolean master,
      boolean borrowed,
      long grantedAtMs) {
    this.id = id;
    this.application = application;
    this.node = node;
    this.size = size;
    this.master = master;
    this.borrowed = borrowed;
    this.lasting = master;
    this.grantedAtMs = grantedAtMs;
    this.inApplication = application.add(this);
    node.allocate(size, lasting);
  }

  public void release() {
    application.remove(inApplication);
    account().book(usage().reversed());
    preemption = Preemption.NONE;
    node.release(size, lasting);
  }

  public void resize(Resources next) {
    ResourceUsage before = usage();
    node.allocate(next.minus(size), lasting);
    size = next;
    account().book(usage().plus(before.reversed()));
  }

  public ContainerId id() {
    return id;
  }

  public SchedulerApplication application() {
    return application;
  }

  public ApplicationAccount account() {
    return application.account(borrowed ? node.partition().loans() : node.partition());
  }

  public SchedulerNode node() {
    return node;
  }

  public Resources size() {
    return size;
  }

  public boolean isMaster() {
    return master;
  }

  /** A loan is over once its node has lost its label. */
  public boolean isBorrowed() {
    return borrowed && node.partition().loans().isOfLoans();
  }

  public long grantedAtMs() {
    return grantedAtMs;
  }

  public ResourceUsage usage() {
    return node.isSuspect()
        ? ResourceUsage.EMPTY
        : ResourceUsage.ofContainer(size, master, isMarked());
  }

  /** Whether it is not expected to end soon, so that no reservation should wait for it. */
  public boolean isLasting() {
    return lasting;
  }

  public void markLasting() {
    if (!lasting) {
      lasting = true;
      node.markLasting(size);
    }
  }

  /** Whether preemption has chosen it, and it is still there. */
  public boolean isMarked() {
    return preemption != Preemption.NONE;
  }

  public void markForPreemption() {
    setPreemption(Preemption.WARNED);
  }

  /** The order to stop it has gone out, so it can no longer be spared. */
  public void markPreempted() {
    preemption = Preemption.ORDERED;
  }

  public void spareIfOnlyWarned() {
    if (preemption == Preemption.WARNED) {
      setPreemption(Preemption.NONE);
    }
  }

  /** An object's first identity hash is slow, and every grant would pay for one. */
  @Override
  public int hashCode() {
    return id.hashCode();
  }

  private void setPreemption(Preemption next) {
    ResourceUsage before = usage();
    preemption = next;
    account().book(usage().plus(before.reversed()));
  }
}
