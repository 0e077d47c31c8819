package io.weft.mr.pages;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskKind;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobAnalyzerTest {
  private final Runs runs = new Runs();
  private int unstartedTasks;
  private long shuffledRecords;

  @Test
  void anEvenJobHasNoneThoughItsLastSplitIsSmallAndAReducerWaitedLong() {
    runs.add(1);
    runs.records = runs.spilled = 10;
    runs.add(1);
    runs.kind = TaskKind.REDUCE;
    runs.add(4);
    runs.waitedMs = 600_000;
    runs.add(1);

    assertThat(findings()).isEmpty();
  }

  @Test
  void aReducerThatIsSlowForItsInputIsSkewAndNoStraggler() {
    runs.kind = TaskKind.REDUCE;
    runs.add(3);
    runs.records = 900_000;
    runs.workedMs = 90_000;
    runs.add(1);

    assertOnly("skewed", "Reducer 3 read 900,000 records", "combiner");
  }

  @ParameterizedTest
  @CsvSource({
    "RUN_RUNNING, 'Reducer 2 has 162,000 records to read'",
    "RUN_KILLED, 'Reducer 2 had 162,000 records to read'"
  })
  void aHotReducerIsNamedBeforeItHasReadAsMuchAsTheOthers(RunState state, String evidence) {
    addTwoUnevenReducers();
    runs.state = state;
    runs.records = 162_000;
    runs.unread = 161_000;
    runs.add(1);

    assertOnly("skewed", evidence, "combiner");
  }

  @Test
  void theLargestReducerSoFarIsNotBlamedWhileTheHotOneHasYetToStart() {
    addTwoUnevenReducers();
    unstartedTasks = 1;

    assertThat(findings()).isEmpty();
  }

  @Test
  void aMapIsNotBlamedBecauseTheSmallOnesFinishedFirst() {
    runs.records = runs.spilled = 10;
    runs.add(2);
    runs.records = runs.spilled = 100_000;
    runs.add(1);
    runs.state = RunState.RUN_RUNNING;
    runs.unread = 99_000;
    runs.add(3);

    assertThat(findings()).isEmpty();
  }

  @Test
  void aRunningMapIsNamedOnceItHasReadFarMoreThanTheOthers() {
    runs.add(3);
    runs.state = RunState.RUN_RUNNING;
    runs.records = 400_000;
    runs.add(1);

    assertOnly("skewed", "Map 3 has read 400,000 records without finishing", "splits");
  }

  @Test
  void stragglersOnOneNodeBlameIt() {
    runs.add(5);
    runs.host = "b";
    runs.workedMs = 45_000;
    runs.add(2);

    assertOnly("2 maps straggled", "45 s on b:1", "that node");
  }

  @Test
  void aMapThatStillRunsLongAfterItsLikeIsOverdue() {
    runs.add(3);
    runs.state = RunState.RUN_RUNNING;
    runs.add(1);
    runs.workedMs = 60_000;
    runs.add(1);

    assertOnly("1 map overdue", "Map 4 has run for 1 min", "log");
  }

  @Test
  void recordsThatWentToDiskTwiceAreNeedless() {
    runs.add(2);
    runs.spilled = 200_000;
    runs.add(1);

    assertOnly("1 map spilled needlessly", "2 times", "mapreduce.task.io.sort.mb");
  }

  @Test
  void aContainerFarAboveItsPeakGetsASize() {
    runs.containerMb = 8192;
    runs.add(2);

    assertOnly("far larger", "8 GiB", "mapreduce.map.memory.mb=1280");
  }

  @Test
  void timeSpentCollectingGarbageMeansTooLittleHeap() {
    runs.collectionMs = 6000;
    runs.add(2);

    assertOnly("short of heap", "60%", "mapreduce.map.memory.mb");
  }

  private void addTwoUnevenReducers() {
    shuffledRecords = 180_000;
    runs.kind = TaskKind.REDUCE;
    runs.records = 3000;
    runs.add(1);
    runs.records = 15_000;
    runs.add(1);
  }

  private List<Finding> findings() {
    int maps = (int) runs.all.stream().filter(AttemptRow::isMap).count();
    int reducers = runs.all.size() - maps + unstartedTasks;
    return JobAnalyzer.in(runs.all, new JobAnalyzer.JobSize(maps, reducers, shuffledRecords));
  }

  private void assertOnly(String title, String evidence, String advice) {
    assertThat(findings())
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.title()).contains(title);
              assertThat(finding.evidence()).contains(evidence);
              assertThat(finding.advice()).contains(advice);
            });
  }
}
