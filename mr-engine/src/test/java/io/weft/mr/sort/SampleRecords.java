package io.weft.mr.sort;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.records.DataPathContext;
import io.weft.mr.records.DataPathListener;
import io.weft.mr.records.RecordTypes;
import io.weft.mr.records.SortedRecords;
import io.weft.proto.mr.TaskKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.mapred.JobConf;

/** Map output for the benchmarks, with keys for each of the engine's ways to sort. */
public final class SampleRecords implements DataPathListener {
  static final int COUNT = 500_000;

  /** The kinds of key. */
  public enum Keys {
    /** All different, and sorted by radix. */
    TEXT,
    /** Repeated as by Zipf's law, and so grouped by hash first. */
    WORDS,
    /** Under a raw comparator of the job's own. */
    COMPARATOR,
    /** Compared as objects. */
    OBJECTS
  }

  private static final int VOCABULARY = 100_000;
  private static final long HEAP_BYTES = 800 << 20;

  final RecordTypes types;
  private final JobConf job = new JobConf(false);
  private final List<Object> keys;

  SampleRecords(Keys kind) {
    Random random = new Random(1);
    keys = Stream.generate(() -> key(kind, random)).limit(COUNT).toList();
    job.setMapOutputKeyClass(keys.get(0).getClass());
    job.setMapOutputValueClass(IntWritable.class);
    if (kind == Keys.COMPARATOR) {
      job.setOutputKeyComparatorClass(OwnComparator.class);
    }
    types = RecordTypes.of(job);
  }

  private static Object key(Keys kind, Random random) {
    return switch (kind) {
      case TEXT, COMPARATOR -> new Text(Long.toString(random.nextLong() >>> 1, 36));
      case WORDS -> new Text("w" + (int) Math.pow(VOCABULARY, random.nextDouble()));
      case OBJECTS -> new VLongWritable(random.nextLong());
    };
  }

  /** Serializes one of so many equal parts of the records, as a map's collector does. */
  SpillBuffer collect(int part, int parts) throws IOException {
    SpillBuffer batch = new SpillBuffer(1, false);
    RecentRecords arrivals = new RecentRecords(types);
    IntWritable value = new IntWritable();
    for (int i = part; i < COUNT; i += parts) {
      value.set(i);
      if (arrivals.add(keys.get(i), value, 0) || i + parts >= COUNT) {
        batch.add(arrivals);
        arrivals.clear();
      }
    }
    return batch;
  }

  SortedRecords sort(SpillBuffer batch) {
    return batch.sort(types.order(), this).records(0);
  }

  /** Visits every record, and returns a number that depends on all of them. */
  static long read(SortedRecords records) throws IOException {
    long bytes = 0;
    try (records) {
      while (records.next()) {
        bytes += records.key().length() + records.value().length();
      }
    }
    return bytes;
  }

  DataPathContext context(Path folder) {
    return new DataPathContext(
        job,
        new TaskId(new ApplicationId(1, 1), TaskKind.MAP, 0).attempt(0),
        new NodeId("localhost", 1),
        List.of(folder),
        HEAP_BYTES,
        Optional.empty(),
        this);
  }

  @Override
  public void count(Enum<?> counter, long amount) {}

  @Override
  public void progress() {}

  /** The engine knows nothing of a subclass. */
  static final class OwnComparator extends Text.Comparator {}
}
