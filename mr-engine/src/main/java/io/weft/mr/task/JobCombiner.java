package io.weft.mr.task;

import static io.weft.mr.task.TaskContext.untyped;

import io.weft.mr.counters.ConcurrentCounter;
import io.weft.mr.grouping.NewApiReduceContext;
import io.weft.mr.grouping.OldApiReducerRunner;
import io.weft.mr.grouping.ReduceSource;
import io.weft.mr.records.Combiner;
import io.weft.mr.records.SortedRecords;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.jspecify.annotations.Nullable;

/** The combiner of a job, of either API whatever its mapper's is. */
record JobCombiner(TaskContext task, Class<?> type, boolean isOldApi) implements Combiner {
  /** The old API's wins if a job has both, as on Hadoop. */
  static @Nullable Combiner of(TaskContext task) throws ClassNotFoundException {
    Class<?> old = task.getJobConf().getCombinerClass();
    Class<?> type = old != null ? old : task.getCombinerClass();
    return type == null ? null : new JobCombiner(task, type, old != null);
  }

  @Override
  public void combine(SortedRecords input, OutputCollector<Object, Object> output)
      throws IOException, InterruptedException {
    JobConf job = task.getJobConf();
    TaskReporter reporter = task.reporter();
    InputProgress progress = new InputProgress(new ConcurrentCounter("combined"));
    ReduceSource source =
        progress.source(
            input, job.getCombinerKeyGroupingComparator(), new ConcurrentCounter("groups"));
    reporter.mapProgress().combining(progress);
    try {
      if (isOldApi) {
        Object combiner = task.create(type);
        StreamingScripts.run(
            combiner,
            progress::passesOnTo,
            () -> new OldApiReducerRunner(job, source).run(untyped(combiner), output, reporter));
      } else {
        try (NewApiReduceContext reduction =
            new NewApiReduceContext(
                job, task.getTaskAttemptID(), source, writerTo(output), null, reporter)) {
          reduction.run(untyped(task.create(type)));
        }
      }
    } finally {
      reporter.mapProgress().combining(null);
      reporter.count(TaskCounter.COMBINE_INPUT_RECORDS, progress.passed());
    }
  }

  private static RecordWriter<Object, Object> writerTo(OutputCollector<Object, Object> output) {
    return new RecordWriter<>() {
      @Override
      public void write(Object key, Object value) throws IOException {
        output.collect(key, value);
      }

      @Override
      public void close(TaskAttemptContext context) {}
    };
  }
}
