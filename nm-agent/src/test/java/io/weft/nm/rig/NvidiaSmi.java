package io.weft.nm.rig;

import io.weft.nm.gpus.GpuKeys;
import io.weft.nm.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * A script that reports GPUs as nvidia-smi does. The one with minor number N has the UUID GPU-N.
 */
public final class NvidiaSmi {
  private NvidiaSmi() {}

  public static String gpu(Object minor) {
    return """
        <gpu id="00000000:3B:00.0">
          <mig_mode><current_mig>Disabled</current_mig><pending_mig>Enabled</pending_mig></mig_mode>
          <uuid>GPU-%1$s</uuid>
          <minor_number>%1$s</minor_number>
          <utilization><gpu_util>0 %%</gpu_util></utilization>
        </gpu>
        """
        .formatted(minor);
  }

  /** Returns the settings of a node that asks it, and offers what is allowed. */
  public static Map<String, String> install(Path folder, String allowed, String... gpus)
      throws IOException {
    // 14 is its exit code for a warning about a GPU that still works.
    script(
        folder.resolve("nvidia-smi"),
        "[ $1 = -q ] || exec cat \"$0.utilization\"\ncat <<END\n<nvidia_smi_log>%s</nvidia_smi_log>\nEND\nexit 14"
            .formatted(String.join("", gpus)));
    script(folder.resolve("nvidia-modprobe"), "echo \"$@\" >\"$0.arguments\"");
    return Map.of(
        GpuKeys.ALLOWED.name(), allowed, GpuKeys.DISCOVERY_PROGRAM.name(), folder.toString());
  }

  private static void script(Path file, String text) throws IOException {
    Files.writeString(file, "#!/bin/sh\n" + text + "\n");
    Folders.setMode(file, "rwxr-xr-x");
  }
}
