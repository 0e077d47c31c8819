package io.weft.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.proto.Sizing.Mode;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryOptionTest {
  @Test
  void aPrefixSaysWhetherARightSizeApplies() {
    assertThat(MemoryOption.parse("1.5g")).isEqualTo(new MemoryOption(1536, Mode.AS_QUEUE));
    assertThat(MemoryOption.parse("Auto:8G")).isEqualTo(new MemoryOption(8192, Mode.ALWAYS));
    assertThat(MemoryOption.parse("exact:512")).isEqualTo(new MemoryOption(512, Mode.NEVER));
    assertThat(MemoryOption.parse("auto")).isEqualTo(new MemoryOption(2048, Mode.OPEN_ENDED));
  }

  @Test
  void aMistakeIsShownTheForms() {
    for (String wrong : List.of("autoo", "exact", "auto:", "big:2g", ":2g")) {
      assertThatThrownBy(() -> MemoryOption.parse(wrong))
          .hasMessageContainingAll("auto:SIZE", "'" + wrong + "'");
    }
  }
}
