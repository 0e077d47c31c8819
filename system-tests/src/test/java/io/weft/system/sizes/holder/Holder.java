package io.weft.system.sizes.holder;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Each line of the input is a map, which holds so many MiB of heap for so many seconds, as one that
 * calls a slow service would. It writes the MiB of its container, and those that it held.
 */
public final class Holder extends Configured implements Tool {
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Holder(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), args[0]);
    job.setJarByClass(Holder.class);
    job.setMapperClass(Hold.class);
    job.setInputFormatClass(NLineInputFormat.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    NLineInputFormat.addInputPath(job, new Path(args[1]));
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    return job.waitForCompletion(false) ? 0 : 1;
  }

  static final class Hold extends Mapper<LongWritable, Text, Text, LongWritable> {
    private static final int BLOCKS_PER_MB = 16;

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] words = line.toString().split(" ", -1);
      List<byte[]> blocks = new ArrayList<>();
      while (blocks.size() < Integer.parseInt(words[0]) * BLOCKS_PER_MB) {
        byte[] block = new byte[(1 << 20) / BLOCKS_PER_MB];
        Arrays.fill(block, (byte) 1);
        blocks.add(block);
      }
      TimeUnit.SECONDS.sleep(Long.parseLong(words[1]));
      context.write(
          new Text(System.getenv("WEFT_MEMORY_MB")),
          new LongWritable(blocks.size() / BLOCKS_PER_MB));
    }
  }
}
