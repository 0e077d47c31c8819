package io.weft.system.mapreduce;

import static io.weft.system.mapreduce.HadoopPrograms.DISTCP;
import static io.weft.system.mapreduce.HadoopPrograms.EXAMPLES;
import static io.weft.system.mapreduce.HadoopPrograms.STREAMING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Hadoop's own programs give on weft what they give on Hadoop. The expected digests and counts are
 * those of Hadoop's LocalJobRunner: with WEFT_TEST_ON_HADOOP set, these tests run there instead.
 */
@Tag("slow")
class HadoopProgramsTest {
  private static final boolean ON_HADOOP = System.getenv("WEFT_TEST_ON_HADOOP") != null;
  private static final String TWO_REDUCERS = "-Dmapreduce.job.reduces=2";
  private static final String PAIRS =
      "org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat";
  private static final String LINES = "org.apache.hadoop.mapreduce.lib.output.TextOutputFormat";
  private static final String TEXT = "org.apache.hadoop.io.Text";

  private static Workspace workspace;
  private static Path text;
  private static Path numbers;
  private static Path left;
  private static Path right;

  private final Path output = workspace.newPath("output");

  @BeforeAll
  static void writeInputs() {
    workspace = TestCluster.shared().workspace();
    Random random = new Random(1);
    List<String> words = Stream.generate(() -> word(random)).limit(2000).toList();
    Supplier<String> anyWord = () -> words.get(random.nextInt(words.size()));
    text = writeFiles(() -> join(Stream.generate(anyWord).limit(random.nextInt(12)), " "));
    numbers = writeFiles(() -> (random.nextInt(100) - 50) + " " + (random.nextInt(2000) - 1000));
    left = writeSortedPairs(anyWord, "left");
    right = writeSortedPairs(anyWord, "right");
  }

  @Test
  void wordcount() throws IOException {
    Outcome job = run(EXAMPLES, "wordcount", TWO_REDUCERS, text, output);

    assertThat(result(job)).isEqualTo("351fdc5097ade220 map 3000>16787, reduce 1641>1641");
  }

  @Test
  void grepWhichChainsTwoJobs() throws IOException {
    Outcome job = run(EXAMPLES, "grep", text, output, "^a[a-f]");

    // Lines of equal count come in no fixed order.
    assertThat(JobOutput.lines(output))
        .containsExactlyInAnyOrder("28\tae", "23\taa", "15\tab", "15\tac", "15\taf", "13\tad");
    assertThat(counts(job)).isEqualTo("map 3000>109, reduce 6>6");
  }

  @Test
  void sort() throws IOException {
    Outcome job =
        run(
            EXAMPLES,
            "sort",
            "-r",
            2,
            "-inFormat",
            PAIRS,
            "-outFormat",
            LINES,
            "-outKey",
            TEXT,
            "-outValue",
            TEXT,
            left,
            output);

    assertThat(result(job)).isEqualTo("67f7798f9a5fea69 map 699>699, reduce 699>699");
  }

  @Test
  void join() throws IOException {
    Outcome job =
        run(
            EXAMPLES,
            "join",
            "-inFormat",
            PAIRS,
            "-outFormat",
            LINES,
            "-outKey",
            TEXT,
            "-joinOp",
            "outer",
            "-r",
            1,
            left,
            right,
            output);

    assertThat(result(job)).isEqualTo("21e0add731950f4f map 1089>1089, reduce 1089>1089");
  }

  @Test
  void secondarysort() throws IOException {
    Outcome job = run(EXAMPLES, "secondarysort", TWO_REDUCERS, numbers, output);

    assertThat(result(job)).isEqualTo("c6ed5de8deb190dd map 3000>3000, reduce 100>3100");
  }

  @Test
  void pi() {
    Outcome job = run(EXAMPLES, "pi", 4, 1000);

    assertThat(job.stdout()).contains("Estimated value of Pi is 3.14000000000000000000");
    assertThat(counts(job)).isEqualTo("map 4>8, reduce 2>0");
  }

  @Test
  void multifilewc() throws IOException {
    assertThat(result(run(EXAMPLES, "multifilewc", text, output)))
        .isEqualTo("b45ab86c24f7f04f map 3000>16787, reduce 1641>1641");
  }

  @Test
  void aggregatewordcount() throws IOException {
    Outcome job = run(EXAMPLES, "aggregatewordcount", text, output, 2, "textinputformat");

    assertThat(result(job)).isEqualTo("351fdc5097ade220 map 3000>16787, reduce 1641>1641");
  }

  @Test
  void wordmedianWhichReadsTheJobsCounters() {
    Outcome job = run(EXAMPLES, "wordmedian", text, output);

    assertThat(job.stdout().strip()).isEqualTo("The median is: 5");
    assertThat(counts(job)).isEqualTo("map 3000>16787, reduce 9>9");
  }

  @Test
  void randomtextwriterWhichHasNoInputAndNoReducer() {
    String key = "-Dmapreduce.randomtextwriter.";
    Outcome job =
        run(
            EXAMPLES,
            "randomtextwriter",
            key + "totalbytes=10000",
            key + "bytespermap=10000",
            output);

    assertThat(JobOutput.parts(output)).hasSize(1);
    assertThat(job.counter("BYTES_WRITTEN")).isGreaterThanOrEqualTo(10_000);
    assertThat(job.counter("RECORDS_WRITTEN")).isEqualTo(job.counter("Map output records"));
  }

  @Test
  void teragenTerasortAndTeravalidate() throws IOException {
    Path rows = workspace.newPath("rows");
    Path report = workspace.newPath("report");

    run(EXAMPLES, "teragen", 20_000, rows);
    Outcome sort = run(EXAMPLES, "terasort", "-Dmapreduce.job.reduces=3", rows, output);
    run(EXAMPLES, "teravalidate", output, report);

    assertThat(result(sort)).isEqualTo("192bbd36f0bccb8d map 20000>20000, reduce 20000>20000");
    assertThat(JobOutput.lines(report)).containsExactly("checksum\t271f1b056e54");
  }

  @Test
  void streaming() throws IOException {
    Outcome job =
        run(
            STREAMING,
            TWO_REDUCERS,
            "-input",
            text,
            "-output",
            output,
            "-mapper",
            "tr ' ' '\\n'",
            "-reducer",
            "uniq -c");

    assertThat(result(job)).isEqualTo("2884a7db02324a79 map 3000>17021, reduce 1642>1642");
  }

  @Test
  void distcp() throws IOException {
    run(DISTCP, text, output);

    try (Stream<Path> originals = Files.list(text)) {
      assertThat(originals)
          .hasSize(3)
          .allSatisfy(
              file -> assertThat(output.resolve(file.getFileName())).hasSameBinaryContentAs(file));
    }
  }

  private static Outcome run(Path jar, Object... arguments) {
    Object[] jarAndArguments = ObjectArrays.concat(jar, arguments);
    ProcessBuilder command =
        ON_HADOOP
            ? HadoopPrograms.java(
                workspace,
                HadoopPrograms.HADOOP_CLASS_PATH + ":" + jar,
                ObjectArrays.concat("org.apache.hadoop.util.RunJar", jarAndArguments))
            : workspace.command(ObjectArrays.concat("jar", jarAndArguments));
    Outcome job = workspace.start(command).awaitExit().succeeded();
    // Hadoop's client falls back on its local runner without a word.
    assertThat(job.stderr().contains("Running job: job_local")).as("%s", job).isEqualTo(ON_HADOOP);
    return job;
  }

  /** A digest of the output's names and bytes, and the job's counts. */
  private String result(Outcome job) throws IOException {
    Hasher digest = Hashing.sha256().newHasher();
    for (Path part : JobOutput.parts(output)) {
      digest.putString(part.getFileName().toString(), UTF_8).putBytes(Files.readAllBytes(part));
    }
    return digest.hash().toString().substring(0, 16) + " " + counts(job);
  }

  private static String counts(Outcome job) {

    return "map %d>%d, reduce %d>%d"
        .formatted(
            job.counter("Map input records"),
            job.counter("Map output records"),
            job.counter("Reduce input groups"),
            job.counter("Reduce output records"));
  }

  private static Path writeFiles(Supplier<String> line) {
    Path folder = workspace.newPath("input");
    for (int i = 0; i < 3; i++) {
      workspace.write(folder.resolve("file-" + i), join(Stream.generate(line).limit(1000), "\n"));
    }
    return folder;
  }

  private static Path writeSortedPairs(Supplier<String> word, String value) {
    Stream<String> keys = new TreeSet<>(Stream.generate(word).limit(1000).toList()).stream();
    Path folder = workspace.newPath(value);
    workspace.write(folder.resolve("pairs"), join(keys.map(key -> key + "\t" + value), "\n"));
    return folder;
  }

  private static String word(Random random) {
    String letters = "abcdefghijé";
    return join(
        random
            .ints(1 + random.nextInt(9), 0, letters.length())
            .mapToObj(at -> letters.substring(at, at + 1)),
        "");
  }

  private static String join(Stream<String> parts, String separator) {
    return parts.collect(Collectors.joining(separator));
  }
}
