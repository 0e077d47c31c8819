package io.weft.nm;

import static io.weft.nm.rig.Checks.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import io.weft.common.resources.Resources;
import io.weft.nm.rig.Checks;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.Arguments;
import io.weft.proto.LaunchSpec;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CapacityTest extends OnANode {
  @Test
  void capacityIsDetectedUnlessItIsConfigured() {
    Resources configured =
        MachineCapacity.of(
            Settings.of(
                Map.of(
                    "yarn.nodemanager.resource.memory-mb", "300",
                    "yarn.nodemanager.resource.cpu-vcores", "-1",
                    "yarn.nodemanager.resource-type.disk-mb", "2Ki")));

    assertThat(configured)
        .isEqualTo(
            Resources.of(300, Runtime.getRuntime().availableProcessors()).with("disk-mb", 2048));
    assertThat(MachineCapacity.of(Settings.NONE)).isEqualTo(MachineCapacity.detect());
    assertThat(refusal(() -> start(Map.of("yarn.nodemanager.resource.memory-mb", "0"))))
        .hasMessageContaining("memory-mb is 0");
  }

  @Test
  void aCgroupsLimitCountsAsTheMachinesMemoryAndOfferingMoreDrawsAWarning() {
    TestApplication application = start();
    rig.requireEnforced(Resources.MEMORY);
    Arguments.Builder probe = Arguments.newBuilder().addAllValues(Checks.java(Probe.class));

    TestContainer container =
        application.start(LaunchSpec.newBuilder().setArgv(probe), Resources.of(200, 1));

    assertThat(container.output()).isEqualTo("160\n");
    assertThat(container.log("stderr")).contains("memory-mb is 1 GiB", "only 200 MiB");
  }

  /** Asks from inside a container what a node would offer there. */
  public static final class Probe {
    private Probe() {}

    public static void main(String[] arguments) {
      System.out.println(MachineCapacity.detect().memoryMb());
      MachineCapacity.of(Settings.of(Map.of(NodeKeys.MEMORY_MB.name(), "1024")));
    }
  }
}
