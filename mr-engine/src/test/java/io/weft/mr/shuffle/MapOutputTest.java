package io.weft.mr.shuffle;

import static io.weft.mr.shuffle.TestJob.pair;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.common.errors.WeftException;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.shuffle.TestJob.Pair;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.io.compress.ZStandardCodec;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a mapper writes, as its reducer finds it. */
class MapOutputTest {
  private static final Comparator<Pair> BY_KEY = Comparator.comparing(pair -> (Text) pair.key());

  private TestJob job;

  @BeforeEach
  void createJob() throws IOException {
    job = new TestJob();
  }

  @AfterEach
  void closeJob() throws IOException {
    job.close();
  }

  @Test
  void keepsTheOrderOfValuesAfterGivingUpOnGrouping() throws Exception {
    List<Pair> records = new ArrayList<>(numbered(20_000));
    numbered(20_000).forEach(record -> records.add(new Pair(record.key(), "again")));

    assertThat(mapAndReduce(records)).isEqualTo(sorted(records));
  }

  @Test
  void writesAFewSpillsOnlyOnce() throws Exception {
    job.configuration.setInt(EngineKeys.SORT_MB.name(), 1);

    MapOutputLocation output = job.runMap(0, job.near, numbered(40_000));

    assertThat(job.near.runsIn(output)).isGreaterThan(2);
    assertThat(job.counted(TaskCounter.SPILLED_RECORDS)).isEqualTo(40_000);
  }

  @Test
  void countsRepeatedRecordsInsteadOfSpillingThem() throws Exception {
    job.configuration.setInt(EngineKeys.SORT_MB.name(), 1);
    job.combiner =
        (input, output) -> {
          int count = 0;
          while (input.next()) {
            count++;
          }
          output.collect(new Text("key"), new Text(Integer.toString(count)));
        };

    assertThat(mapAndReduce(Collections.nCopies(300_000, pair("key", "1"))))
        .containsExactly(pair("key", "300000"));
    assertThat(job.counted(TaskCounter.MAP_OUTPUT_BYTES)).isEqualTo(300_000 * 6);
    assertThat(job.counted(TaskCounter.COMBINE_OUTPUT_RECORDS)).isEqualTo(1);
  }

  @Test
  void aRecordThatGoesToTwoPartitionsIsNoCopyOfItself() throws Exception {
    job.partitions = 2;

    MapOutputLocation output =
        job.runMap(
            0,
            job.near,
            collector -> {
              for (int i = 0; i < 300; i++) {
                collector.collect(new Text("key"), new Text("1"), i < 200 ? 0 : 1);
              }
            });

    assertThat(job.reduce(0, List.of(output))).hasSize(200);
    assertThat(job.reduce(1, List.of(output))).hasSize(100);
  }

  @Test
  void storesCopiesOfARecordAsACount() throws Exception {
    List<Pair> records = new ArrayList<>(Collections.nCopies(20_000, pair("a", "1")));
    records.addAll(Collections.nCopies(3, pair("b", "larger than a block".repeat(4000))));

    assertThat(mapAndReduce(records)).isEqualTo(records);
    assertThat(job.counted(TaskCounter.SPILLED_RECORDS)).isEqualTo(20_003);
    assertThat(job.counted(TaskCounter.REDUCE_SHUFFLE_BYTES)).isLessThan(3 * 76_000 + 200);
  }

  @Test
  void takesRecordsLargerThanTheSortBuffer() throws Exception {
    job.configuration.setInt(EngineKeys.SORT_MB.name(), 1);
    List<Pair> records =
        List.of(
            pair("b", "before"),
            pair("b", "x".repeat(300_000)),
            pair("b", "between"),
            pair("b", "y".repeat(3_000_000)),
            pair("a".repeat(2_000_000), "a huge key"),
            pair("b", "after"));

    assertThat(mapAndReduce(records)).isEqualTo(sorted(records));
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        DefaultCodec.class,
        GzipCodec.class,
        BZip2Codec.class,
        SnappyCodec.class,
        Lz4Codec.class,
        ZStandardCodec.class
      })
  void compressesWithTheJobsCodec(Class<? extends CompressionCodec> codec) throws Exception {
    job.heapBytes = 512 << 10;
    job.configuration.setMapOutputCompressorClass(codec);
    List<Pair> records = new ArrayList<>(numbered(6000));
    records.add(pair("large", new Random(1).ints(9000).boxed().toList().toString().repeat(3)));
    records.add(pair("plain", "z".repeat(400_000)));

    assertThat(mapAndReduce(records)).isEqualTo(sorted(records));
    assertThat(job.counted(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES))
        .isLessThan(job.counted(TaskCounter.MAP_OUTPUT_BYTES) * 2 / 3)
        .isEqualTo(job.counted(TaskCounter.REDUCE_SHUFFLE_BYTES));
  }

  @Test
  void takesRecordsFromSeveralThreadsAtOnce() throws Exception {
    job.heapBytes = 1 << 20;
    List<Pair> each = numbered(5000);
    ExecutorService threads = Executors.newFixedThreadPool(4);
    MapOutputLocation output =
        job.runMap(
            0,
            job.far,
            collector -> {
              Callable<Void> writer =
                  () -> {
                    for (Pair record : each) {
                      collector.collect(record.key(), new Text(record.value()), 0);
                    }
                    return null;
                  };
              for (Future<Void> done : threads.invokeAll(Collections.nCopies(4, writer))) {
                done.get();
              }
            });
    threads.shutdown();

    assertThat(job.reduce(0, List.of(output)))
        .isEqualTo(sorted(Collections.nCopies(4, each).stream().flatMap(List::stream).toList()));
  }

  @Test
  void goesOnCollectingDuringASpill() throws Exception {
    job.heapBytes = 64 << 10;
    job.configuration.setDouble(EngineKeys.SPILL_FRACTION.name(), 0.5);
    CountDownLatch allCollected = new CountDownLatch(1);
    job.combiner =
        (input, output) -> {
          allCollected.await();
          output.collect(new Text(), new Text());
        };

    MapOutputLocation output =
        job.runMap(
            0,
            job.near,
            collector -> {
              for (int i = 0; i < 20; i++) {
                collector.collect(new Text("key " + i), new Text("v".repeat(1000)), 0);
              }
              allCollected.countDown();
            });

    assertThat(job.near.runsIn(output)).isEqualTo(2);
  }

  @Test
  void losesNothingToAComparatorThatNeverFindsKeysEqual() throws Exception {
    job.heapBytes = 256 << 10;
    job.configuration.setOutputKeyComparatorClass(ByLengthNeverEqual.class);
    List<Pair> records = numbered(5000);

    List<Pair> reduced = mapAndReduce(records);

    assertThat(reduced).isSortedAccordingTo(Comparator.comparing(p -> p.key().toString().length()));
    assertThat(sorted(reduced)).isEqualTo(sorted(records));
  }

  @Test
  void aFailedSpillFailsTheMapEvenIfTheMapperSwallowsIt() {
    job.heapBytes = 16 << 10;
    IllegalStateException thrown = new IllegalStateException("from the combiner");
    AtomicBoolean first = new AtomicBoolean(true);
    job.combiner =
        (input, output) -> {
          if (first.getAndSet(false)) {
            throw thrown;
          }
        };
    List<Throwable> swallowed = new ArrayList<>();
    TestJob.Writing careless =
        collector ->
            numbered(500)
                .forEach(
                    record ->
                        swallowed.add(
                            catchThrowable(() -> collector.collect(record.key(), new Text(), 0))));

    assertThatThrownBy(() -> job.runMap(0, job.near, careless)).isSameAs(thrown);
    assertThat(swallowed).contains(thrown);
    assertThat(job.near.files()).isEmpty();
  }

  @Test
  void namesWhatIsWrongWithARecord() {
    assertThatThrownBy(() -> writeOne(new IntWritable(), new Text(), 0))
        .hasMessageContainingAll("key class is org.apache.hadoop.io.Text", "IntWritable");
    assertThatThrownBy(() -> writeOne(new Text(), null, 0))
        .hasMessageContainingAll("value class", "wrote null");
    assertThatThrownBy(() -> writeOne(new Text(), new Text(), 1))
        .hasMessageContaining("the partitioner chose 1");
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.task.io.sort.mb, 4096, at most 2047",
    "mapreduce.map.sort.spill.percent, 80, a fraction",
    "mapreduce.map.output.compress.codec, com.example.Missing, not a compression codec",
    "mapreduce.map.output.value.class, java.lang.String, cannot be serialized"
  })
  void namesWhatIsWrongWithASetting(String key, String value, String complaint) {
    job.configuration.setCompressMapOutput(true);
    job.configuration.set(key, value);

    assertThatThrownBy(() -> job.runMap(0, job.near, List.of()))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll(value, complaint);
  }

  private void writeOne(Object key, Object value, int partition) throws Exception {
    job.runMap(0, job.near, collector -> collector.collect(key, value, partition));
  }

  private List<Pair> mapAndReduce(List<Pair> records) throws Exception {
    return job.reduce(0, List.of(job.runMap(0, job.far, records)));
  }

  private static List<Pair> numbered(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> pair(Integer.toString(i), "value " + i))
        .toList();
  }

  private static List<Pair> sorted(List<Pair> records) {
    return records.stream().sorted(BY_KEY).toList();
  }

  /** As jobs are often written, so that each record gets a call of its own. */
  static final class ByLengthNeverEqual extends WritableComparator {
    @Override
    public int compare(byte[] left, int leftAt, int leftLength, byte[] right, int at, int length) {
      return leftLength > length ? 1 : -1;
    }
  }
}
