package io.weft.nm;

import static io.weft.nm.GpusTest.gpus;
import static io.weft.nm.rig.NvidiaSmi.gpu;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import io.weft.common.testing.Prerequisites;
import io.weft.nm.rig.NvidiaSmi;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.Sources;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestCommand;
import io.weft.nm.rig.TestContainer;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Opens real device nodes from real cgroups. The kernel asks the cgroup before it looks for a
 * driver, so the error tells a fenced device from one that is merely absent.
 */
class GpuFenceTest extends OnANode {
  /** What no fence may touch: nvidiactl, another driver's device, and a block device. */
  private static final String SHARED = "block control other";

  @Test
  void aContainerOpensOnlyTheGpusThatItWasGranted() throws Exception {
    makeDevices();
    TestApplication application =
        startFenced(NvidiaSmi.install(rig.folder(), "0:200, 1:201", gpu(200), gpu(201), gpu(253)));

    TestContainer first = application.start(shell(listOpenable() + "; sleep 600"), gpus(1));
    assertThat(first.firstLine()).isEqualTo("gpu200 " + SHARED);
    assertThat(application.start(shell(listOpenable()), gpus(1)).firstLine())
        .isEqualTo("gpu201 " + SHARED);
    assertThat(application.start(listOpenable()).firstLine()).isEqualTo(SHARED);
    assertThat(application.start("mknod own c 195 200 2>&1; true").output())
        .contains("not permitted");
  }

  @Test
  void withNoUuidAGpuIsNamedByItsPlaceBehindTheFence() throws Exception {
    makeDevices();
    TestApplication application = startFenced(NvidiaSmi.install(rig.folder(), "2:201, 5:253"));

    assertThat(
            application
                .start(shell("echo $CUDA_VISIBLE_DEVICES; " + listOpenable()), gpus(2))
                .output())
        .isEqualTo("0,1\ngpu201 gpu253 " + SHARED + "\n");
  }

  @Test
  void adoptedContainersAndCommandsRunInThemAreFencedEvenIfNoGpuIsFound() throws Exception {
    makeDevices();
    String twice =
        "%1$s; until test -e %2$s; do sleep 0.01; done; %1$s".formatted(listOpenable(), file("go"));
    TestApplication application = start();
    TestContainer unfenced = application.start(twice);
    assertThat(unfenced.firstLine()).isEqualTo("gpu200 gpu201 gpu253 " + SHARED);

    application = restart(application, NvidiaSmi.install(rig.folder(), "auto", gpu(201), gpu(200)));
    rig.requireEnforced(Resources.GPU);
    TestContainer granted = application.start(shell(twice), gpus(1));
    granted.firstLine();

    application = restart(application, NvidiaSmi.install(rig.folder(), "auto"));
    TestCommand visitor =
        TestCommand.start(
            new TestContainer(granted.id(), application),
            TestCommand.shell(listOpenable() + "; echo $CUDA_VISIBLE_DEVICES"));
    assertThat(visitor.awaitText("GPU-201\n")).isEqualTo("gpu201 " + SHARED + "\nGPU-201\n");
    Files.createFile(file("go"));

    assertThat(new TestContainer(unfenced.id(), application).output())
        .endsWith("\n" + SHARED + "\n");
    assertThat(new TestContainer(granted.id(), application).output().lines())
        .containsExactly("gpu201 " + SHARED, "gpu201 " + SHARED);
    assertThat(application.start(listOpenable()).firstLine()).isEqualTo(SHARED);
  }

  private void makeDevices() throws Exception {
    Prerequisites.requireRoot();
    Sources.run(
        rig.folder(),
        "umask 0; for n in 200 201 253; do mknod gpu$n c 195 $n; done; mknod block b 195 200;"
            + " mknod control c 195 255; mknod other c 196 200");
  }

  private String listOpenable() {
    return "echo $(cd %s; for device in gpu200 gpu201 gpu253 %s; do".formatted(rig.folder(), SHARED)
        + " error=$(LC_ALL=C; exec 2>&1; : <$device);"
        + " [ \"${error%not permitted}\" != \"$error\" ] || echo $device; done)";
  }

  private TestApplication startFenced(Map<String, String> settings) {
    TestApplication application = start(settings);
    rig.requireEnforced(Resources.GPU);
    return application;
  }

  private TestApplication restart(TestApplication application, Map<String, String> settings) {
    rig.restartNode(settings);
    Rig.await(rig.node().ready());
    return rig.reconnect(application);
  }
}
