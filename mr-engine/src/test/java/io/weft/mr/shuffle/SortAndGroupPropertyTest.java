package io.weft.mr.shuffle;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.records.AesCtrCipher;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.shuffle.TestJob.Pair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Holds the whole data path to a model that sorts objects in a list. Each value begins with its
 * map's letter, and the combiner concatenates, so a value that is lost, repeated or moved within
 * its map's shows.
 */
class SortAndGroupPropertyTest {
  /**
   * A key as text, since NaN is not equal to itself, and for each map's letter all that it wrote
   * under that key.
   */
  private record Group(String key, Map<Character, String> valuesByMap) {}

  @Property(tries = 250, seed = "1", edgeCases = EdgeCasesMode.NONE, shrinking = ShrinkingMode.OFF)
  void reducersSeeWhatANaiveSortAndGroupGives(
      @ForAll KeyKind kind,
      @ForAll boolean hidesComparator,
      @ForAll boolean combines,
      @ForAll boolean encrypts,
      @ForAll("heapSizes") int heapBytes,
      @ForAll @IntRange(min = 1, max = 3) int partitions,
      @ForAll long seed)
      throws Exception {
    Random random = new Random(seed);
    try (TestJob job = new TestJob()) {
      kind.configure(job.configuration);
      if (hidesComparator) {
        Opaque.wrap(job.configuration);
      }
      job.heapBytes = heapBytes;
      job.key = encrypts ? Optional.of(AesCtrCipher.newKey()) : Optional.empty();
      job.partitions = partitions;
      job.configuration.setDouble(EngineKeys.SPILL_FRACTION.name(), 0.25 * random.nextInt(1, 5));
      if (combines) {
        job.combiner =
            (input, output) -> {
              for (List<Pair> same : split(job.read(input), kind.order())) {
                output.collect(
                    same.get(0).key(), new Text(same.stream().map(Pair::value).collect(joining())));
              }
            };
      }
      List<Object> keys =
          Stream.generate(() -> kind.make(random)).limit(1L << random.nextInt(11)).toList();
      List<Pair> written = new ArrayList<>();
      List<MapOutputLocation> outputs = new ArrayList<>();
      for (int map = random.nextInt(4); map >= 0; map--) {
        List<Pair> records = records((char) ('A' + map), keys, random);
        written.addAll(records);
        outputs.add(job.runMap(map, random.nextBoolean() ? job.near : job.far, records));
      }
      Collections.shuffle(outputs, random);

      for (int partition = 0; partition < partitions; partition++) {
        assertThat(split(job.reduce(partition, outputs), kind.order()))
            .map(SortAndGroupPropertyTest::group)
            .isEqualTo(model(job, written, partition, kind.order()));
      }
      assertThat(job.near.files().size() + job.far.files().size()).isEqualTo(outputs.size());
    }
  }

  /** From a spill every few dozen records, and merges two runs wide, to no spill at all. */
  @Provide
  Arbitrary<Integer> heapSizes() {
    return Arbitraries.of(4 << 10, 16 << 10, 64 << 10, 16 << 20);
  }

  private static List<Pair> records(char mapLetter, List<Object> keys, Random random) {
    int distinctValues = random.nextBoolean() ? random.nextInt(1, 3) : 1000;
    return Stream.generate(
            () ->
                new Pair(
                    keys.get(random.nextInt(keys.size())),
                    mapLetter + Integer.toString(random.nextInt(distinctValues))))
        .limit(random.nextInt(5) == 0 ? random.nextInt(3) : random.nextInt(800))
        .toList();
  }

  private static List<Group> model(
      TestJob job, List<Pair> written, int partition, Comparator<Object> order) {
    return written.stream()
        .filter(record -> job.partitionOf(record.key()) == partition)
        .collect(groupingBy(Pair::key, () -> new TreeMap<>(order), Collectors.toList()))
        .values()
        .stream()
        .map(SortAndGroupPropertyTest::group)
        .toList();
  }

  /** Cuts the records wherever the key changes. */
  private static List<List<Pair>> split(List<Pair> records, Comparator<Object> order) {
    List<List<Pair>> groups = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= records.size(); end++) {
      if (end == records.size()
          || order.compare(records.get(start).key(), records.get(end).key()) != 0) {
        groups.add(records.subList(start, end));
        start = end;
      }
    }
    return groups;
  }

  private static Group group(List<Pair> records) {
    return new Group(
        records.get(0).key().toString(),
        records.stream()
            .collect(
                groupingBy(record -> record.value().charAt(0), mapping(Pair::value, joining()))));
  }

  /** The job's comparator in a disguise, which sends any key type down the general path. */
  static final class Opaque extends WritableComparator {
    private static final String WRAPPED = "test.wrapped.comparator";

    private RawComparator<?> wrapped;

    static void wrap(JobConf job) {
      job.set(WRAPPED, job.get(MRJobConfig.KEY_COMPARATOR, ""));
      job.setOutputKeyComparatorClass(Opaque.class);
    }

    @Override
    public void setConf(Configuration configuration) {
      JobConf original = new JobConf(configuration);
      original.unset(MRJobConfig.KEY_COMPARATOR);
      if (!configuration.get(WRAPPED).isEmpty()) {
        original.set(MRJobConfig.KEY_COMPARATOR, configuration.get(WRAPPED));
      }
      wrapped = original.getOutputKeyComparator();
    }

    @Override
    public int compare(byte[] left, int leftAt, int leftLength, byte[] right, int at, int length) {
      return wrapped.compare(left, leftAt, leftLength, right, at, length);
    }
  }
}
