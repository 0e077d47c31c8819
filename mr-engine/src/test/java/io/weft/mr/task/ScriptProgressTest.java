package io.weft.mr.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.data.Offset.offset;

import io.weft.mr.counters.ConcurrentCounter;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The script takes 10,000 of the 40,000 bytes that it has been sent, and then stalls. */
class ScriptProgressTest {
  private final Process script =
      new ProcessBuilder("sh", "-c", "dd bs=10000 count=1 >/dev/null 2>&1; echo; exec sleep 600")
          .start();
  private final ScriptInput input = new ScriptInput(script);
  private final MapProgress map = new MapProgress();

  ScriptProgressTest() throws IOException {
    input.write(new byte[40_000]);
    input.close();
    assertThat(script.getInputStream().read()).isEqualTo('\n');
    map.sampled(1);
  }

  @AfterEach
  void stop() {
    script.destroyForcibly();
  }

  @Test
  void whatAMappersScriptHasNotReadIsNotDone() {
    map.passesOnTo(input);

    assertThat(map.mapped()).isEqualTo(0.25);
  }

  @Test
  void aMapThatHasReadEverythingAdvancesWithItsCombiner() {
    InputProgress combiner = new InputProgress(counter(500));
    combiner.source(null, null, counter(0)).unreadCount().increment(300);
    combiner.passesOnTo(input);
    map.combining(combiner);

    assertThat(map.mappedAndCombined(counter(1000), counter(200))).isCloseTo(0.8, offset(1e-9));
  }

  private static ConcurrentCounter counter(long count) {
    ConcurrentCounter counter = new ConcurrentCounter("records");
    counter.increment(count);
    return counter;
  }
}
