package samples;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.MarkableIterator;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Jobs of the new API that depend on how records are grouped. */
@SuppressWarnings("SameNameButDifferent") // Mappers and reducers each inherit a Context.
public final class Grouping {
  private Grouping() {}

  public static void secondarySort(Job job) {
    lines(job, ListKeysAndValues.class);
    job.setPartitionerClass(ByInitial.class);
    job.setGroupingComparatorClass(SameInitial.class);
  }

  public static void keyWriter(Job job) {
    lines(job, AppendToKey.class);
  }

  public static void firstValueOnly(Job job) {
    lines(job, FirstValue.class);
  }

  public static void neverEqual(Job job) {
    lines(job, ListKeysAndValues.class);
    job.setGroupingComparatorClass(NeverEqual.class);
  }

  public static void combinerGrouping(Job job) {
    lines(job, IntSumReducer.class);
    job.setPartitionerClass(ByInitial.class);
    job.setCombinerClass(IntSumReducer.class);
    job.setCombinerKeyGroupingComparatorClass(SameInitial.class);
  }

  public static void markAndReset(Job job) {
    secondarySort(job);
    job.setReducerClass(Replay.class);
  }

  /** The whole line is the key, so records with equal keys are alike and their order is moot. */
  @SuppressWarnings("rawtypes") // As Hadoop declares it.
  static void lines(Job job, Class<? extends Reducer> reducer) {
    job.setMapperClass(LineAndNumber.class);
    job.setReducerClass(reducer);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
  }

  static int numberIn(Text line) {
    String text = line.toString();
    return Integer.parseInt(text.substring(text.indexOf(' ') + 1));
  }

  public static class LineAndNumber extends Mapper<Object, Text, Text, IntWritable> {
    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.getCounter("sample", "lines").increment(1);
      context.write(line, new IntWritable(numberIn(line)));
    }
  }

  public static class ByInitial extends Partitioner<Text, IntWritable> {
    @Override
    public int getPartition(Text key, IntWritable value, int partitions) {
      return key.charAt(0) % partitions;
    }
  }

  public static class SameInitial extends WritableComparator {
    public SameInitial() {
      super(Text.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes") // As Hadoop declares it.
    public int compare(WritableComparable left, WritableComparable right) {
      return Integer.compare(((Text) left).charAt(0), ((Text) right).charAt(0));
    }
  }

  public static class NeverEqual extends Text.Comparator {
    @Override
    public int compare(byte[] left, int from, int length, byte[] right, int start, int count) {
      return 1;
    }
  }

  public static class ListKeysAndValues extends Reducer<Text, IntWritable, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      List<String> seen = new ArrayList<>();
      values.forEach(value -> seen.add(key + "=" + value));
      context.write(key, new Text(seen.toString()));
    }
  }

  public static class AppendToKey extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      for (IntWritable value : values) {
        key.set(key + "!");
        context.write(key, value);
      }
    }
  }

  public static class FirstValue extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, numberIn(key) % 2 == 0 ? values.iterator().next() : new IntWritable());
    }
  }

  public static class Replay extends Reducer<Text, IntWritable, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      MarkableIterator<IntWritable> iterator = new MarkableIterator<>(values.iterator());
      List<Integer> seen = new ArrayList<>();
      iterator.mark();
      take(iterator, 5, seen);
      iterator.reset();
      take(iterator, 3, seen);
      iterator.mark();
      take(iterator, 8, seen);
      iterator.reset();
      take(iterator, 2, seen);
      iterator.clearMark();
      take(iterator, 12, seen);
      iterator.mark();
      take(iterator, Integer.MAX_VALUE, seen);
      iterator.reset();
      take(iterator, Integer.MAX_VALUE, seen);
      context.write(key, new Text(seen.toString()));
    }

    private static void take(MarkableIterator<IntWritable> values, int most, List<Integer> seen) {
      for (int i = 0; i < most && values.hasNext(); i++) {
        seen.add(values.next().get());
      }
    }
  }

  public static class PlainObjects extends Mapper<Object, Text, String, Long> {
    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(line.toString().substring(0, 2), (long) numberIn(line));
    }
  }

  public static class SumLongs extends Reducer<String, Long, String, Long> {
    @Override
    protected void reduce(String key, Iterable<Long> values, Context context)
        throws IOException, InterruptedException {
      long sum = 0;
      for (long value : values) {
        sum += value;
      }
      context.write(key, sum);
    }
  }
}
