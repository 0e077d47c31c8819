package io.weft.nm.launch;

import io.weft.proto.LaunchDescription;
import java.util.List;

/**
 * What a container's command runs in: the node's own files, or an image. Its parent, cgroups,
 * account and logs are the same either way.
 */
public interface ContainerRuntime {
  /**
   * The command line that runs a further command inside a running container. The caller runs it in
   * the container's cgroups and as its account.
   *
   * @param terminal whether its stdin, stdout and stderr will be a terminal
   */
  List<String> enter(LaunchDescription launch, List<String> command, boolean terminal);
}
