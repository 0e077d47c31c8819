package io.weft.rm.core;

import static io.weft.rm.core.Scenario.ask;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.proto.Grant;
import io.weft.rm.nodes.NodeOrderQueue;
import io.weft.rm.simulation.SimulatedNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What waits, and what does not, while an application returns grants by the thousand. */
class OrderBatchingTest {
  private static final int SLOTS = 3 * NodeOrderQueue.Batching.FLOOD_PER_INTERVAL;
  private static final int FLOOD = NodeOrderQueue.Batching.FLOOD_PER_INTERVAL + 1;

  private final Scenario scenario = new Scenario(Map.of());
  private final SimulatedNode node = scenario.addNode(SLOTS + 1);
  private final Scenario.Master master = scenario.run(scenario.submission());
  private List<Grant> held;

  @BeforeEach
  void flood() {
    // An audit of thousands of containers after each of thousands of events would take long.
    scenario.cluster.time().checkAfterEveryEvent(() -> {});
    master.send(master.request().addAsks(ask(SLOTS)));
    release(master.grants().subList(0, FLOOD));
    held = master.grants().subList(FLOOD, SLOTS);
    assertThat(master.exits()).hasSize(FLOOD);
  }

  @AfterEach
  void audit() {
    assertThat(scenario.cluster.core().audit()).isEmpty();
  }

  @Test
  void anUnusedGrantIsTakenBackWithinTheInterval() {
    release(held.subList(0, 1));
    assertThat(master.exits()).hasSize(FLOOD);

    scenario.pass(NodeOrderQueue.Batching.INTERVAL);

    assertThat(master.exits()).hasSize(FLOOD + 1);
    assertThat(node.unacknowledgedExits()).containsExactly(idOf(held.get(0)));
  }

  @Test
  void nothingWaitsOnceTheFloodIsOver() {
    scenario.pass(NodeOrderQueue.Batching.INTERVAL.multipliedBy(3));

    release(held.subList(0, 1));

    assertThat(master.exits()).hasSize(FLOOD + 1);
  }

  @Test
  void anAskThatNeedsTheRoomGetsItAtOnce() {
    release(held.subList(0, 1));

    master.send(master.request().addAsks(ask(FLOOD + 1)));

    assertThat(master.grants()).hasSize(SLOTS + FLOOD + 1);
  }

  @Test
  void aGrantThatWasUsedAfterAllIsStoppedAtOnce() {
    release(held.subList(0, 1));

    assertThat(node.launch(held.get(0))).isTrue();
    scenario.settle();

    assertThat(node.running()).doesNotContain(idOf(held.get(0)));
  }

  private void release(List<Grant> grants) {
    master.send(master.request().addAllReleases(grants.stream().map(Grant::getContainer).toList()));
  }
}
