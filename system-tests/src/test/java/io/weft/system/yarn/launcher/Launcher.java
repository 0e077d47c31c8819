package io.weft.system.yarn.launcher;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.security.token.Token;

/**
 * Does what Oozie does: gets a delegation token, and runs a job whose one task submits another job.
 * Its arguments are a file of one line, and a folder for both jobs' output.
 */
public final class Launcher {
  private static final String INPUT = "launcher.input";
  private static final String OUTPUT = "launcher.output";

  private Launcher() {}

  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    settings.set(INPUT, arguments[0]);
    settings.set(OUTPUT, arguments[1]);
    Token<?> token = new Cluster(settings).getDelegationToken(new Text("rm"));

    Job launcher = job(settings, settings, "launcher");
    launcher.setJarByClass(Launcher.class);
    launcher.setMapperClass(Submitter.class);
    launcher.getCredentials().addToken(token.getService(), token);
    System.exit(launcher.waitForCompletion(true) ? 0 : 1);
  }

  private static Job job(Configuration base, Configuration paths, String name) throws IOException {
    Job job = Job.getInstance(base, name);
    job.setNumReduceTasks(0);
    job.getConfiguration().setInt(MRJobConfig.MR_AM_VMEM_MB, 512);
    job.getConfiguration().setInt(MRJobConfig.MAP_MEMORY_MB, 512);
    job.getConfiguration().setInt(MRJobConfig.MAP_MAX_ATTEMPTS, 1);
    FileInputFormat.addInputPath(job, new Path(paths.get(INPUT)));
    FileOutputFormat.setOutputPath(job, new Path(paths.get(OUTPUT), name));
    return job;
  }

  public static final class Submitter extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context task)
        throws IOException, InterruptedException {
      Job child = job(new Configuration(), task.getConfiguration(), "child");
      try {
        child.waitForCompletion(false);
      } catch (ClassNotFoundException e) {
        throw new IOException(e);
      }
      task.write(new Text(child.getUser()), new Text(child.getJobState().name()));
    }
  }
}
