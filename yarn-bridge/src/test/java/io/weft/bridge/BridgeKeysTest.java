package io.weft.bridge;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.config.Settings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BridgeKeysTest {
  @ParameterizedTest
  @CsvSource({
    "weft.bridge.trust-claimed-users, true",
    "yarn.resourcemanager.principal, rm@EXAMPLE.COM"
  })
  void whatIsFineWithoutKerberosIsRefusedWithIt(String key, String value) {
    Settings simple = Settings.NONE.with(Map.of("weft.bridge.enabled", "true", key, value));
    Settings kerberos = simple.with(Map.of("hadoop.security.authentication", "kerberos"));

    BridgeKeys.requireFitForKerberos(simple);
    assertThatThrownBy(() -> BridgeKeys.requireFitForKerberos(kerberos)).hasMessageContaining(key);
  }
}
