package io.weft.mr.worker;

/** A container's process that runs task attempts for its ApplicationMaster. */
public final class WorkerProcess {
  private WorkerProcess() {}
}
