package io.weft.cli.driver;

import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.TaskTotals;

/** One way of showing how far a job has come. */
interface ProgressView {
  void update(JobSummary job);

  void finish(JobSummary job);

  /** Rounds down, so that 100 means done. */
  static int percent(TaskTotals tasks) {
    return (int) (Math.max(0, Math.min(1, tasks.getProgress())) * 100);
  }
}
