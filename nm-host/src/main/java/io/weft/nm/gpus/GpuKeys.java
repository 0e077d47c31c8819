package io.weft.nm.gpus;

import io.weft.common.config.Key;
import java.util.List;

/** Which GPUs a node offers. */
public final class GpuKeys {
  public static final Key<List<String>> ALLOWED =
      Key.list(
          "yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices",
          "auto",
          "The GPUs to hand out, each as index:minor number; or auto, to ask nvidia-smi; or none, to"
              + " neither offer nor fence any.");

  public static final Key<String> DISCOVERY_PROGRAM =
      Key.text(
          "yarn.nodemanager.resource-plugins.gpu.path-to-discovery-executables",
          "nvidia-smi",
          "The nvidia-smi program, or its folder.");

  private GpuKeys() {}
}
