package io.weft.system.simulation;

import io.weft.common.testing.SimulatedLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** The time and the chance that all simulated parts share. One seed gives one history. */
final class World {
  final SimulatedLoop time = new SimulatedLoop();
  final UsageChecks usage = new UsageChecks(this);

  private final RandomGenerator random;
  private final List<String> trace = new ArrayList<>();
  private final Set<Occurrence> occurrences = EnumSet.noneOf(Occurrence.class);
  private String actor = "";
  private boolean isStormy = true;
  private AssertionError breach;

  World(long seed) {
    this.random = new SplittableRandom(seed);
  }

  /** While it is, the network and the store misbehave now and then of their own accord. */
  boolean isStormy() {
    return isStormy;
  }

  void calmDown() {
    isStormy = false;
  }

  long nowMs() {
    return time.monotonicMs();
  }

  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  Duration upToMs(int most) {
    return Duration.ofMillis(between(0, most));
  }

  boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Runs an event, and puts what it notes down to that process. */
  void actAs(String process, Runnable event) {
    actor = process;
    event.run();
    actor = "";
  }

  void note(String what) {
    trace.add(nowMs() + " ms\t" + actor + "\t" + what);
  }

  void occurred(Occurrence occurrence) {
    occurrences.add(occurrence);
  }

  Set<Occurrence> occurrences() {
    return occurrences;
  }

  List<String> trace() {
    return trace;
  }

  /** A breach is only noted here, since the product's futures would swallow an exception. */
  void require(boolean holds, Invariant invariant, Object evidence) {
    if (!holds && breach == null) {
      breach = new AssertionError("At " + nowMs() + " ms, broken: " + invariant + ": " + evidence);
    }
  }

  void failOnBreach() {
    if (breach != null) {
      throw breach;
    }
  }
}
