package io.weft.common.resources;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How much memory one kind of container needs, going by the earlier runs of {@link RecurringWork}.
 *
 * <p>A JVM takes less when it is given less, so only runs at the size asked for measure the need. A
 * run at a right size can raise that size and never lowers it.
 *
 * @param memoryMb the need with its margin, which may be more than was asked for
 * @param peakMb the most that any container used
 * @param runs how many runs that is from
 */
public record RightSize(long memoryMb, long peakMb, int runs) {
  /** So many of the latest runs at the size asked for count, with all that came after the first. */
  public static final int RUNS = 20;

  private static final long LEAST_MARGIN_MB = 64;
  private static final long STEP_MB = 128;

  /**
   * The containers of one kind in one run.
   *
   * @param givenMb less than {@code askedMb} if it was given a right size
   * @param peakMb zero if none was measured
   */
  public record Run(long askedMb, long givenMb, long peakMb, Result result) {
    public boolean wasReduced() {
      return givenMb < askedMb;
    }

    /** Whether it ran at a right size, and showed that to be too small or nearly so. */
    public boolean raisesSize() {
      return wasReduced() && (fellShort() || peakMb > givenMb - givenMb / 10);
    }

    /** A program may fail for want of memory without saying so. */
    private boolean fellShort() {
      return result == Result.OUTGREW || (wasReduced() && result == Result.FAILED);
    }

    /** One that stopped early may not have reached its peak. */
    public boolean measuresNeed() {
      return !wasReduced() && peakMb > 0 && result != Result.FAILED && result != Result.KILLED;
    }
  }

  /** How a run went. */
  public enum Result {
    SUCCEEDED,
    /** It succeeded, after a container had been too small. */
    OUTGREW,
    FAILED,
    KILLED
  }

  /**
   * Empty until a run that asked for at least as much has been measured, since whoever asks for
   * more expects to need more.
   *
   * @param history oldest first
   */
  public static Optional<RightSize> of(long askedMb, List<Run> history) {
    int[] measured =
        IntStream.range(0, history.size()).filter(i -> history.get(i).measuresNeed()).toArray();
    if (measured.length == 0) {
      return Optional.empty();
    }
    List<Run> runs = history.subList(measured[Math.max(0, measured.length - RUNS)], history.size());
    if (runs.stream().noneMatch(run -> run.measuresNeed() && run.askedMb() >= askedMb)) {
      return Optional.empty();
    }
    long measuredMb =
        runs.stream().filter(Run::measuresNeed).mapToLong(Run::peakMb).max().orElseThrow();
    return Optional.of(
        new RightSize(
            runs.stream().mapToLong(run -> enoughMb(run, measuredMb)).max().orElseThrow(),
            runs.stream().mapToLong(Run::peakMb).max().orElseThrow(),
            (int) runs.stream().filter(run -> run.peakMb() > 0).count()));
  }

  private static long enoughMb(Run run, long measuredMb) {
    long byPeakMb = withMargin(run.peakMb());
    if (run.fellShort()) {
      return Math.max(byPeakMb, 2 * run.givenMb());
    }
    if (!run.wasReduced()) {
      return byPeakMb;
    }
    // The bound is for programs that fill whatever they are given.
    return run.raisesSize() ? Math.min(byPeakMb, withMargin(2 * measuredMb)) : 0;
  }

  private static long withMargin(long peakMb) {
    long memoryMb = peakMb + Math.max(LEAST_MARGIN_MB, peakMb / 4);
    return (memoryMb + STEP_MB - 1) / STEP_MB * STEP_MB;
  }
}
