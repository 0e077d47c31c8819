package io.weft.mr.master.job;

import io.weft.common.ids.ContainerId;
import io.weft.proto.LaunchSpec;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.WorkerMessage;
import java.util.function.BiConsumer;

/** Starts workers. Each then introduces itself through {@link Job#received}. */
public interface WorkerStarter {
  LaunchSpec launchSpec(ContainerId container, TaskKind kind);

  /**
   * Starts the one worker that shares the master's JVM.
   *
   * @param master takes the worker's messages, on any thread
   */
  void startInsideMaster(BiConsumer<WorkerLink, WorkerMessage> master);
}
