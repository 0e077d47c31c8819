package io.weft.mr.shuffle;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.AtomicLongMap;
import io.weft.common.ids.ApplicationId;
import io.weft.common.tls.Trust;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.Combiner;
import io.weft.mr.records.DataPathContext;
import io.weft.mr.records.DataPathListener;
import io.weft.mr.records.SortedRecords;
import io.weft.mr.sort.MapOutputCollector;
import io.weft.proto.mr.FetchFailure;
import io.weft.proto.mr.TaskKind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import javax.crypto.SecretKey;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.mapred.JobConf;

/** The data path of a job on two nodes. Its values are text, and so are its keys unless changed. */
final class TestJob implements DataPathListener, AutoCloseable {
  static final ApplicationId APPLICATION = new ApplicationId(1700000000000L, 7);

  /** A record as a mapper writes it, or as a reducer sees it. */
  record Pair(Object key, String value) {}

  /** Stands for a mapper. */
  interface Writing {
    void writeTo(MapOutputCollector collector) throws Exception;
  }

  final JobConf configuration = new JobConf(false);
  final ShuffleSecret secret = ShuffleSecret.generate();

  /** Reducers run on this node. */
  final TestNode near;

  final TestNode far;

  long heapBytes = 64 << 20;
  int partitions = 1;
  Trust trust = Trust.NONE;
  Combiner combiner;
  Optional<SecretKey> key = Optional.empty();

  private final Path root;
  private final AtomicLongMap<Enum<?>> counters = AtomicLongMap.create();
  private final Map<Integer, Integer> attemptsByMap = new HashMap<>();
  private SerializationFactory serializations;

  TestJob() throws IOException {
    root = Files.createTempDirectory("weft-shuffle");
    near = new TestNode(1, Files.createDirectory(root.resolve("near")), secret);
    far = new TestNode(2, Files.createDirectory(root.resolve("far")), secret);
    configuration.setMapOutputKeyClass(Text.class);
    configuration.setMapOutputValueClass(Text.class);
  }

  static Pair pair(String key, String value) {
    return new Pair(new Text(key), value);
  }

  int partitionOf(Object key) {
    return Math.floorMod(key.hashCode(), partitions);
  }

  /** Runs the map's next attempt. */
  MapOutputLocation runMap(int map, TestNode node, List<Pair> records) throws Exception {
    return runMap(
        map,
        node,
        collector -> {
          for (Pair record : records) {
            collector.collect(record.key(), new Text(record.value()), partitionOf(record.key()));
          }
        });
  }

  MapOutputLocation runMap(int map, TestNode node, Writing writing) throws Exception {
    TaskAttemptId attempt = attempt(TaskKind.MAP, map, attemptsByMap.merge(map, 1, Integer::sum));
    try (MapOutputCollector collector =
        new MapOutputCollector(context(attempt, node), partitions, combiner)) {
      writing.writeTo(collector);
      collector.finish();
    }
    return new MapOutputLocation(attempt, node.nodeId(), node.endpoint());
  }

  ReduceInput reducer(
      int partition, int maps, ShuffleSecret secret, Consumer<FetchFailure> failures)
      throws IOException {
    DataPathContext context = context(attempt(TaskKind.REDUCE, partition, 0), near);
    return new ReduceInput(context, maps, secret, trust, failures);
  }

  /** A reducer that has heard of all the outputs, and that no fetch should fail. */
  ReduceInput reducer(int partition, List<MapOutputLocation> outputs) throws IOException {
    ReduceInput input =
        reducer(
            partition,
            outputs.size(),
            secret,
            failure -> {
              throw new AssertionError(failure.getReason());
            });
    outputs.forEach(input::available);
    return input;
  }

  List<Pair> reduce(int partition, List<MapOutputLocation> outputs) throws Exception {
    try (ReduceInput input = reducer(partition, outputs)) {
      return read(input.awaitRecords());
    }
  }

  FutureTask<List<Pair>> inBackground(ReduceInput input) {
    FutureTask<List<Pair>> reduced = new FutureTask<>(() -> read(input.awaitRecords()));
    new Thread(reduced).start();
    return reduced;
  }

  /** Also holds the records to what they say of repeated keys. */
  List<Pair> read(SortedRecords records) throws IOException {
    List<Pair> pairs = new ArrayList<>();
    byte[] previousKey = null;
    while (records.next()) {
      byte[] key = copy(records.key());
      if (records.repeatsKey() && !Arrays.equals(key, previousKey)) {
        throw new AssertionError("A new key is said to repeat, after " + pairs.size() + " records");
      }
      previousKey = key;
      pairs.add(
          new Pair(
              deserialize(key, configuration.getMapOutputKeyClass()),
              deserialize(copy(records.value()), Text.class).toString()));
    }
    return pairs;
  }

  long counted(Enum<?> counter) {
    return counters.get(counter);
  }

  @Override
  public void count(Enum<?> counter, long amount) {
    counters.addAndGet(counter, amount);
  }

  @Override
  public void progress() {}

  private <T> T deserialize(byte[] bytes, Class<T> type) throws IOException {
    if (serializations == null) {
      serializations = new SerializationFactory(configuration);
    }
    Deserializer<T> deserializer = serializations.getDeserializer(type);
    deserializer.open(new ByteArrayInputStream(bytes));
    return deserializer.deserialize(null);
  }

  private static byte[] copy(ByteSlice slice) {
    return Arrays.copyOfRange(slice.bytes(), slice.offset(), slice.offset() + slice.length());
  }

  private DataPathContext context(TaskAttemptId attempt, TestNode node) {
    return new DataPathContext(
        configuration, attempt, node.nodeId(), List.of(node.folder()), heapBytes, key, this);
  }

  private static TaskAttemptId attempt(TaskKind type, int task, int number) {
    return new TaskId(APPLICATION, type, task).attempt(number);
  }

  @Override
  public void close() throws IOException {
    near.close();
    far.close();
    MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
