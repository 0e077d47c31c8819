package samples;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.chain.ChainMapper;
import org.apache.hadoop.mapreduce.lib.chain.ChainReducer;
import org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.map.InverseMapper;
import org.apache.hadoop.mapreduce.lib.map.MultithreadedMapper;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.MultipleOutputs;
import org.apache.hadoop.mapreduce.lib.partition.TotalOrderPartitioner;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Jobs made of Hadoop's library classes, which reach further into the engine than most. */
@SuppressWarnings("SameNameButDifferent") // Mappers and reducers each inherit a Context.
public final class Libraries {
  private Libraries() {}

  public static void multipleInputs(Job job) {
    Grouping.lines(job, IntSumReducer.class);
    Path input = FileInputFormat.getInputPaths(job)[0];
    MultipleInputs.addInputPath(
        job, new Path(input, "0.txt"), TextInputFormat.class, TokenCounterMapper.class);
    MultipleInputs.addInputPath(
        job, new Path(input, "1.txt"), TextInputFormat.class, Grouping.LineAndNumber.class);
  }

  public static void multipleOutputs(Job job) throws IOException {
    Grouping.lines(job, SplitByInitial.class);
    FileInputFormat.setInputPaths(job, new Path(FileInputFormat.getInputPaths(job)[0], "0.txt"));
    job.setMapperClass(KeepACopy.class);
  }

  public static void chain(Job job) throws IOException {
    Class<Text> text = Text.class;
    Class<IntWritable> number = IntWritable.class;
    Configuration none = new Configuration(false);
    ChainMapper.addMapper(job, TokenCounterMapper.class, Object.class, text, text, number, none);
    ChainMapper.addMapper(job, Mapper.class, text, number, text, number, none);
    ChainReducer.setReducer(job, IntSumReducer.class, text, number, text, number, none);
    ChainReducer.addMapper(job, InverseMapper.class, text, number, number, text, none);
    job.setMapOutputKeyClass(text);
    job.setMapOutputValueClass(number);
  }

  public static void multithreaded(Job job) {
    Grouping.lines(job, IntSumReducer.class);
    job.setMapperClass(MultithreadedMapper.class);
    MultithreadedMapper.setMapperClass(job, Grouping.LineAndNumber.class);
  }

  public static void combinedSplits(Job job) {
    Grouping.lines(job, IntSumReducer.class);
    job.setInputFormatClass(CombineTextInputFormat.class);
    job.getConfiguration().setBoolean("mapreduce.map.output.compress", true);
    job.getConfiguration().set("mapreduce.map.output.compress.codec", SnappyCodec.class.getName());
  }

  public static void totalOrder(Job job) throws IOException {
    Grouping.lines(job, IntSumReducer.class);
    Path cuts = new Path(FileInputFormat.getInputPaths(job)[0].getParent(), "cuts");
    try (SequenceFile.Writer writer =
        SequenceFile.createWriter(
            job.getConfiguration(),
            SequenceFile.Writer.file(cuts),
            SequenceFile.Writer.keyClass(Text.class),
            SequenceFile.Writer.valueClass(NullWritable.class))) {
      writer.append(new Text("bx"), NullWritable.get());
    }
    TotalOrderPartitioner.setPartitionFile(job.getConfiguration(), cuts);
    job.setPartitionerClass(TotalOrderPartitioner.class);
  }

  public static class KeepACopy extends Grouping.LineAndNumber {
    private MultipleOutputs<Text, IntWritable> outputs;

    @Override
    protected void setup(Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      outputs.write(line, new IntWritable(), "copies/line");
      super.map(offset, line, context);
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      outputs.close();
    }
  }

  public static class SplitByInitial extends Reducer<Text, IntWritable, Text, IntWritable> {
    private MultipleOutputs<Text, IntWritable> outputs;

    @Override
    protected void setup(Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      outputs.write(key, values.iterator().next(), key.toString().substring(0, 1));
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      outputs.close();
    }
  }
}
