package io.weft.nm;

import static io.weft.nm.rig.NvidiaSmi.gpu;
import static io.weft.nm.rig.TestApplication.USUAL;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.config.Settings;
import io.weft.common.resources.Resources;
import io.weft.nm.gpus.Gpu;
import io.weft.nm.gpus.GpuAllocator;
import io.weft.nm.gpus.GpuKeys;
import io.weft.nm.rig.NvidiaSmi;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.LaunchDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Which GPUs a node finds and hands out. It needs no privileges. */
class GpusTest extends OnANode {
  private static final String SHOW = "echo \"[$CUDA_VISIBLE_DEVICES]\"";

  @Test
  void discoveredGpusAreNamedByUuidAndComeBack() throws IOException {
    TestApplication application =
        start(NvidiaSmi.install(rig.folder(), "auto", gpu(202), gpu(200), gpu(201)));
    assertThat(rig.resourceManager().registration().getCapacity().getOthersMap())
        .containsEntry(Resources.GPU, 3L);

    TestContainer holder = application.start(shell(SHOW + "; sleep 600"), gpus(2));
    assertThat(holder.firstLine()).isEqualTo("[GPU-202,GPU-200]");
    assertThat(application.start(shell(SHOW), gpus(1)).output()).isEqualTo("[GPU-201]\n");
    assertThat(application.start(SHOW).output()).isEqualTo("[]\n");
    assertThat(application.start(shell(SHOW), gpus(2)).exit().getDiagnostics()).contains("1 free");

    holder.stop();
    assertThat(application.start(shell(SHOW), gpus(3)).output())
        .isEqualTo("[GPU-202,GPU-200,GPU-201]\n");
    if (!Files.exists(Path.of("/dev/nvidia-uvm"))) {
      assertThat(file("nvidia-modprobe.arguments")).hasContent("-u -c=0");
    }
  }

  @Test
  void onlyWholeGpusThatAnswerAreOffered() throws IOException {
    String divided = gpu(200).replace("Disabled", "Enabled");

    assertThat(offered("auto", divided, gpu("N/A"), gpu(201))).containsExactly(found(2, 201));
    assertThat(offered("auto")).isEmpty();
  }

  @Test
  void listedGpusAreLookedUpByTheirMinorNumbers() throws IOException {
    assertThat(offered("0:200, 1:207", gpu(201), gpu(200))).containsExactly(found(1, 200));
    assertThat(offered("3:200")).containsExactly(new Gpu(3, 200, Optional.empty()));

    assertThatThrownBy(() -> offered("0:1,1:1")).hasMessageContaining("List each GPU once");
    assertThatThrownBy(() -> offered("0:255")).hasMessageContaining("up to 253");
  }

  @Test
  void anAdoptedContainerKeepsItsGpuWhenAnotherFailsAndTheIndexesShift() throws IOException {
    GpuAllocator gpus = find("auto", gpu(201), gpu(202));

    gpus.takeAgain(LaunchDescription.newBuilder().addGpus(1).addGpuMinors(201).build());

    assertThat(gpus.take(1)).containsExactly(found(1, 202));
  }

  @Test
  void withNoUuidAndNoFenceAGpuIsNamedByItsIndex() {
    TestApplication application =
        start(
            Map.of(
                GpuKeys.ALLOWED.name(),
                "3:200",
                GpuKeys.DISCOVERY_PROGRAM.name(),
                file("absent").toString(),
                "weft.nodemanager.cgroups.enabled",
                "false"));

    assertThat(application.start(shell(SHOW), gpus(1)).output()).isEqualTo("[3]\n");
    assertThat(rig.enforcement(Resources.GPU).getEnforced()).isFalse();
    assertThat(rig.enforcement(Resources.GPU).getDetail()).contains("cgroups.enabled is false");
  }

  private GpuAllocator find(String allowed, String... reported) throws IOException {
    return GpuAllocator.find(Settings.of(NvidiaSmi.install(rig.folder(), allowed, reported)), true);
  }

  private List<Gpu> offered(String allowed, String... reported) throws IOException {
    GpuAllocator gpus = find(allowed, reported);
    return gpus.take(gpus.count());
  }

  private static Gpu found(int index, int minor) {
    return new Gpu(index, minor, Optional.of("GPU-" + minor));
  }

  static Resources gpus(int count) {
    return USUAL.with(Resources.GPU, count);
  }
}
