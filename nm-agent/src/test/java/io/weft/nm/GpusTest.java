package io.weft.nm;

import static io.weft.nm.rig.TestApplication.USUAL;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import io.weft.common.testing.Prerequisites;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.nm.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GpusTest extends OnANode {
  private static final String LISTED = "yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices";
  private static final String SHOW = "echo \"[$CUDA_VISIBLE_DEVICES]\"";

  @Test
  void discoveredGpusAreHandedOutByIndexAndComeBack() throws IOException {
    String report = "<gpu><minor_number>%d</minor_number></gpu>";
    Files.writeString(
        file("nvidia-smi"), "#!/bin/sh\nprintf '%s\\n' 202 200 201\n".formatted(report));
    Folders.setMode(file("nvidia-smi"), "rwxr-xr-x");
    TestApplication application =
        start(
            Map.of(
                LISTED,
                "auto",
                "yarn.nodemanager.resource-plugins.gpu.path-to-discovery-executables",
                rig.folder().toString()));
    assertThat(rig.resourceManager().registration().getCapacity().getOthersMap())
        .containsEntry(Resources.GPU, 3L);

    TestContainer holder = application.start(shell(SHOW + "; sleep 600"), gpus(2));
    assertThat(holder.firstLine()).isEqualTo("[0,1]");
    assertThat(application.start(shell(SHOW), gpus(1)).output()).isEqualTo("[2]\n");
    assertThat(application.start(SHOW).output()).isEqualTo("[]\n");
    assertThat(application.start(shell(SHOW), gpus(2)).exit().getDiagnostics()).contains("1 free");

    holder.stop();
    assertThat(application.start(shell(SHOW), gpus(3)).output()).isEqualTo("[0,1,2]\n");
  }

  @Test
  void aContainerCannotUseAGpuThatItWasNotGiven() {
    Prerequisites.requireRoot();
    TestApplication application = start(Map.of(LISTED, "0:200, 1:201"));
    rig.requireEnforced(Resources.GPU);

    TestContainer container =
        application.start(
            shell("for n in 200 201; do mknod gpu$n c 195 $n && echo $n; done; true"), gpus(1));

    assertThat(container.output()).isEqualTo("200\n");
    assertThat(container.log("stderr")).contains("gpu201");
  }

  private static Resources gpus(int count) {
    return USUAL.with(Resources.GPU, count);
  }
}
