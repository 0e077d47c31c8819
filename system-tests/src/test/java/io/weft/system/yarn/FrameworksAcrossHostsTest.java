package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.examples.WordCount;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A job of each framework, as released, on two nodes and under its user's own account. */
@Tag("frameworks")
@Timeout(900)
class FrameworksAcrossHostsTest {
  private static final Duration LONGEST_JOB = Duration.ofMinutes(8);
  private static final List<String> COUNTS = List.of("a\t3", "b\t2", "c\t1");

  @AutoClose private static BridgedHosts hosts;
  private static YarnShell shell;

  /** Three files, so that three tasks fill both nodes and the shuffle crosses between them. */
  private static Path words;

  @BeforeAll
  static void startCluster() throws IOException {
    hosts = new BridgedHosts();
    shell = hosts.shell();
    words = shell.newFolder("words");
    for (String line : List.of("a", "a b", "a b c")) {
      shell.workspace().write(words.resolve("line-" + line.length()), line + "\n");
    }
  }

  @AfterEach
  void keepLogs() {
    shell.endApplication();
  }

  @Test
  void flinkStreamsWithCheckpoints() throws IOException {
    FlinkJob job = new FlinkJob(shell, Map.of());
    job.awaitProgress();
    job.finish();

    hosts.assertRanOnBothNodesAsUser(job.id(), job.output());
  }

  @Test
  void sparkRunsInClusterMode() throws IOException {
    SparkJob job = new SparkJob(shell);
    job.submitAcrossHosts(
        "cluster",
        Map.of("spark.executor.instances", "2", "spark.yarn.jars", "file:" + Spark.JARS));
    job.awaitExecutors(2);
    job.finish();

    hosts.assertRanOnBothNodesAsUser(job.id(), job.sums());
  }

  @Test
  void tezCountsAndOrdersWords() throws IOException {
    Path output = shell.workspace().newPath("counts");

    Tez.orderedWordCount(shell, words, output).awaitExit(LONGEST_JOB).succeeded();

    assertThat(JobOutput.lines(output)).containsExactlyInAnyOrderElementsOf(COUNTS);
    hosts.assertRanOnBothNodesAsUser(shell.latestApplication(), output);
  }

  @Test
  void hiveJoinsAndGroupsOnTez() throws IOException {
    Path warehouse = shell.newFolder("warehouse");
    String script =
        """
        set hive.auto.convert.join=false;
        set tez.grouping.max-size=1;
        set tez.grouping.min-size=1;
        create external table lines (line string) location '%s';
        create table words stored as orc as select explode(split(line, ' ')) word from lines;
        select x.word, count(*) n from words x join words y on x.word = y.word group by x.word order by n;
        """
            .formatted(words);

    Outcome run = Hive.run(shell, warehouse, script).awaitExit(LONGEST_JOB).succeeded();

    assertThat(run.stdout().lines().filter(line -> line.matches("\\w+\t\\d+")))
        .containsExactly("c\t1", "b\t4", "a\t9");
    hosts.assertRanOnBothNodesAsUser(shell.latestApplication(), warehouse.resolve("words"));
  }

  @Test
  void hadoopsOwnMapReduceCountsWords() throws IOException {
    Path output = shell.workspace().newPath("counts");
    List<Object> command = new ArrayList<>(List.of("jar", JobJar.sourceOf(WordCount.class)));
    command.addAll(
        List.of(
            "wordcount",
            "-Dweft.mapreduce.engine=hadoop",
            "-Dyarn.app.mapreduce.am.staging-dir=" + shell.newFolder("staging"),
            "-Dyarn.app.mapreduce.am.resource.mb=" + BridgedHosts.CONTAINER_MB,
            "-Dyarn.app.mapreduce.am.command-opts=" + YarnShell.CONTAINER_JVM,
            "-Dmapred.child.java.opts=" + YarnShell.CONTAINER_JVM,
            words,
            output));

    ApplicationId id =
        shell.hadoop(Map.of(), command).awaitExit(LONGEST_JOB).succeeded().application();

    assertThat(JobOutput.lines(output)).isEqualTo(COUNTS);
    hosts.assertRanOnBothNodesAsUser(id, output);
    assertThat(shell.weft("logs", id).awaitExit().succeeded().stdout()).contains("MRAppMaster");
  }
}
