package io.weft.system.kerberos.driver;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;

/**
 * Runs one JobConf, which keeps its tokens, twice. Its arguments are the input, and a file to wait
 * for in between. It prints the second application's id.
 */
public final class RepeatingDriver {
  private RepeatingDriver() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    JobConf job = new JobConf(RepeatingDriver.class);
    FileInputFormat.setInputPaths(job, new Path(arguments[0]));
    FileOutputFormat.setOutputPath(job, new Path("first"));
    JobClient.runJob(job);

    while (!new File(arguments[1]).exists()) {
      Thread.sleep(50);
    }
    FileOutputFormat.setOutputPath(job, new Path("second"));
    System.out.println(JobClient.runJob(job).getID().toString().replace("job", "application"));
  }
}
