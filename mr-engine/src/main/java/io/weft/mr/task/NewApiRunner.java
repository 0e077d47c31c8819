package io.weft.mr.task;

import static io.weft.mr.task.TaskContext.untyped;

import io.weft.mr.counters.ConcurrentCounter;
import io.weft.mr.grouping.NewApiReduceContext;
import io.weft.mr.grouping.ReduceSource;
import io.weft.mr.sort.MapOutputCollector;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.MapContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.jspecify.annotations.Nullable;

/** Runs code written against {@code org.apache.hadoop.mapreduce}. */
final class NewApiRunner implements TaskRunner {
  private final TaskContext task;
  private final TaskReporter reporter;

  /** One instance for the committer and the writer, because formats remember their committer. */
  private final OutputFormat<Object, Object> outputFormat;

  private final OutputCommitter committer;

  NewApiRunner(TaskContext task) throws IOException, InterruptedException, ClassNotFoundException {
    this.task = task;
    this.reporter = task.reporter();
    this.outputFormat = untyped(task.create(task.getOutputFormatClass()));
    this.committer = outputFormat.getOutputCommitter(task);
  }

  @Override
  public OutputCommitter committer() {
    return committer;
  }

  @Override
  public void map(Object split, @Nullable MapOutputCollector collector)
      throws IOException, InterruptedException, ClassNotFoundException {
    InputSplit input = (InputSplit) split;
    Mapper<Object, Object, Object, Object> mapper = untyped(task.create(task.getMapperClass()));
    InputFormat<Object, Object> format = untyped(task.create(task.getInputFormatClass()));
    InputMeter meter = new InputMeter(reporter);
    RecordWriter<Object, Object> writer;
    Mapper<Object, Object, Object, Object>.Context context;
    try (RecordReader<Object, Object> reader = format.createRecordReader(input, task);
        Closeable metered = meter::pause) {
      writer =
          collector == null
              ? new CountingWriter(TaskCounter.MAP_OUTPUT_RECORDS)
              : new PartitioningWriter(collector);
      MapContext<Object, Object, Object, Object> plain =
          new MapContextImpl<>(
              task.getJobConf(),
              task.getTaskAttemptID(),
              reader,
              writer,
              committer,
              reporter,
              input) {
            @Override
            public boolean nextKeyValue() throws IOException, InterruptedException {
              meter.beforeRecord();
              boolean found = reader.nextKeyValue();
              if (meter.afterRecord(found)) {
                reporter.mapProgress().sampled(reader.getProgress());
              }
              return found;
            }
          };
      context = new WrappedMapper<Object, Object, Object, Object>().getMapContext(plain);
      reader.initialize(input, context);
      meter.pause();
      mapper.run(context);
    }
    writer.close(context);
  }

  @Override
  public void reduce(ReduceSource source, InputProgress progress)
      throws IOException, InterruptedException, ClassNotFoundException {
    Reducer<Object, Object, Object, Object> reducer = untyped(task.create(task.getReducerClass()));
    RecordWriter<Object, Object> writer = new CountingWriter(TaskCounter.REDUCE_OUTPUT_RECORDS);
    try (NewApiReduceContext reduction =
        new NewApiReduceContext(
            task.getJobConf(), task.getTaskAttemptID(), source, writer, committer, reporter)) {
      reduction.run(reducer);
      writer.close(reduction);
    }
  }

  /** Writes the job's output. */
  private final class CountingWriter extends RecordWriter<Object, Object> {
    private final RecordWriter<Object, Object> target = outputFormat.getRecordWriter(task);
    private final ConcurrentCounter records;

    CountingWriter(TaskCounter counter) throws IOException, InterruptedException {
      records = reporter.getCounter(counter);
    }

    @Override
    public void write(Object key, Object value) throws IOException, InterruptedException {
      target.write(key, value);
      records.increment(1);
    }

    @Override
    public void close(TaskAttemptContext context) throws IOException, InterruptedException {
      target.close(context);
    }
  }

  /** Writes a map's output for the reducers. */
  private final class PartitioningWriter extends RecordWriter<Object, Object> {
    private final ConcurrentCounter records = reporter.getCounter(TaskCounter.MAP_OUTPUT_RECORDS);
    private final int partitions = task.getNumReduceTasks();
    private final MapOutputCollector collector;
    private final @Nullable Partitioner<Object, Object> partitioner;

    PartitioningWriter(MapOutputCollector collector) throws ClassNotFoundException {
      this.collector = collector;
      this.partitioner = partitions > 1 ? untyped(task.create(task.getPartitionerClass())) : null;
    }

    @Override
    public void write(Object key, Object value) throws IOException {
      int partition = partitioner == null ? 0 : partitioner.getPartition(key, value, partitions);
      collector.collect(key, value, partition);
      records.increment(1);
    }

    @Override
    public void close(TaskAttemptContext context) {}
  }
}
