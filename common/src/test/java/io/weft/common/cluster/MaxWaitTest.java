package io.weft.common.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MaxWaitTest {
  @Test
  void aScriptWaitsAMinuteAndAPersonIsToldAtOnce() {
    assertThat(MaxWait.from(Settings.NONE, false).atFirst()).hasMinutes(1);
    assertThat(MaxWait.from(Settings.NONE, true).atFirst()).hasSeconds(2);
  }

  @Test
  void theSettingBoundsBothWaits() {
    Duration chosen = Duration.ofSeconds(5);
    assertThat(MaxWait.from(setTo("5000"), false)).isEqualTo(new MaxWait(chosen, chosen));
    assertThat(MaxWait.from(setTo("-1"), false).atFirst().toMillis()).isEqualTo(Long.MAX_VALUE);
  }

  private static Settings setTo(String value) {
    return Settings.of(Map.of(ClusterKeys.MAX_WAIT.name(), value));
  }
}
