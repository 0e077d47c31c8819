package io.weft.mr.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.counters.ConcurrentCounter;
import io.weft.mr.grouping.NewApiReduceContext;
import io.weft.mr.grouping.OldApiReducerRunner;
import io.weft.mr.grouping.ReduceSource;
import io.weft.mr.shuffle.TestJob.Pair;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.TaskAttemptID;

/**
 * Hadoop's own comparators are not asked about a key that repeats, or about a record's copies. A
 * reducer must see and count just what it does under a comparator that is asked about every record.
 */
class ReducerViewPropertyTest {
  @Property(tries = 50, seed = "1", edgeCases = EdgeCasesMode.NONE, shrinking = ShrinkingMode.OFF)
  void aReducerCannotTellWhetherItsComparatorIsAsked(
      @ForAll KeyKind kind, @ForAll boolean oldApi, @ForAll long seed) throws Exception {
    Random random = new Random(seed);
    try (TestJob job = new TestJob()) {
      kind.configure(job.configuration);
      List<Object> keys = Stream.generate(() -> kind.make(random)).limit(30).toList();
      List<MapOutputLocation> outputs = new ArrayList<>();
      for (int map = 0; map < 2; map++) {
        Stream<Pair> records =
            Stream.generate(
                () -> new Pair(keys.get(random.nextInt(30)), random.nextInt(4) > 0 ? "1" : "2"));
        outputs.add(job.runMap(map, job.near, records.limit(150).toList()));
      }
      @SuppressWarnings("unchecked") // Hadoop returns the raw type.
      RawComparator<Object> comparator = job.configuration.getOutputKeyComparator();
      // This kind borrows a comparator of bytes, which cannot take its objects.
      boolean usesOldApi = oldApi && kind != KeyKind.PLAIN_LONG;

      assertThat(seenBy(usesOldApi, comparator, job, outputs))
          .isEqualTo(seenBy(usesOldApi, new Disguised(comparator), job, outputs));
    }
  }

  private static List<String> seenBy(
      boolean oldApi, RawComparator<Object> grouping, TestJob job, List<MapOutputLocation> outputs)
      throws Exception {
    try (ReduceInput input = job.reducer(0, outputs)) {
      ReduceSource source =
          new ReduceSource(
              input.awaitRecords(),
              grouping,
              new ConcurrentCounter("groups"),
              new ConcurrentCounter("read"),
              new ConcurrentCounter("unread"));
      CarelessReducer reducer = new CarelessReducer(source);
      if (oldApi) {
        new OldApiReducerRunner(job.configuration, source).run(reducer, null, null);
      } else {
        try (NewApiReduceContext context =
            new NewApiReduceContext(
                job.configuration, new TaskAttemptID(), source, null, null, null)) {
          while (context.nextKey()) {
            reducer.reduce(context.getCurrentKey(), context.getValues().iterator(), null, null);
          }
        }
      }
      assertThat(source.recordCount().getValue() + source.unreadCount().getValue()).isEqualTo(300);
      return reducer.seen;
    }
  }

  /** Writes into the objects that it is given, and leaves some values unread. */
  private static final class CarelessReducer extends MapReduceBase
      implements Reducer<Object, Object, Object, Object> {
    private final List<String> seen = new ArrayList<>();
    private final Random random = new Random(1);
    private final ReduceSource source;

    CarelessReducer(ReduceSource source) {
      this.source = source;
    }

    @Override
    public void reduce(
        Object key,
        Iterator<Object> values,
        OutputCollector<Object, Object> output,
        Reporter reporter)
        throws IOException {
      seen.add("group " + source.groupCount().getValue() + " of " + key);
      while (random.nextInt(12) > 0 && values.hasNext()) {
        Text value = (Text) values.next();
        seen.add(source.recordCount().getValue() + ": " + key + "=" + value);
        value.set("overwritten");
        if (key instanceof Text text) {
          text.set("overwritten");
        }
      }
    }
  }

  private record Disguised(RawComparator<Object> wrapped) implements RawComparator<Object> {
    @Override
    public int compare(byte[] left, int leftAt, int leftLength, byte[] right, int at, int length) {
      return wrapped.compare(left, leftAt, leftLength, right, at, length);
    }

    @Override
    public int compare(Object left, Object right) {
      return wrapped.compare(left, right);
    }
  }
}
