package io.weft.cli.driver;

import static java.util.stream.Collectors.joining;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.Terminal;
import io.weft.common.ids.ApplicationId;
import io.weft.mr.client.JobListener;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.TaskTotals;
import java.io.PrintStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/** Tells the user how a job goes, whether or not its driver asked Hadoop's client to be verbose. */
public final class JobProgress implements JobListener {
  private static final Logger LOG = LoggerFactory.getLogger("io.weft.Job");

  private static final int FAILURE_LINES = 5;
  private static final int BAR_WIDTH = 16;

  /** What follows a failure's cause and its input. */
  private static final Pattern DETAILS = Pattern.compile("The end of its stderr:|\tat ");

  /** Absent unless stderr is a terminal. */
  private final Optional<StatusLine> statusLine;

  private final Map<ApplicationIdProto, String> lastLines = new ConcurrentHashMap<>();

  private JobProgress(Optional<StatusLine> statusLine) {
    this.statusLine = statusLine;
  }

  public static JobListener onStderr() {
    if (LoggerFactory.getILoggerFactory() instanceof LoggerContext logback) {
      logback.addTurboFilter(new RepeatedLinesFilter());
    }
    if (!Terminal.showsStderr()) {
      return new JobProgress(Optional.empty());
    }
    StatusLine line = new StatusLine(System.err);
    System.setErr(new PrintStream(line, true));
    ExitHooks.onExit(() -> line.show(""));
    return new JobProgress(Optional.of(line));
  }

  @Override
  public void submitted(JobSummary job) {
    LOG.info("Submitted application {}", ApplicationId.from(job.getApplication()));
    changed(job);
  }

  @Override
  public void changed(JobSummary job) {
    boolean waits = job.getState() == JobState.JOB_WAITING;
    if (statusLine.isPresent()) {
      statusLine.get().show(waits ? "starting..." : bars(job));
    } else if (!waits) {
      logPercentages(job);
    }
  }

  /** Only the gist: if the job fails of it, its last message has the whole. */
  @Override
  public void attemptFailed(AttemptReport attempt) {
    LOG.warn(
        "Task Id : {}, Status : FAILED\n{}",
        HadoopIds.of(TaskAttemptId.from(attempt.getId())),
        attempt
            .getDiagnostics()
            .lines()
            .takeWhile(line -> !DETAILS.matcher(line).lookingAt())
            .limit(FAILURE_LINES)
            .collect(joining("\n")));
  }

  @Override
  public void noticed(String notice) {
    LOG.warn("{}", notice);
  }

  @Override
  public void advised(String advice) {
    LOG.info("{}", advice);
  }

  @Override
  public void ended(JobSummary job) {
    statusLine.ifPresentOrElse(line -> line.finish(bars(job)), () -> changed(job));
    lastLines.remove(job.getApplication());
    if (job.getState() != JobState.JOB_SUCCEEDED) {
      LOG.error(
          "Job {} failed with state {} due to: {}",
          HadoopIds.of(ApplicationId.from(job.getApplication())),
          job.getState() == JobState.JOB_KILLED ? "KILLED" : "FAILED",
          job.getDiagnostics());
    }
  }

  /** For a file or a pipe: a line for each change, in the words that scripts know from Hadoop. */
  private void logPercentages(JobSummary job) {
    String line = " map " + percent(job.getMaps()) + "% reduce " + percent(job.getReduces()) + "%";
    if (!line.equals(lastLines.put(job.getApplication(), line))) {
      LOG.info("{}", line);
    }
  }

  /** For a terminal: a bar for the maps and one for the reducers. */
  private static String bars(JobSummary job) {
    String maps = bar("map", job.getMaps());
    return job.getReduces().getTotal() == 0 ? maps : maps + "   " + bar("reduce", job.getReduces());
  }

  private static String bar(String label, TaskTotals tasks) {
    int percent = percent(tasks);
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

  /** Rounds down, so that 100 means done. */
  private static int percent(TaskTotals tasks) {
    return (int) (Math.max(0, Math.min(1, tasks.getProgress())) * 100);
  }

  /** Drops those lines of a verbose Hadoop client that say what we have said. */
  private static final class RepeatedLinesFilter extends TurboFilter {
    @Override
    public FilterReply decide(
        @Nullable Marker marker,
        ch.qos.logback.classic.Logger logger,
        Level level,
        @Nullable String message,
        Object @Nullable [] parameters,
        @Nullable Throwable failure) {
      boolean repeats =
          message != null
              && logger.getName().equals("org.apache.hadoop.mapreduce.Job")
              && (message.startsWith(" map ") || message.contains(" failed with state "));
      return repeats ? FilterReply.DENY : FilterReply.NEUTRAL;
    }
  }
}
