package io.weft.system.mapreduce;

import static io.weft.system.mapreduce.HadoopPrograms.EXAMPLES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ObjectArrays;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class JobCommandTest {
  private final TestCluster cluster = TestCluster.shared();
  private final Workspace workspace = cluster.workspace();
  private final Path input = workspace.write(workspace.newPath("input"), "b\na\n");
  private final Path output = workspace.newPath("output");
  private final Path gate = workspace.newPath("gate");

  @Test
  void aJobIsSteeredWhileItRunsAndQueriedAfterwards() throws IOException {
    try (WatchedJob job = startGatedJob()) {
      String attempt = job.id().replace("job", "attempt") + "_m_000000_";
      job.await(summary -> summary.getMaps().getRunning() == 1);
      assertThat(weftJob("-list")).containsPattern(job.id() + "\\s+gated\\s+RUNNING");

      weftJob("-fail-task", attempt + 0);
      job.await(now -> now.getMaps().getFailedAttempts() == 1 && now.getMaps().getRunning() == 1);
      weftJob("-kill-task", attempt + 1);
      job.await(summary -> summary.getMaps().getKilledAttempts() == 1);
      workspace.write(gate, "");

      assertThat(job.driver().awaitExit().succeeded().stderr()).contains(attempt + 0);
      assertThat(JobOutput.lines(output)).containsExactly("a\t", "b\t");
      JsonNode history = new ObjectMapper().readTree(weftJob("-history", job.id(), "--json"));
      assertThat(history.at("/tasks/0/attempts").findValuesAsText("state"))
          .containsExactly("FAILED", "KILLED", "SUCCEEDED");

      assertThat(hadoopsJobCommand("-status", job.id()))
          .contains("Job state: SUCCEEDED", "Number of maps: 1", "Failed map tasks=1");

      String unknownToTheResourceManager = "job_1_0002";
      Path folder = Path.of(job.remote().configurationFile().getParent().toUri());
      Files.move(folder, folder.resolveSibling(unknownToTheResourceManager));
      assertThat(
              weftJob(
                  "-counter",
                  unknownToTheResourceManager,
                  "Map-Reduce Framework",
                  "MAP_INPUT_RECORDS"))
          .isEqualTo("2\n");
    }
  }

  @Test
  void aKilledJobLeavesNoPartialOutputAndNoStagedFiles() throws IOException {
    try (WatchedJob job = startGatedJob()) {
      job.await(summary -> summary.getMaps().getRunning() == 1);

      assertThat(weftJob("-kill", job.id())).contains("Killed job");

      assertThat(job.driver().awaitExit().failed().stderr()).contains("KILLED", "Killed by");
      assertThat(output).isEmptyDirectory();
      assertThat(
              Path.of(job.remote().configuration().get("mapreduce.job.dir").replace("file:", "")))
          .doesNotExist();
    }
  }

  @Test
  void aMasterThatCannotStartIsExplainedThenAndLater() {
    String badOption = "-Dyarn.app.mapreduce.am.command-opts=-XX:+NoSuchOption";

    Outcome job = workspace.weft("jar", EXAMPLES, "wordcount", badOption, input, output);

    job.refusedWith("Unrecognized VM option 'NoSuchOption'");
    assertThat(weftJob("-status", job.application())).contains("Job state: FAILED", "NoSuchOption");
  }

  @Test
  void aMissingFeatureIsRefusedByName() {
    workspace
        .weft("jar", EXAMPLES, "wordcount", "-Dmapreduce.map.skip.maxrecords=1", input, output)
        .refusedWith("does not support skipping bad records", "mapreduce.map.skip.maxrecords");
  }

  @Test
  void anUnknownJobIsNamed() {
    workspace.weft("job", "-status", "job_1_0001").refusedWith("There is no job job_1_0001");
  }

  /** Its one map waits until {@link #gate} exists. */
  private WatchedJob startGatedJob() throws IOException {
    return WatchedJob.start(
        cluster,
        "streaming",
        "-Dmapreduce.job.name=gated",
        "-Dmapreduce.job.maps=1",
        "-Dmapreduce.map.speculative=false",
        "-input",
        input,
        "-output",
        output,
        "-mapper",
        "sh -c 'until [ -e " + gate + " ]; do sleep 0.05; done; cat'");
  }

  private String weftJob(Object... arguments) {
    return workspace.weft(ObjectArrays.concat("job", arguments)).succeeded().stdout();
  }

  /** {@code mapred job}, with weft only on its class path and named as its framework. */
  private String hadoopsJobCommand(String option, String id) {
    return workspace
        .start(
            HadoopPrograms.java(
                workspace,
                Distribution.ROOT.resolve("lib/weft.jar") + ":" + HadoopPrograms.HADOOP_CLASS_PATH,
                "org.apache.hadoop.mapred.JobClient",
                "-Dmapreduce.framework.name=weft",
                option,
                id))
        .awaitExit()
        .succeeded()
        .stdout();
  }
}
