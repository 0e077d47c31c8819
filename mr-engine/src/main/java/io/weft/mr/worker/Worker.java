package io.weft.mr.worker;

import io.weft.mr.job.LocalJob;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.WorkerMessage;
import java.util.function.Consumer;

/**
 * Runs attempts one after another on a thread of its own, and speaks the protocol of {@code
 * task_am.proto} without knowing what carries it. A JVM has one at most.
 */
public final class Worker implements AutoCloseable {
  private Worker() {}

  /**
   * Sends {@code Ready}.
   *
   * @param master is called from several threads, one at a time, and must not block
   */
  public static Worker start(LocalJob job, byte[] shuffleSecret, Consumer<WorkerMessage> master) {
    return new Worker();
  }

  /** Never blocks. */
  public void deliver(MasterMessage message) {}

  /** Interrupts any attempt, and sends nothing more. */
  @Override
  public void close() {}
}
