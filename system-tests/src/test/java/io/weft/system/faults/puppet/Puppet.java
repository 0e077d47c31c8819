package io.weft.system.faults.puppet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Counts equal lines, and lets a test steer it. At each of several points it leaves a file of the
 * point's name in a folder. The points are {@code setup-1} and {@code commit-1} for master 1, and
 * {@code m_000002_0} and {@code m_000002_0-committed} for an attempt.
 */
public final class Puppet extends Configured implements Tool {
  /** The folder. Each file holds a process id, a node's port and that node's local folders. */
  public static final String STAGE = "puppet.stage";

  /** A pattern of the points at which it waits until the file is removed. */
  public static final String HOLD = "puppet.hold";

  /** A pattern of the points at which it ends its process. */
  public static final String HALT = "puppet.halt";

  /** Whether it reports no progress while it waits. */
  public static final String SILENT = "puppet.silent";

  /** How many files each attempt writes under its own name, beside its part. */
  public static final String SIDE_FILES = "puppet.side-files";

  /** How many further records, which add nothing to its count, each line "all" gives. */
  public static final String HOT_RECORDS = "puppet.hot-records";

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Puppet(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "puppet");
    job.setJarByClass(Puppet.class);
    job.setMapperClass(CountLine.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    job.setOutputFormatClass(SteeredOutput.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  private static void reach(String point, Configuration job, Runnable progress) throws IOException {
    var file = Paths.get(job.get(STAGE), point);
    String whereabouts =
        String.join(
            "\n",
            // Not from ProcessHandle, for which each task would get a JVM of its own.
            Paths.get("/proc", "self").toRealPath().getFileName().toString(),
            System.getenv("NM_PORT"),
            System.getenv("LOCAL_DIRS"));
    Files.move(Files.writeString(file.resolveSibling("." + point), whereabouts), file);
    if (point.matches(job.get(HALT, ""))) {
      Runtime.getRuntime().halt(3);
    }
    while (point.matches(job.get(HOLD, "")) && Files.exists(file) && !Thread.interrupted()) {
      if (!job.getBoolean(SILENT, false)) {
        progress.run();
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  private static String name(TaskAttemptContext attempt) {
    return attempt.getTaskAttemptID().toString().replaceFirst("attempt_\\d+_\\d+_", "");
  }

  static final class CountLine extends Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      for (int i = 0; i < context.getConfiguration().getInt(SIDE_FILES, 0); i++) {
        Path file = new Path(FileOutputFormat.getWorkOutputPath(context), name(context) + "." + i);
        file.getFileSystem(context.getConfiguration()).create(file).close();
      }
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(line, new LongWritable(1));
      int more =
          line.toString().equals("all") ? context.getConfiguration().getInt(HOT_RECORDS, 0) : 0;
      for (int i = 0; i < more; i++) {
        // They cancel out, and differ so that they are not stored as one record and a count.
        context.write(line, new LongWritable(i % 2 == 0 ? 1 : -1));
      }
    }
  }

  static final class SteeredOutput extends TextOutputFormat<Text, LongWritable> {
    @Override
    public synchronized OutputCommitter getOutputCommitter(TaskAttemptContext context)
        throws IOException {
      return new SteeredCommitter(getOutputPath(context), context);
    }
  }

  private static final class SteeredCommitter extends FileOutputCommitter {
    SteeredCommitter(Path output, TaskAttemptContext context) throws IOException {
      super(output, context);
    }

    @Override
    public void setupJob(JobContext job) throws IOException {
      super.setupJob(job);
      reach("setup-" + master(job), job.getConfiguration(), () -> {});
    }

    @Override
    public void setupTask(TaskAttemptContext attempt) throws IOException {
      reach(name(attempt), attempt.getConfiguration(), attempt::progress);
    }

    @Override
    public void commitTask(TaskAttemptContext attempt) throws IOException {
      super.commitTask(attempt);
      reach(name(attempt) + "-committed", attempt.getConfiguration(), attempt::progress);
    }

    @Override
    public void commitJob(JobContext job) throws IOException {
      reach("commit-" + master(job), job.getConfiguration(), () -> {});
      super.commitJob(job);
    }

    private static String master(JobContext job) {
      return job.getConfiguration().get("mapreduce.job.application.attempt.id");
    }
  }
}
