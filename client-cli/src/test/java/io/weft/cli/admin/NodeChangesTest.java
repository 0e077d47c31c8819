package io.weft.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.resources.Resources;
import io.weft.proto.ResourcesProto;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeChangesTest {
  @Test
  void bothOfYarnsFormsGiveACapacity() {
    assertThat(Resources.from(NodeChanges.capacity(List.of("8192", "4"))))
        .isEqualTo(Resources.of(8192, 4));

    ResourcesProto named = NodeChanges.capacity(List.of("memory-mb=8Gi, vcores=4,yarn.io/gpu=0"));
    assertThat(named.getMemoryMb()).isEqualTo(8192);
    assertThat(named.getOthersMap()).isEqualTo(Map.of("yarn.io/gpu", 0L));
  }

  @Test
  void aCapacityWithoutVcoresIsRefusedInsteadOfEmptyingTheNode() {
    assertThatThrownBy(() -> NodeChanges.capacity(List.of("memory-mb=8g")))
        .hasMessageContaining("takes NODE MEMORY VCORES");
  }

  @Test
  void labelsComeInOneWordOrSeveral() {
    assertThat(NodeChanges.labels(List.of("a=gpu  b:1=ssd", "c")))
        .isEqualTo(Map.of("a", "gpu", "b:1", "ssd", "c", ""));
  }
}
