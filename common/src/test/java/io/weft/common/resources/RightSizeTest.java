package io.weft.common.resources;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.RightSize.Result;
import io.weft.common.resources.RightSize.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RightSizeTest {
  private static final long ASKED_MB = 8192;

  private final List<Run> history = new ArrayList<>();

  @Test
  void theSizeIsAQuarterAboveTheHighestPeak() {
    assertThat(RightSize.of(ASKED_MB, history)).isEmpty();
    ran(ASKED_MB, 1100, Result.SUCCEEDED);
    ran(ASKED_MB, 700, Result.SUCCEEDED);

    assertThat(RightSize.of(ASKED_MB, history)).contains(new RightSize(1408, 1100, 2));
    assertThat(RightSize.of(ASKED_MB + 1, history)).isEmpty();
  }

  @Test
  void aRunThatStoppedEarlyOrWasNotMeasuredShowsNoNeed() {
    ran(ASKED_MB, 10, Result.FAILED);
    ran(ASKED_MB, 10, Result.KILLED);
    ran(ASKED_MB, 0, Result.SUCCEEDED);

    assertThat(RightSize.of(ASKED_MB, history)).isEmpty();
  }

  @Test
  void anOutlierCountsForTwentyRuns() {
    ran(ASKED_MB, 4096, Result.SUCCEEDED);
    for (int run = 0; run < RightSize.RUNS; run++) {
      assertThat(size()).isEqualTo(5120);
      ran(ASKED_MB, 1024, Result.SUCCEEDED);
    }

    assertThat(size()).isEqualTo(1280);
  }

  @Test
  void aProgramThatTakesLessWhenGivenLessKeepsItsSize() {
    assertThat(sizesOver100Runs(givenMb -> givenMb / 4)).containsOnly(2560L);
  }

  @Test
  void aProgramThatFillsItsRightSizeDoesNotCreepBackToTheSizeAskedFor() {
    assertThat(sizesOver100Runs(givenMb -> givenMb == ASKED_MB ? 1024 : givenMb - 1))
        .isSorted()
        .endsWith(2560L);
  }

  @Test
  void aRightSizeThatWasTooSmallOrFailedIsDoubled() {
    ran(ASKED_MB, 800, Result.SUCCEEDED);
    ran(1024, 900, Result.OUTGREW);
    assertThat(size()).isEqualTo(2048);
    ran(2048, 100, Result.KILLED);
    assertThat(size()).isEqualTo(2048);
    ran(2048, 100, Result.FAILED);
    assertThat(size()).isEqualTo(4096);
    ran(4096, 8000, Result.OUTGREW);
    assertThat(size()).isGreaterThan(ASKED_MB);
  }

  @Test
  void namesThatDifferInNumbersAndDatesAreOneWork() {
    assertThat(
            Stream.of(
                    "load 7",
                    "Load 2027-01-31",
                    "load 20270201_0300",
                    "load Mon, 1st Feb 2027 3:00 PM",
                    "load September 30",
                    "load 3f2c9ab",
                    "load 123e4567-e89b-12d3-a456-beefbeefbeef")
                .map(name -> RecurringWork.of("ann", "SHELL", name).namePattern()))
        .containsOnly("load #");
    assertThat(RecurringWork.of("ann", "SHELL", "market-decade-effaced2x").namePattern())
        .isEqualTo("market-decade-effaced#x");
  }

  private List<Long> sizesOver100Runs(LongUnaryOperator peakWhenGiven) {
    List<Long> sizes = new ArrayList<>();
    for (long givenMb = ASKED_MB; sizes.size() < 100; givenMb = size()) {
      ran(givenMb, peakWhenGiven.applyAsLong(givenMb), Result.SUCCEEDED);
      sizes.add(size());
    }
    return sizes;
  }

  private void ran(long givenMb, long peakMb, Result result) {
    history.add(new Run(ASKED_MB, givenMb, peakMb, result));
  }

  private long size() {
    return RightSize.of(ASKED_MB, history).orElseThrow().memoryMb();
  }
}
