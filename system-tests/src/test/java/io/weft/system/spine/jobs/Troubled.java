package io.weft.system.spine.jobs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Copies its input, unless a property makes it misbehave. */
public final class Troubled extends Configured implements Tool {
  /** The first attempt writes its process id to this file, then hangs. */
  public static final String HANG_FIRST = "troubled.hang";

  /** Every attempt throws an exception with this message. */
  public static final String THROW = "troubled.throw";

  /** The driver exits as soon as the job is submitted. */
  public static final String DETACH = "troubled.detach";

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Troubled(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "troubled");
    job.setJarByClass(Troubled.class);
    job.setMapperClass(Copy.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    if (getConf().getBoolean(DETACH, false)) {
      job.submit();
      return 0;
    }
    return job.waitForCompletion(false) ? 0 : 1;
  }

  static final class Copy extends Mapper<LongWritable, Text, LongWritable, Text> {
    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      String message = context.getConfiguration().get(THROW);
      if (message != null) {
        throw new IllegalStateException(message);
      }
      String pidFile = context.getConfiguration().get(HANG_FIRST);
      if (pidFile != null && context.getTaskAttemptID().getId() == 0) {
        Files.move(
            Files.writeString(
                Paths.get(pidFile + ".draft"), Long.toString(ProcessHandle.current().pid())),
            Paths.get(pidFile));
        new CountDownLatch(1).await();
      }
    }
  }
}
