package io.weft.rm.scheduler.engine;

import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;

/** Room that an application holds on a node. */
final class Container {
  final ContainerId id;
  final Application application;
  final Node node;
  final Resources size;
  final boolean master;
  final long grantedAtMs;

  /** Whether it is not expected to end soon, so that no reservation should wait for it. */
  boolean lasting;

  /** Whether preemption has chosen it, and whether the order to stop it has gone out. */
  boolean doomed;

  boolean preempted;

  Container(
      ContainerId id,
      Application application,
      Node node,
      Resources size,
      boolean master,
      long grantedAtMs) {
    this.id = id;
    this.application = application;
    this.node = node;
    this.size = size;
    this.master = master;
    this.lasting = master;
    this.grantedAtMs = grantedAtMs;
  }

  ApplicationAccount account() {
    return application.account(node.partition);
  }

  Ledger ledger() {
    return node.suspect ? Ledger.EMPTY : Ledger.ofContainer(size, master, doomed);
  }

  void setDoomed(boolean chosen) {
    Ledger before = ledger();
    doomed = chosen;
    account().book(ledger().plus(before.reversed()));
  }
}
