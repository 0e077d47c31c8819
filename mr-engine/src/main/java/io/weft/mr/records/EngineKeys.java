package io.weft.mr.records;

import com.google.common.base.Enums;
import com.google.common.primitives.Doubles;
import io.weft.common.config.Key;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/** A job's settings for its workers, and for sorting and shuffling. */
public final class EngineKeys {
  public static final Key<Long> SORT_MB =
      Key.of(
          "mapreduce.task.io.sort.mb",
          "100",
          Key.between(1, 2047),
          "The most memory that a map task's sort buffer grows to, in MiB. It never takes more"
              + " than half of the task's heap.");
  public static final Key<Double> SPILL_FRACTION =
      Key.of(
          "mapreduce.map.sort.spill.percent",
          "0.8",
          EngineKeys::parseFraction,
          "How full the sort buffer is when it starts to be written to disk in the background.");
  public static final Key<Integer> COMBINE_MIN_SPILLS =
      Key.count(
          "mapreduce.map.combine.minspills",
          3,
          0,
          "With this many spills, a map task merges them and runs the combiner once more.");
  public static final Key<Double> SHUFFLE_HEAP_FRACTION =
      Key.of(
          "weft.mapreduce.shuffle.heap-fraction",
          "0.25",
          EngineKeys::parseFraction,
          "The part of a reducer's heap that holds map output, until the reducer ends. Lower it"
              + " for a reducer that needs nearly all of its heap.");
  public static final Key<Integer> PARALLEL_FETCHES =
      Key.count(
          "mapreduce.reduce.shuffle.parallelcopies",
          5,
          1,
          "How many nodes a reducer fetches from at once.");
  public static final Key<Duration> CONNECT_TIMEOUT =
      Key.millis(
          "mapreduce.reduce.shuffle.connect.timeout",
          15_000,
          "How long a reducer waits for a connection to a shuffle service, in milliseconds.");
  public static final Key<Duration> READ_TIMEOUT =
      Key.millis(
          "mapreduce.reduce.shuffle.read.timeout",
          180_000,
          "How long a reducer waits for a silent shuffle service, in milliseconds.");
  public static final Key<Duration> RETRY_INTERVAL =
      Key.millis(
          "mapreduce.reduce.shuffle.fetch.retry.interval-ms",
          1000,
          "The pause before a reducer tries again a node that did not answer.");
  public static final Key<Duration> RETRY_TIMEOUT =
      Key.millis(
          "mapreduce.reduce.shuffle.fetch.retry.timeout-ms",
          30_000,
          "How long a node may fail to answer before its maps are run again elsewhere.");
  public static final Key<Boolean> ENCRYPTION =
      Key.flag(
          "mapreduce.job.encrypted-intermediate-data",
          false,
          "Whether spills, map output and a reducer's files are encrypted on the nodes' disks.");

  public static final Key<Boolean> WORKER_REUSE =
      Key.flag(
          "weft.mapreduce.worker.reuse",
          true,
          "Whether a JVM may run several tasks of the job, one after another.");

  public static final Key<Boolean> MEMORY_GROWS =
      Key.flag(
          "weft.mapreduce.memory.grow",
          true,
          "Whether a task or ApplicationMaster that runs out of memory runs again in a container of"
              + " twice, and then four times, the size.");

  public static final Key<Optional<Boolean>> RIGHT_SIZE =
      Key.optional(
          "weft.mapreduce.right-size",
          "as the job's queue says",
          Key::parseFlag,
          "Whether the tasks of a recurring job start with the memory that its earlier runs needed,"
              + " and fall back to the size asked for.");

  /** Whose master and tasks run a job. */
  public enum Engine {
    WEFT,
    HADOOP
  }

  public static final Key<Engine> ENGINE =
      Key.of(
          "weft.mapreduce.engine",
          "weft",
          EngineKeys::parseEngine,
          "With hadoop, the job runs through the bridge on Hadoop's own master and tasks. That is"
              + " slower, and has the features that weft's engine refuses.");

  private EngineKeys() {}

  private static Engine parseEngine(String text) {
    return Enums.getIfPresent(Engine.class, text.toUpperCase(Locale.ROOT))
        .toJavaUtil()
        .orElseThrow(() -> new IllegalArgumentException("weft or hadoop"));
  }

  private static double parseFraction(String text) {
    Double number = Doubles.tryParse(text);
    if (number == null || !(number > 0 && number <= 1)) {
      throw new IllegalArgumentException("a fraction above 0 and at most 1");
    }
    return number;
  }
}
