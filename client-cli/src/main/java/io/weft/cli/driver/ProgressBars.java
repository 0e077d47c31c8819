package io.weft.cli.driver;

import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.TaskTotals;

/** For a terminal: a bar for the maps and one for the reducers, redrawn in place. */
record ProgressBars(StatusLine line) implements ProgressView {
  private static final int BAR_WIDTH = 16;

  @Override
  public void update(JobSummary job) {
    line.show(job.getState() == JobState.JOB_WAITING ? "starting..." : bars(job));
  }

  @Override
  public void finish(JobSummary job) {
    line.finish(bars(job));
  }

  private static String bars(JobSummary job) {
    String maps = bar("map", job.getMaps());
    return job.getReduces().getTotal() == 0 ? maps : maps + "   " + bar("reduce", job.getReduces());
  }

  private static String bar(String label, TaskTotals tasks) {
    int percent = ProgressView.percent(tasks);
    int filled = percent * BAR_WIDTH / 100;
    return "%s [%s%s] %3d%% %d/%d"
        .formatted(
            label,
            "#".repeat(filled),
            ".".repeat(BAR_WIDTH - filled),
            percent,
            tasks.getSucceeded(),
            tasks.getTotal());
  }
}
