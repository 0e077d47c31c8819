package io.weft.system.containers.jobs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Its map fills nearly all of the heap, and writes how many MiB that took. */
public final class HeapFiller extends Configured implements Tool {
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new HeapFiller(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "heap filler");
    job.setJarByClass(HeapFiller.class);
    job.setMapperClass(Fill.class);
    job.setNumReduceTasks(0);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(false) ? 0 : 1;
  }

  static final class Fill extends Mapper<LongWritable, Text, IntWritable, NullWritable> {
    private static final int BLOCK_BYTES = 64 << 10;
    private static final long SPARED_BYTES = 32 << 20;

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      List<byte[]> blocks = new ArrayList<>();
      while ((long) blocks.size() * BLOCK_BYTES < Runtime.getRuntime().maxMemory() - SPARED_BYTES) {
        byte[] block = new byte[BLOCK_BYTES];
        Arrays.fill(block, (byte) 1);
        blocks.add(block);
      }
      context.write(new IntWritable((blocks.size() * BLOCK_BYTES) >> 20), NullWritable.get());
    }
  }
}
