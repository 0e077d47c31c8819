package samples;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.Mapper;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner;
import org.apache.hadoop.mapred.lib.LongSumReducer;
import org.apache.hadoop.mapred.lib.TokenCountMapper;
import org.apache.hadoop.mapreduce.Job;

/** Jobs of the old API, and jobs that mix the two. */
public final class OldApiJobs {
  private OldApiJobs() {}

  public static void wordCount(Job job) {
    JobConf old = (JobConf) job.getConfiguration();
    old.setMapperClass(TokenCountMapper.class);
    old.setCombinerClass(LongSumReducer.class);
    old.setReducerClass(SumWithTotal.class);
    old.setOutputKeyClass(Text.class);
    old.setOutputValueClass(LongWritable.class);
  }

  public static void secondarySort(Job job) {
    JobConf old = lines(job);
    old.setPartitionerClass(KeyFieldBasedPartitioner.class);
    old.setKeyFieldPartitionerOptions("-k1.1,1.1");
    old.setOutputValueGroupingComparator(Grouping.SameInitial.class);
    old.setReducerClass(ListKeysAndValues.class);
  }

  public static void skippedValues(Job job) {
    lines(job).setReducerClass(FirstValueAndCount.class);
  }

  public static void mapOnly(Job job) {
    JobConf old = (JobConf) job.getConfiguration();
    // The numbers of the maps are the submitter's choice.
    old.set(
        "mapreduce.input.fileinputformat.inputdir",
        old.get("mapreduce.input.fileinputformat.inputdir") + "/1.txt");
    old.setMapperClass(DescribeInput.class);
    old.setNumReduceTasks(0);
  }

  public static void withNewReducer(Job job) {
    lines(job);
    job.setReducerClass(Grouping.ListKeysAndValues.class);
  }

  public static void withNewMapper(Job job) {
    job.setMapperClass(Grouping.LineAndNumber.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    ((JobConf) job.getConfiguration()).setReducerClass(ListKeysAndValues.class);
  }

  private static JobConf lines(Job job) {
    JobConf old = (JobConf) job.getConfiguration();
    old.setMapperClass(LineAndNumber.class);
    old.setOutputKeyClass(Text.class);
    old.setOutputValueClass(IntWritable.class);
    return old;
  }

  public static class LineAndNumber extends MapReduceBase
      implements Mapper<Object, Text, Text, IntWritable> {
    @Override
    public void map(
        Object offset, Text line, OutputCollector<Text, IntWritable> output, Reporter reporter)
        throws IOException {
      reporter.incrCounter("sample", "lines", 1);
      output.collect(line, new IntWritable(Grouping.numberIn(line)));
    }
  }

  public static class DescribeInput extends MapReduceBase
      implements Mapper<Object, Text, Object, Text> {
    private String described;

    @Override
    public void configure(JobConf job) {
      described =
          List.of("map.input.file", "map.input.start", "map.input.length", "mapred.task.is.map")
              .stream()
              .map(job::get)
              .toList()
              .toString();
    }

    @Override
    public void map(
        Object offset, Text line, OutputCollector<Object, Text> output, Reporter reporter)
        throws IOException {
      output.collect(
          offset, new Text(described + ((FileSplit) reporter.getInputSplit()).getPath()));
    }
  }

  public static class ListKeysAndValues extends MapReduceBase
      implements Reducer<Text, IntWritable, Text, Text> {
    @Override
    public void reduce(
        Text key,
        Iterator<IntWritable> values,
        OutputCollector<Text, Text> output,
        Reporter reporter)
        throws IOException {
      List<String> seen = new ArrayList<>();
      values.forEachRemaining(value -> seen.add(key + "=" + value));
      output.collect(key, new Text(seen.toString()));
    }
  }

  /** Takes one value of some keys and none of others, and reads a counter by its old name. */
  public static class FirstValueAndCount extends MapReduceBase
      implements Reducer<Text, IntWritable, Text, Text> {
    @Override
    public void reduce(
        Text key,
        Iterator<IntWritable> values,
        OutputCollector<Text, Text> output,
        Reporter reporter)
        throws IOException {
      if (key.charAt(0) != 'a') {
        values.next();
      }
      String group = "org.apache.hadoop.mapred.Task$Counter";
      long count = reporter.getCounter(group, "REDUCE_INPUT_RECORDS").getValue();
      output.collect(new Text(key), new Text(Long.toString(count)));
    }
  }

  public static class SumWithTotal extends LongSumReducer<Text> {
    private OutputCollector<Text, LongWritable> last;
    private long keys;

    @Override
    public void reduce(
        Text key,
        Iterator<LongWritable> values,
        OutputCollector<Text, LongWritable> output,
        Reporter reporter)
        throws IOException {
      super.reduce(key, values, output, reporter);
      last = output;
      keys++;
    }

    @Override
    public void close() throws IOException {
      last.collect(new Text("keys"), new LongWritable(keys));
    }
  }
}
