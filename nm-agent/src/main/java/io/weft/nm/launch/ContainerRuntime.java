package io.weft.nm.launch;

import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.gpus.Gpu;
import io.weft.proto.LaunchDescription;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * What a container's command runs in: the node's own files, or an image. Its parent, cgroups,
 * account and logs are the same either way.
 */
interface ContainerRuntime {
  /** Turns what would run as a plain process into what the container's shell runs. Blocks. */
  CommandInvocation prepare(
      CommandInvocation plain, ContainerPlan plan, ContainerFolders folders, List<Gpu> gpus)
      throws IOException;

  /**
   * The command line that runs a further command inside a running container. The caller runs it in
   * the container's cgroups and as its account.
   *
   * @param leader the id of the container's first process
   * @param variables what it must have besides the container's own. The caller exports them too.
   */
  List<String> enter(
      LaunchDescription launch, long leader, List<String> command, Map<String, String> variables)
      throws IOException;
}
