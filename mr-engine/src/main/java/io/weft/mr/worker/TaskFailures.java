package io.weft.mr.worker;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.weft.common.errors.WeftException;
import io.weft.proto.mr.TaskFailure;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Puts a task's failure into words, within a bounded size. */
final class TaskFailures {
  private static final int MAX_MESSAGE_CHARS = 2_000;
  private static final int MAX_TRACE_CHARS = 16_000;

  private TaskFailures() {}

  static TaskFailure.Builder describe(Throwable failure, String stderr) {
    if (failure instanceof WeftException explained) {
      return TaskFailure.newBuilder().setSummary(explained.getMessage());
    }
    StringBuilder summary = new StringBuilder(brief(failure));
    // Hadoop wraps what a job's configure() throws in layers that say nothing.
    Throwable root = Throwables.getRootCause(failure);
    if (summary.indexOf(brief(root)) < 0) {
      summary.append("\nCaused by: ").append(brief(root));
    }
    if (root instanceof IncompatibleClassChangeError) {
      summary
          .append("\nIf the job brings its own version of a library that Hadoop has too, set ")
          .append(MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST + "=true.");
    }
    if (!stderr.isBlank()) {
      summary.append("\nThe end of its stderr:\n").append(stderr);
    }
    return TaskFailure.newBuilder()
        .setSummary(summary.toString())
        .setStackTrace(
            Ascii.truncate(Throwables.getStackTraceAsString(failure), MAX_TRACE_CHARS, "..."));
  }

  private static String brief(Throwable failure) {
    return Ascii.truncate(failure.toString(), MAX_MESSAGE_CHARS, "...");
  }
}
