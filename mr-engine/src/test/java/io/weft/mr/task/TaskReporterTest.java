package io.weft.mr.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.counters.ConcurrentCounter;
import io.weft.mr.worker.JobRun;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

class TaskReporterTest {
  @Test
  void aMapAdvancesForAsLongAsItsCombinerTakesRecords() {
    TaskReporter reporter = new TaskReporter(JobRun.map(0), new Configuration(false));
    ConcurrentCounter taken = new ConcurrentCounter("taken");
    reporter.mapProgress().combining(new InputProgress(taken));

    taken.increment(1);

    assertThat(reporter.report().getAdvanced()).isTrue();
    assertThat(reporter.report().getAdvanced()).isFalse();
  }
}
