package io.weft.rm.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import org.junit.jupiter.api.Test;

class ActiveNodesTest {
  private final ActiveNodes active = new ActiveNodes();

  @Test
  void theProcessorsOfAHostCountOnceWhileAnyOfItsNodesIsActive() {
    active.add(nodeOn("a"));
    active.add(nodeOn("a"));
    active.add(nodeOn("b"));
    assertThat(active.nodes()).isEqualTo(3);
    assertThat(active.capacity()).isEqualTo(Resources.of(3072, 3));
    assertThat(active.processors()).isEqualTo(8);

    active.remove(nodeOn("a"));
    assertThat(active.processors()).isEqualTo(8);
    active.remove(nodeOn("a"));
    assertThat(active.processors()).isEqualTo(4);
  }

  private static ActiveNodes.Share nodeOn(String host) {
    return new ActiveNodes.Share(new ActiveNodes.Machine(host, 4), Resources.of(1024, 1));
  }
}
