package io.weft.nm.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.gpus.Gpu;
import io.weft.proto.LaunchDescription;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs a command as a plain process, which sees the node's files. */
final class ProcessRuntime implements ContainerRuntime {
  @Override
  public CommandInvocation prepare(
      CommandInvocation plain, ContainerPlan plan, ContainerFolders folders, List<Gpu> gpus) {
    return plain;
  }

  @Override
  public List<String> enter(
      LaunchDescription launch, long leader, List<String> command, Map<String, String> variables)
      throws IOException {
    String script = Resources.toString(Resources.getResource(getClass(), "enter.bash"), UTF_8);
    List<String> words = new ArrayList<>(List.of("/bin/bash", "-p", "-c", script, "weft"));
    words.addAll(List.of(Long.toString(leader), launch.getWorkFolder(), launch.getSecretsFolder()));
    words.addAll(command);
    return words;
  }
}
