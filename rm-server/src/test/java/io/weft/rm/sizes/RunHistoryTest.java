package io.weft.rm.sizes;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.RecurringWork;
import io.weft.common.resources.RightSize;
import io.weft.common.resources.RightSize.Result;
import io.weft.common.resources.RightSize.Run;
import io.weft.rm.sizes.RunHistory.Series;
import org.junit.jupiter.api.Test;

class RunHistoryTest {
  private static final Run MEASURED = new Run(4096, 4096, 500, Result.SUCCEEDED);
  private static final Run REDUCED = new Run(4096, 640, 400, Result.SUCCEEDED);
  private static final Series LOAD = series("ann", "load");

  private final RunHistory history = new RunHistory();

  @Test
  void theRunsThatASizeRestsOnOutlastAnyNumberAtThatSizeUntilTheyAreTooOld() {
    history.put(LOAD, new ApplicationId(1, 1), 0, MEASURED);
    Run outgrown = new Run(4096, 640, 700, Result.OUTGREW);
    history.put(LOAD, new ApplicationId(1, 2), 0, outgrown);
    for (int run = 3; run < 100; run++) {
      history.put(LOAD, new ApplicationId(1, run), run, REDUCED);
    }

    assertThat(history.runs(LOAD, 100)).hasSize(1 + RightSize.RUNS).startsWith(MEASURED, outgrown);
    assertThat(history.runs(LOAD, RunHistory.KEPT_FOR.toMillis())).containsOnly(REDUCED);
  }

  @Test
  void aUserWithEverNewNamesLosesOnlyTheirOwn() {
    history.put(LOAD, new ApplicationId(1, 1), 0, MEASURED);
    for (int name = 0; name < RunHistory.MAX_SERIES; name++) {
      history.put(series("bob", "job" + name), new ApplicationId(2, name + 1), 0, MEASURED);
    }

    assertThat(history.runs(LOAD, 0)).containsExactly(MEASURED);
    assertThat(history.runs(series("bob", "job0"), 0)).isEmpty();
    assertThat(history.runs(series("bob", "job1"), 0)).containsExactly(MEASURED);
  }

  private static Series series(String user, String pattern) {
    return new Series(new RecurringWork(user, "SHELL", pattern), "members");
  }
}
