package io.weft.rm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** Run more seeds with -Dweft.seeds=N, or replay one, with its log, with -Dweft.seed=S. */
class SimulationTest {
  private static final Logger LOG = (Logger) LoggerFactory.getLogger("io.weft.rm");

  @AfterEach
  void restoreLogging() {
    LOG.setLevel(null);
  }

  @Test
  void everyJobEndsRightAndLeavesNothingBehindWhateverFails() {
    Long replayed = Long.getLong("weft.seed");
    if (replayed != null) {
      new Simulation(replayed).run();
      return;
    }
    LOG.setLevel(Level.WARN);
    for (long seed = 0; seed < Long.getLong("weft.seeds", 60); seed++) {
      try {
        new Simulation(seed).run();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + " failed", e);
      }
    }
  }

  @Test
  void aSeedReplaysExactly() {
    assertThat(new Simulation(7).run())
        .isEqualTo(new Simulation(7).run())
        .isNotEqualTo(new Simulation(8).run());
  }
}
