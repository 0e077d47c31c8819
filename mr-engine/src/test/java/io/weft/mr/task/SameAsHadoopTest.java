package io.weft.mr.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.counters.CounterTotals;
import io.weft.mr.worker.JobRun;
import io.weft.mr.worker.TestJobs;
import io.weft.proto.mr.CountersProto;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import samples.Grouping;
import samples.Libraries;
import samples.OldApiJobs;
import samples.Sample;
import samples.Serializing;

/** Runs each job on a worker and on Hadoop's own engine, and compares the results. */
class SameAsHadoopTest {
  private static final List<TaskCounter> COMPARED =
      List.of(
          TaskCounter.MAP_INPUT_RECORDS,
          TaskCounter.MAP_OUTPUT_RECORDS,
          TaskCounter.MAP_OUTPUT_BYTES,
          TaskCounter.SPLIT_RAW_BYTES,
          TaskCounter.COMBINE_INPUT_RECORDS,
          TaskCounter.REDUCE_INPUT_GROUPS,
          TaskCounter.REDUCE_INPUT_RECORDS,
          TaskCounter.REDUCE_OUTPUT_RECORDS);

  @TempDir Path root;

  static Stream<Named<Sample>> jobs() {
    return Stream.of(
        Named.of("a secondary sort sees its key change with each value", Grouping::secondarySort),
        Named.of("a reducer that writes into its key gets it back", Grouping::keyWriter),
        Named.of("unread values are skipped", Grouping::firstValueOnly),
        Named.of("a comparator that never says equal splits groups", Grouping::neverEqual),
        Named.of("a combiner groups by its own comparator", Grouping::combinerGrouping),
        Named.of("marked values are replayed", Grouping::markAndReset),
        Named.of("keys need not be Writables", Serializing::javaSerialization),
        Named.of("the old API combines, and writes while closing", OldApiJobs::wordCount),
        Named.of("the old API's key stays the first of its group", OldApiJobs::secondarySort),
        Named.of("the old API counts no skipped value", OldApiJobs::skippedValues),
        Named.of("an old map-only job knows its input file", OldApiJobs::mapOnly),
        Named.of("an old mapper feeds a new reducer", OldApiJobs::withNewReducer),
        Named.of("a new mapper feeds an old reducer", OldApiJobs::withNewMapper),
        Named.of("each input has its mapper", Libraries::multipleInputs),
        Named.of("maps and reducers write named outputs", Libraries::multipleOutputs),
        Named.of("mappers are chained around a reducer", Libraries::chain),
        Named.of("a mapper runs on several threads", Libraries::multithreaded),
        Named.of("splits are combined, and map output compressed", Libraries::combinedSplits),
        Named.of("the output is in total order", Libraries::totalOrder));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("jobs")
  void givesTheOutputAndCountsOfHadoop(Sample sample) throws Exception {
    Job job = TestJobs.over(root, words(1), words(2));
    job.setNumReduceTasks(2);
    sample.configure(job);

    CountersProto ours;
    try (JobRun run = new JobRun(job, root)) {
      ours = run.complete();
      assertThat(run.retirements()).isEmpty();
    }
    Map<String, String> output =
        TestJobs.files(Files.move(root.resolve("out"), root.resolve("ours")));
    Counters hadoops = runOnHadoop(job);

    assertThat(String.join("", output.values())).isNotEmpty();
    assertThat(output).isEqualTo(TestJobs.files(root.resolve("out")));
    for (TaskCounter counter : COMPARED) {
      assertThat(CounterTotals.valueOf(ours, counter))
          .as("%s", counter)
          .isEqualTo(hadoops.findCounter(counter).getValue());
    }
    assertThat(CounterTotals.toHadoop(ours).findCounter("sample", "lines").getValue())
        .isEqualTo(hadoops.findCounter("sample", "lines").getValue());
  }

  private Counters runOnHadoop(Job job) throws Exception {
    Configuration settings = job.getConfiguration();
    settings.set("mapreduce.framework.name", "local");
    settings.set("hadoop.tmp.dir", root.resolve("hadoop").toString());
    settings.set("mapreduce.jobtracker.staging.root.dir", root.resolve("hadoop").toString());
    settings.setInt("mapreduce.client.completion.pollinterval", 10);
    settings.setInt("mapreduce.task.io.sort.mb", 1);
    // Made anew, because a job reads its polling interval from the cluster that it first meets.
    Job local = Job.getInstance(settings);
    assertThat(local.waitForCompletion(false)).isTrue();
    return local.getCounters();
  }

  /** Lines of a word and a number, with many repeats. */
  private static String words(long seed) {
    Random random = new Random(seed);
    return Stream.generate(() -> "abcd".charAt(random.nextInt(4)) + "x".repeat(random.nextInt(3)))
        .map(word -> word + " " + random.nextInt(20) + "\n")
        .limit(100 + 10 * seed)
        .collect(Collectors.joining());
  }
}
