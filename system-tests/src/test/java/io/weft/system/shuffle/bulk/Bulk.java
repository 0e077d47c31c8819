package io.weft.system.shuffle.bulk;

import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Makes map output to order. Each input line, {@code KEY COUNT BYTES}, is a map that writes that
 * many values of that size under the key. The output has a line {@code KEY COUNT TOTAL_BYTES} for
 * each key. Values are random and end in their own checksum, which the reducer checks.
 */
public final class Bulk extends Configured implements Tool {
  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new Bulk(), arguments));
  }

  @Override
  public int run(String[] arguments) throws Exception {
    Job job = Job.getInstance(getConf(), "bulk");
    job.setJarByClass(Bulk.class);
    job.setInputFormatClass(NLineInputFormat.class);
    job.setMapperClass(Producer.class);
    job.setReducerClass(Checker.class);
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(BytesWritable.class);
    NLineInputFormat.addInputPath(job, new Path(arguments[0]));
    FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  /** Of all bytes but the last. */
  static byte checksum(byte[] value, int length) {
    CRC32 checksum = new CRC32();
    checksum.update(value, 0, length - 1);
    return (byte) checksum.getValue();
  }
}
