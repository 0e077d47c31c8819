package io.weft.nm.launch;

import io.weft.proto.LaunchDescription;
import java.util.List;

/** Runs a command as a plain process, which sees the node's files. */
final class ProcessRuntime implements ContainerRuntime {
  @Override
  public List<String> enter(LaunchDescription launch, List<String> command, boolean terminal) {
    return command;
  }
}
