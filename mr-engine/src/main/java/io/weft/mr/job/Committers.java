package io.weft.mr.job;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileAlreadyExistsException;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContext;
import org.apache.hadoop.mapred.TaskAttemptContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Finds a job's committer. Old committers cast their contexts, so these are the old API's. */
public final class Committers {
  private Committers() {}

  /** The committer of whichever API writes the job's output. */
  public static OutputCommitter create(TaskAttemptContext context) throws IOException {
    JobConf job = context.getJobConf();
    if (!writesWithNewApi(job)) {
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

  /** Whether the job's format is one of those that write files into the output folder. */
  public static boolean writesFiles(JobContext context) throws IOException {
    JobConf job = context.getJobConf();
    return writesWithNewApi(job)
        ? newFormat(context) instanceof org.apache.hadoop.mapreduce.lib.output.FileOutputFormat
        : job.getOutputFormat() instanceof FileOutputFormat;
  }

  /** Whether the check that the client made would now say that the output exists already. */
  public static boolean refusesOutputFolder(JobContext context) throws IOException {
    // A check may change the configuration.
    JobConf job = new JobConf(context.getJobConf());
    try {
      if (writesWithNewApi(job)) {
        newFormat(context).checkOutputSpecs(new JobContextImpl(job, context.getJobID()));
      } else {
        job.getOutputFormat().checkOutputSpecs(FileSystem.get(job), job);
      }
      return false;
    } catch (IOException | InterruptedException | RuntimeException e) {
      // Any other complaint may only mean that the check was written to run on the client.
      return Throwables.getCausalChain(e).stream()
          .anyMatch(
              cause ->
                  cause instanceof FileAlreadyExistsException
                      || cause instanceof org.apache.hadoop.fs.FileAlreadyExistsException);
    }
  }

  private static boolean writesWithNewApi(JobConf job) {
    return job.getNumReduceTasks() == 0 ? job.getUseNewMapper() : job.getUseNewReducer();
  }

  private static OutputFormat<?, ?> newFormat(JobContext context) throws IOException {
    try {
      return ReflectionUtils.newInstance(context.getOutputFormatClass(), context.getJobConf());
    } catch (ClassNotFoundException e) {
      throw new IOException("Cannot create the job's output format: " + e, e);
    }
  }
}
