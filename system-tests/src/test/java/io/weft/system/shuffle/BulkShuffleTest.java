package io.weft.system.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.shuffle.bulk.Bulk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Map output of awkward sizes, in real heaps and with no tuning. */
class BulkShuffleTest {
  private static final String SMALL_REDUCER_HEAP = "-Dmapreduce.reduce.java.opts=-Xmx128m";

  private final Workspace workspace = TestCluster.shared().workspace();
  private final Path output = workspace.newPath("output");

  @Test
  void aKeyMayHaveMoreValuesThanTheReducersHeapHolds() {
    run(List.of("hot 1000000 100", "cold 10 100", "hot 1000000 100"), SMALL_REDUCER_HEAP);

    assertThat(JobOutput.lines(output)).containsExactly("cold\t10 1000", "hot\t2000000 200000000");
  }

  @Test
  void aRecordMayBeLargerThanTheSortBuffer() {
    run(List.of("huge 2 120000000", "small 10 100"));

    assertThat(JobOutput.lines(output)).containsExactly("huge\t2 240000000", "small\t10 1000");
  }

  /** These two are not part of Hadoop's jars, so the distribution must bring them. */
  @ParameterizedTest
  @ValueSource(strings = {"SnappyCodec", "Lz4Codec"})
  void mapOutputMayBeCompressed(String codec) {
    Outcome job =
        run(
            List.of("key 100000 2"),
            "-Dmapreduce.map.output.compress=true",
            "-Dmapreduce.map.output.compress.codec=org.apache.hadoop.io.compress." + codec);

    assertThat(JobOutput.lines(output)).containsExactly("key\t100000 200000");
    // Without compression a record takes eight bytes, even with its key left out.
    assertThat(job.counter("Reduce shuffle bytes")).isLessThan(100_000 * 7);
  }

  @Test
  @Tag("slow")
  void aSmallReducerGetsThroughThousandsOfOutputsOfEverySize() {
    List<String> maps = new ArrayList<>();
    maps.addAll(Collections.nCopies(1500, "a 1 1000"));
    maps.addAll(Collections.nCopies(400, "b 200 1000"));
    maps.addAll(Collections.nCopies(95, "c 2000 1000"));
    maps.addAll(Collections.nCopies(4, "d 20000 1000"));
    maps.add("e 200000 1000");
    Collections.shuffle(maps, new Random(1));

    Outcome job = run(maps, SMALL_REDUCER_HEAP);

    assertThat(JobOutput.lines(output))
        .containsExactly(
            "a\t1500 1500000",
            "b\t80000 80000000",
            "c\t190000 190000000",
            "d\t80000 80000000",
            "e\t200000 200000000");
    assertThat(job.counter("Shuffled Maps ")).isEqualTo(2000);
  }

  /** No attempt may fail, since a retry could hide a lack of memory. */
  @CanIgnoreReturnValue
  private Outcome run(List<String> maps, String... options) {
    List<Object> command = new ArrayList<>(List.of("jar", JobJar.build(workspace, Bulk.class)));
    command.addAll(List.of("-Dmapreduce.map.maxattempts=1", "-Dmapreduce.reduce.maxattempts=1"));
    command.addAll(List.of(options));
    command.add(workspace.write(workspace.newPath("maps"), String.join("\n", maps)));
    command.add(output);
    Outcome job = workspace.weft(command.toArray()).succeeded();
    assertThat(job.stderr()).doesNotContain("Failed map tasks", "Failed reduce tasks");
    return job;
  }
}
