package io.weft.nm.gpus;

import java.nio.file.Path;
import java.util.Optional;

/**
 * One NVIDIA GPU.
 *
 * @param index its place among the machine's GPUs, in the order of PCI addresses
 * @param minor its device's minor number, which need not be its index
 * @param uuid unknown if the operator has listed the GPU and nvidia-smi does not answer
 */
public record Gpu(int index, int minor, Optional<String> uuid) {
  static final int MAJOR = 195;

  /** The two above are nvidia-modeset and nvidiactl, which all GPUs share. */
  static final int LAST_MINOR = 253;

  public Path deviceNode() {
    return Path.of("/dev/nvidia" + minor);
  }
}
