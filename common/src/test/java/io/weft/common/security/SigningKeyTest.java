package io.weft.common.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.NodeId;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.Role;
import io.weft.proto.SignedProto;
import io.weft.proto.TokenIdentifier;
import org.junit.jupiter.api.Test;

class SigningKeyTest {
  private static final NodeId NODE = new NodeId("127.0.0.1", 7001);
  private static final TokenIdentifier ANALYST =
      TokenIdentifier.newBuilder()
          .setRole(Role.USER)
          .setSubject("analyst")
          .setExpiresAtMs(1000)
          .build();

  private final SigningKey root = SigningKey.generate();

  @Test
  void aTokenIsGoodUntilItExpires() {
    Token token = Token.decode(root.issue(ANALYST).encode());

    assertThat(root.verify(token, 999)).isEqualTo(ANALYST);
    assertThatThrownBy(() -> root.verify(token, 1000)).hasMessageContaining("expired");
  }

  @Test
  void aHolderCannotPromoteThemselves() {
    SignedProto forged =
        root.issue(ANALYST).signed().toBuilder()
            .setIdentifier(ANALYST.toBuilder().setRole(Role.ADMINISTRATOR).build().toByteString())
            .build();

    assertThatThrownBy(() -> root.verify(new Token(forged), 0)).hasMessageContaining("not issued");
  }

  @Test
  void aNodesKeyIsNoGoodAtTheResourceManagerOrAtAnotherNode() {
    Token token = SigningKey.from(root.forNode(NODE).toProto()).issue(ANALYST);

    assertThat(root.forNode(NODE).verify(token, 0)).isEqualTo(ANALYST);
    assertThatThrownBy(() -> root.verify(token, 0)).hasMessageContaining("not issued");
    assertThatThrownBy(() -> root.forNode(new NodeId("127.0.0.1", 7002)).verify(token, 0))
        .hasMessageContaining("not issued");
  }

  @Test
  void aGrantIsNotATokenNorATokenAGrant() {
    GrantIdentifier grant = GrantIdentifier.newBuilder().setExpiresAtMs(1000).build();

    assertThat(root.verifyGrant(root.sign(grant))).isEqualTo(grant);
    assertThatThrownBy(() -> root.verify(new Token(root.sign(grant)), 0))
        .hasMessageContaining("not issued");
    assertThatThrownBy(() -> root.verifyGrant(root.issue(ANALYST).signed()))
        .hasMessageContaining("not issued");
  }
}
