package io.weft.rm.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreKeysTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "zk1:2181 zk2:2181",
        "zk1:2181;zk2:2181",
        "zk1:port",
        "zk1:99999",
        "zk://zk1:2181",
        "/yarn"
      })
  void aMistypedEnsembleIsRefusedWithItsKeyAndTheRightForm(String address) {
    assertThatThrownBy(() -> addressOf(address))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll("hadoop.zk.address", address, "zk1:2181,zk2:2181");
  }

  @Test
  void allThatZooKeeperTakesIsTaken() {
    assertThat(addressOf("zk1:2181,\n  zk2, [::1]:2181/yarn"))
        .isEqualTo("zk1:2181,zk2,[::1]:2181/yarn");
  }

  private static String addressOf(String text) {
    return ZooKeeperConnection.addressIn(
        Settings.of(Map.of(StoreKeys.HADOOP_ADDRESS.name(), text)));
  }
}
