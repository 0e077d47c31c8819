import java.io.File;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import org.apache.flink.streaming.api.functions.source.SourceFunction;
import org.apache.flink.util.IterableUtils;

/**
 * Streams 1, 2, 3 and so on, and writes each to FOLDER/counts beside how many so far have had its
 * remainder by 7. Once there is a file FOLDER/may-end, it ends at the next hundred.
 */
public final class Numbering {
  public static void main(String[] arguments) throws Exception {
    File folder = new File(arguments[0]);
    StreamExecutionEnvironment job = StreamExecutionEnvironment.getExecutionEnvironment();
    job.addSource(new Numbers(new File(folder, "may-end")))
        .keyBy(number -> number % 7, Types.LONG)
        .map(new Counter())
        .sinkTo(
            FileSink.forRowFormat(
                    Path.fromLocalFile(new File(folder, "counts")),
                    new SimpleStringEncoder<String>())
                .withBucketAssigner(new BasePathBucketAssigner<>())
                .withRollingPolicy(OnCheckpointRollingPolicy.build())
                .build());
    job.execute("numbering");
  }

  /** It never pauses for long, so that any failure finds numbers that no checkpoint has. */
  private static final class Numbers implements SourceFunction<Long>, CheckpointedFunction {
    private final File mayEnd;
    private transient ListState<Long> saved;
    private long last;
    private volatile boolean cancelled;

    Numbers(File mayEnd) {
      this.mayEnd = mayEnd;
    }

    @Override
    public void run(SourceContext<Long> context) throws InterruptedException {
      while (!cancelled && !(last > 0 && last % 100 == 0 && mayEnd.exists())) {
        synchronized (context.getCheckpointLock()) {
          context.collect(++last);
        }
        Thread.sleep(10);
      }
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      saved =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("last", Types.LONG));
      last = IterableUtils.toStream(saved.get()).findAny().orElse(0L);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      saved.clear();
      saved.add(last);
    }
  }

  private static final class Counter extends RichMapFunction<Long, String> {
    private transient ValueState<Long> count;

    @Override
    public void open(OpenContext context) {
      count = getRuntimeContext().getState(new ValueStateDescriptor<>("count", Types.LONG));
    }

    @Override
    public String map(Long number) throws Exception {
      count.update(count.value() == null ? 1 : count.value() + 1);
      return number + " " + count.value();
    }
  }
}
