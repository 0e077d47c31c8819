package io.weft.cli.driver;

import io.weft.proto.ApplicationIdProto;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;

/** For a file or a pipe: a line for each change, in the words that scripts know from Hadoop. */
final class ProgressLines implements ProgressView {
  private final Logger log;
  private final Map<ApplicationIdProto, String> lastLines = new ConcurrentHashMap<>();

  ProgressLines(Logger log) {
    this.log = log;
  }

  @Override
  public void update(JobSummary job) {
    if (job.getState() == JobState.JOB_WAITING) {
      return;
    }
    String line =
        " map "
            + ProgressView.percent(job.getMaps())
            + "% reduce "
            + ProgressView.percent(job.getReduces())
            + "%";
    if (!line.equals(lastLines.put(job.getApplication(), line))) {
      log.info("{}", line);
    }
  }

  @Override
  public void finish(JobSummary job) {
    update(job);
    lastLines.remove(job.getApplication());
  }
}
