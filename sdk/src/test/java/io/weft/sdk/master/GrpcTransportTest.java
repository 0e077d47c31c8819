package io.weft.sdk.master;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ResourceManagerConnections;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.Keyring;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.proto.Grant;
import io.weft.proto.NodeAddress;
import io.weft.proto.Renewal;
import io.weft.proto.SignedProto;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which token an ApplicationMaster shows a node. */
class GrpcTransportTest {
  private static final NodeId BUSY = new NodeId("busy", 1);
  private static final NodeId IDLE = new NodeId("idle", 1);

  private final ResourceManagerConnections neverCalled =
      new ResourceManagerConnections(
          new ClusterAccess(List.of(Endpoint.ANY_LOOPBACK_PORT), new Token(tokenOf(1))));
  private final GrpcTransport transport =
      new GrpcTransport(neverCalled, Keyring.of(SigningKey.generate()));

  @AfterEach
  void close() {
    neverCalled.close();
  }

  @Test
  void aRotationReplacesTheTokensOfEarlierGrants() {
    renew(2, BUSY);

    assertThat(transport.nodeTokenFor(grant(1, BUSY))).isEqualTo(tokenOf(2));
    assertThat(transport.nodeTokenFor(grant(2, IDLE))).isEqualTo(tokenOf(2));
  }

  @Test
  void aRestoredStoreTakesEveryNodeBackToItsKeys() {
    renew(3, BUSY, IDLE);
    renew(2, BUSY);

    assertThat(transport.nodeTokenFor(grant(3, BUSY))).isEqualTo(tokenOf(2));
    assertThat(transport.nodeTokenFor(grant(2, IDLE))).isEqualTo(tokenOf(2));
  }

  private void renew(int generation, NodeId... held) {
    Renewal.Builder renewal = Renewal.newBuilder().setToken(tokenOf(generation));
    for (NodeId node : held) {
      renewal.addNodeTokens(
          Renewal.NodeToken.newBuilder().setNode(node.toProto()).setToken(tokenOf(generation)));
    }
    transport.renewTokens(renewal.build());
  }

  private static Grant grant(int generation, NodeId node) {
    return Grant.newBuilder()
        .setNode(NodeAddress.newBuilder().setId(node.toProto()))
        .setNodeToken(tokenOf(generation))
        .build();
  }

  private static SignedProto tokenOf(int generation) {
    return SignedProto.newBuilder().setKeyId(generation).build();
  }
}
