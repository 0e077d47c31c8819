package io.weft.rm.context;

import io.weft.common.loop.EventLoop;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.store.Store;

/**
 * What every part of the core works with.
 *
 * @param scheduling to be raised after anything that may let the scheduler decide more
 */
public record Context(
    Term term, Limits limits, EventLoop loop, Store store, Scheduler scheduler, Signal scheduling) {
  public long wallMs() {
    return loop.clock().wallMs();
  }
}
