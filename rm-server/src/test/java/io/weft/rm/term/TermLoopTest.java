package io.weft.rm.term;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.SimulatedLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TermLoopTest {
  private final SimulatedLoop loop = new SimulatedLoop();
  private final List<String> ran = new ArrayList<>();
  private boolean mayLead = true;
  private final TermLoop term = new TermLoop(loop, () -> mayLead);

  @Test
  void aLeaderThatWakesAfterItsLeaseRunsNothingEvenIfItIsElectedAgain() {
    term.after(Duration.ofSeconds(1), () -> ran.add("early timer"));
    term.after(Duration.ofSeconds(3), () -> ran.add("late timer"));
    var unused = term.onEnd(() -> ran.add("ending"));
    term.onEnd(() -> ran.add("called off")).run();
    loop.advance(Duration.ofSeconds(2));

    term.execute(() -> ran.add("write acknowledged"));
    mayLead = false;
    loop.settle();
    mayLead = true;
    term.execute(() -> ran.add("straggler"));
    loop.advance(Duration.ofSeconds(2));

    assertThat(ran).containsExactly("early timer", "ending");
  }
}
