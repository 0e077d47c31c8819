package io.weft.common.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class RootSecretsTest {
  private final RootSecrets first = RootSecrets.of(SigningKey.generate());
  private final RootSecrets second = first.withNew();

  @Test
  void theClusterKeepsItsIdAndTheTextKeepsEverything() {
    for (RootSecrets secrets : List.of(first, second, second.withoutOld(), second.withNew())) {
      RootSecrets read = RootSecrets.decode(secrets.encode(), "root.key");

      assertThat(read.clusterId()).isEqualTo(first.newest().fingerprint());
      assertThat(read.all())
          .extracting(SigningKey::toProto)
          .isEqualTo(secrets.all().stream().map(SigningKey::toProto).toList());
    }
    assertThat(first.encode()).startsWith("weft-root-key1.");
  }

  @Test
  void theNextSecretDoesNotFollowFromTheLast() {
    RootSecrets another = first.withNew();

    assertThat(another.newest().fingerprint()).isNotEqualTo(second.newest().fingerprint());
    assertThat(another.follow(second)).isFalse();
  }

  @Test
  void aHomeGoesOnlyForwardAndStaysInItsCluster() {
    assertThat(second.follow(first)).isTrue();
    assertThat(second.withoutOld().follow(second)).isTrue();
    assertThat(second.withNew().withoutOld().follow(first)).isTrue();
    assertThat(first.follow(second)).isFalse();
    assertThat(RootSecrets.of(SigningKey.generate()).withNew().follow(first)).isFalse();
  }

  @Test
  void damageIsRefusedWithoutShowingASecret() {
    String text = second.encode();
    for (String damaged :
        List.of(
            text.substring(0, text.length() - 1),
            text + ".00",
            text.replace(".2.", ".1."),
            text.replace(".2.", ".9999."))) {
      assertThatThrownBy(() -> RootSecrets.decode(damaged, "root.key"))
          .hasMessage("root.key is damaged. Restore it from a backup.");
    }
  }
}
