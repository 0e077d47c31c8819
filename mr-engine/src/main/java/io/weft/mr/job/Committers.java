package io.weft.mr.job;

import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TaskAttemptContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.util.ReflectionUtils;

/** Finds a job's committer. Old committers cast their contexts, so these are the old API's. */
public final class Committers {
  private Committers() {}

  /** The committer of whichever API writes the job's output. */
  public static OutputCommitter create(TaskAttemptContext context) throws IOException {
    JobConf job = context.getJobConf();
    boolean newApi = job.getNumReduceTasks() == 0 ? job.getUseNewMapper() : job.getUseNewReducer();
    if (!newApi) {
      return job.getOutputCommitter();
    }
    try {
      return ReflectionUtils.newInstance(context.getOutputFormatClass(), job)
          .getOutputCommitter(context);
    } catch (ClassNotFoundException | InterruptedException e) {
      throw new IOException("Cannot create the job's output format: " + e, e);
    }
  }

  /**
   * For after {@code setupJob}: the folder that it made on {@code file://}, if any. Tasks look for
   * it, since output written to a disk that only one node sees would be lost without a sign.
   */
  public static Optional<Path> localOutputFolder(JobConf job) throws IOException {
    Path output = FileOutputFormat.getOutputPath(job);
    if (output == null) {
      return Optional.empty();
    }
    Path pending = new Path(output, FileOutputCommitter.PENDING_DIR_NAME);
    return "file".equals(pending.toUri().getScheme()) && pending.getFileSystem(job).exists(pending)
        ? Optional.of(pending)
        : Optional.empty();
  }
}
