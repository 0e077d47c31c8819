package io.weft.nm.launch;

import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.gpus.Gpu;
import io.weft.proto.LaunchDescription;
import java.util.List;

/** Runs a command as a plain process, which sees the node's files. */
final class ProcessRuntime implements ContainerRuntime {
  @Override
  public Invocation prepare(
      Invocation plain, ContainerPlan plan, ContainerFolders folders, List<Gpu> gpus) {
    return plain;
  }

  @Override
  public List<String> enter(LaunchDescription launch, List<String> command, boolean terminal) {
    return command;
  }
}
