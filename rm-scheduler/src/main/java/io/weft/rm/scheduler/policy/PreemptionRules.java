package io.weft.rm.scheduler.policy;

import java.time.Duration;
import java.util.Optional;

/**
 * A queue's part in preemption, where that is on. An empty time-out means never.
 *
 * @param preemptable whether its containers may be taken
 * @param guaranteeTimeout how long it waits below its guarantee before it takes from others
 * @param shareTimeout likewise for an application below {@code shareThreshold} of its fair share
 * @param withinQueue empty unless a leaf's applications may take from each other by these rules
 */
public record PreemptionRules(
    boolean preemptable,
    Optional<Duration> guaranteeTimeout,
    Optional<Duration> shareTimeout,
    double shareThreshold,
    Optional<WithinQueue> withinQueue) {
  /**
   * Preemption within a leaf, for its user limits and priorities.
   *
   * @param leastUse nothing is taken while the leaf holds less than this part of its guarantee
   * @param mostAtOnce no more is claimed while this part of its guarantee is about to be taken
   * @param priorityFirst a higher priority may take a user below their limit
   */
  public record WithinQueue(double leastUse, double mostAtOnce, boolean priorityFirst) {}

  public static final PreemptionRules NEVER_CLAIMS =
      new PreemptionRules(true, Optional.empty(), Optional.empty(), 0.5);

  public PreemptionRules(
      boolean preemptable,
      Optional<Duration> guaranteeTimeout,
      Optional<Duration> shareTimeout,
      double shareThreshold) {
    this(preemptable, guaranteeTimeout, shareTimeout, shareThreshold, Optional.empty());
  }
}
