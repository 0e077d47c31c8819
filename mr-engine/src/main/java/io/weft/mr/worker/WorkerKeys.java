package io.weft.mr.worker;

import io.weft.common.config.Key;

/** The keys of a job that govern its workers. */
public final class WorkerKeys {
  public static final Key<Boolean> REUSE =
      Key.flag(
          "weft.mapreduce.worker.reuse",
          true,
          "Whether a JVM may run several tasks of the job, one after another.");

  private WorkerKeys() {}
}
