package io.weft.system.containers.jobs;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Has a map for each line, which holds as many MiB of heap as the line says, and copies it. */
public final class Hoarder extends Configured implements Tool {
  /** How many MiB of heap the job's committer takes in the ApplicationMaster. */
  public static final String MASTER_MB = "hoarder.master-mb";

  /** It stays full after an OutOfMemoryError, which leaves the JVM no room to report that. */
  static final Deque<byte[]> HELD = new ArrayDeque<>();

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Hoarder(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "hoarder");
    job.setJarByClass(Hoarder.class);
    job.setInputFormatClass(NLineInputFormat.class);
    job.setOutputFormatClass(HoardingOutput.class);
    job.setMapperClass(Hoard.class);
    job.setNumReduceTasks(0);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(false) ? 0 : 1;
  }

  private static void hold(int mebibytes) {
    for (int kibibytes = 0; kibibytes < mebibytes << 10; kibibytes++) {
      HELD.add(new byte[1000]);
    }
  }

  static final class Hoard extends Mapper<LongWritable, Text, Text, NullWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      hold(Integer.parseInt(line.toString()));
      context.write(line, NullWritable.get());
    }
  }

  static final class HoardingOutput extends TextOutputFormat<Text, NullWritable> {
    @Override
    public synchronized OutputCommitter getOutputCommitter(TaskAttemptContext task)
        throws IOException {
      return new FileOutputCommitter(getOutputPath(task), task) {
        @Override
        public void setupJob(JobContext job) throws IOException {
          hold(job.getConfiguration().getInt(MASTER_MB, 0));
          super.setupJob(job);
        }
      };
    }
  }
}
