package io.weft.nm;

import static io.weft.nm.rig.Checks.runs;
import static io.weft.nm.rig.NvidiaSmi.gpu;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.nm.rig.NvidiaSmi;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.ContainerExit;
import io.weft.proto.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The totals over a container's life, from which usage is counted. */
class MeasuringTest extends OnANode {
  private static final long HELD_MB = 40;
  private static final String HOLD = "perl -e '$held = \"x\"; $held x= " + HELD_MB + " << 20; %s'";
  private static final String INTERVAL = "yarn.nodemanager.container-monitor.interval-ms";

  @Test
  void theMemoryOfAContainerThatEndsBeforeItsFirstInspectionCounts() {
    TestApplication application = start(Map.of(INTERVAL, "600000"));
    rig.requireEnforced(Resources.MEMORY);
    long startedAtMs = Clock.SYSTEM.wallMs();

    ContainerExit exit =
        application.start(HOLD.formatted("select undef, undef, undef, 0.5")).exit();

    long lifeMs = exit.getEndedAtMs() - startedAtMs;
    assertThat(exit.getUsage().getMemoryMbMs()).isBetween(HELD_MB * 250, (HELD_MB + 10) * lifeMs);
  }

  @Test
  void withoutCgroupsItsProcessorTimeCountsAllTheSame() {
    TestApplication application =
        start(Map.of(INTERVAL, "600000", "weft.nodemanager.cgroups.enabled", "false"));

    ContainerExit exit = application.start("perl -e '1 while (times)[0] < 0.2'").exit();

    assertThat(exit.getUsage().getCpuMs()).isBetween(190L, 1000L);
  }

  @Test
  void aSuccessorCountsTheTimeWithoutANodeUpToTheContainersEnd() throws IOException {
    String waits =
        "syswrite STDOUT, \"$$\\n\"; select undef, undef, undef, 0.01 until -e \"%s\"; select undef, undef, undef, 0.5";
    TestContainer container = start().start(HOLD.formatted(waits.formatted(file("go"))));
    String pid = container.firstLine();
    Rig.await().until(() -> usage(container).getMemoryBytes() > HELD_MB * Sizes.MEBIBYTE);
    rig.node().handOver();
    long beforeMbMs = usage(container).getMemoryMbMs();
    long leftAtMs = Clock.SYSTEM.wallMs();
    Files.createFile(file("go"));
    Rig.await().until(() -> !runs(pid));

    rig.launchNode(Map.of());

    ContainerExit exit = container.exit();
    assertThat(exit.getUsage().getMemoryMbMs()).isGreaterThan(beforeMbMs + HELD_MB * 450);
    assertThat(exit.getUsage().getPeakMemoryBytes()).isGreaterThan(HELD_MB * Sizes.MEBIBYTE);
    assertThat(exit.getEndedAtMs()).isGreaterThan(leftAtMs + 450);
  }

  @Test
  void eachContainerIsChargedForHowBusyItsOwnGpusAre() throws IOException {
    Files.writeString(file("nvidia-smi.utilization"), "GPU-200, 50\nGPU-201, 0\nGPU-202, [N/A]\n");
    TestApplication application =
        start(NvidiaSmi.install(rig.folder(), "auto", gpu(200), gpu(201), gpu(202)));
    long startedAtMs = Clock.SYSTEM.wallMs();
    List<TestContainer> containers = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      containers.add(application.start(shell("echo up; sleep 600"), GpusTest.gpus(1)));
      containers.get(i).firstLine();
    }

    Rig.await()
        .until(
            () -> usage(containers.get(0)).getGpuMs() > 100 && usage(containers.get(1)).hasGpuMs());

    List<Usage> totals = containers.stream().map(each -> each.stop().getUsage()).toList();
    assertThat(totals.get(0).getGpuMs()).isBetween(100L, (Clock.SYSTEM.wallMs() - startedAtMs) / 2);
    assertThat(totals.get(1).getGpuMs()).isZero();
    assertThat(totals.get(2).hasGpuMs()).isFalse();
  }

  private Usage usage(TestContainer container) {
    return rig.resourceManager().usage(container.id());
  }
}
