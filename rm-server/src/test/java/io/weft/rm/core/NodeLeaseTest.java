package io.weft.rm.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.NodeId;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.simulation.Recorder;
import io.weft.rm.term.StreamReceiver;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A leader that has a standby gives a node no lease until the store has confirmed its lead. */
class NodeLeaseTest {
  private static final long LEASE_MS = 540_000;

  private final Scenario scenario =
      new Scenario(
          Map.of(
              "yarn.resourcemanager.ha.enabled", "true",
              "yarn.resourcemanager.ha.rm-ids", "rm1,rm2",
              "yarn.resourcemanager.address.rm1", "127.0.0.1:1",
              "yarn.resourcemanager.address.rm2", "127.0.0.1:2"));
  private final Recorder<NodeOrder> orders = new Recorder<>();
  private final StreamReceiver<NodeMessage> stream =
      scenario.cluster.core().nodes().attach(ResolvedHost.unknown("host"), orders);

  @Test
  void theWelcomeWaitsWithTheFirstLease() {
    scenario.cluster.store().stall();
    register();
    assertThat(orders.messages()).isEmpty();

    scenario.cluster.store().resume();
    scenario.settle();

    assertThat(orders.messages()).singleElement().matches(NodeOrder::hasWelcome);
    assertThat(orders.last().getLeaseUntilMs()).isEqualTo(LEASE_MS);
  }

  @Test
  void aRenewalWaitsAndCountsFromItsHeartbeat() {
    register();
    scenario.cluster.store().stall();
    send(2, 60_000, NodeMessage.newBuilder().setHeartbeat(NodeHeartbeat.getDefaultInstance()));
    assertThat(orders.messages()).hasSize(1);

    scenario.cluster.store().resume();
    scenario.settle();

    assertThat(orders.last().getLeaseUntilMs()).isEqualTo(60_000 + LEASE_MS);
  }

  private void register() {
    NodeAddress.Builder address = NodeAddress.newBuilder().setId(new NodeId("host", 1).toProto());
    send(
        1,
        0,
        NodeMessage.newBuilder()
            .setRegistration(NodeRegistration.newBuilder().setAddress(address)));
  }

  private void send(long sequence, long sentAtMs, NodeMessage.Builder message) {
    stream.receive(message.setSequence(sequence).setSentAtMs(sentAtMs).build());
    scenario.settle();
  }
}
