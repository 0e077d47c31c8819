package io.weft.system.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.Prerequisites;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One node of 4 GiB, split evenly between two queues, with preemption off. */
@Tag("slow")
class OperatedClusterTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  /** Notes its attempt in the file $1, and ends once its place there is within the count in $2. */
  private static final String GATED_TASK =
      """
      echo $mapreduce_task_attempt_id >> $1
      place=$(grep -n $mapreduce_task_attempt_id $1 | cut -d: -f1)
      until [ $place -le 0$(cat $2) ]; do sleep 0.05; done
      cat
      """;

  private static TestCluster cluster;
  private static Workspace shell;

  @BeforeAll
  static void start() {
    cluster = TestCluster.start(1, Map.of(), workspace -> writeQueues(workspace, 50, 50));
    shell = cluster.workspace();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void commandsRunOnThroughACrashOfTheResourceManager() throws IOException {
    Path gate = shell.newPath("gate");
    Path starts = shell.newPath("starts");
    String member = "echo up >> $0; until [ -e $1 ]; do sleep 0.05; done; exit 7";
    RunningCommand run =
        shell.start("run", "-n", 2, "--memory", "128m", "--", "sh", "-c", member, starts, gate);
    Patience.await().until(() -> Files.exists(starts) && Files.readAllLines(starts).size() == 2);

    cluster.crashAndRestartResourceManager();
    shell.write(gate, "");

    Outcome outcome = run.awaitExit();
    assertThat(outcome.exitCode()).as("%s", outcome).isEqualTo(7);
    assertThat(starts).hasContent("up\nup\n");
  }

  @Test
  void theCheckPrintsTheQueuesOrFailsWithTheCause() {
    assertThat(shell.weft("config", "check").succeeded().stdout())
        .contains("root.etl: capacity 50%");
    writeQueues(shell, 60, 60);
    try {
      assertThat(shell.weft("config", "check", shell.conf()).failed().stdout())
          .contains("capacity-scheduler.xml", "120%", "1 error");
    } finally {
      writeQueues(shell, 50, 50);
    }
  }

  @Test
  void aCommandBehindAThousandTasksGetsItsShareWithinTwoTaskLengthsWithNothingKilled()
      throws IOException {
    Prerequisites.require(Runtime.getRuntime().availableProcessors() >= 2, "two processors");
    Path starts = shell.write(shell.newPath("starts"), "");
    Path permitted = shell.write(shell.newPath("permitted"), "0");
    Path mapper = shell.write(shell.newPath("mapper"), GATED_TASK);
    try (RunningCommand big =
        shell.start(
            "streaming",
            "-Dmapreduce.job.queuename=etl",
            "-Dmapreduce.job.maps=1000",
            "-Dmapreduce.job.reduces=0",
            "-Dmapreduce.map.speculative=false",
            "-Dmapreduce.map.memory.mb=1536",
            "-Dyarn.app.mapreduce.am.resource.mb=1024",
            "-input",
            shell.write(shell.newPath("input"), "x\n".repeat(1000)),
            "-output",
            shell.newPath("output"),
            "-mapper",
            String.join(" ", "sh", mapper.toString(), starts.toString(), permitted.toString()))) {
      // Its master and two workers fill the node.
      Patience.await().until(() -> Files.readAllLines(starts).size() == 2);
      RunningCommand small = shell.start("run", "--memory", "1g", "--", "true");
      small.awaitOutput("Waiting for");

      shell.write(permitted, "4");

      small.awaitExit().succeeded();
      assertThat(Files.readAllLines(starts))
          .doesNotHaveDuplicates()
          .allMatch(id -> id.endsWith("_0"));
      assertThat(big.output()).contains("number of splits:1000");
      shell.weft("application", "-kill", big.awaitApplication()).succeeded();
    }
  }

  private static void writeQueues(Workspace workspace, int general, int etl) {
    workspace.configure(
        "capacity-scheduler.xml",
        Map.of(
            ROOT + "queues",
            "default,etl",
            ROOT + "etl.user-limit-factor",
            "2",
            ROOT + "default.capacity",
            "" + general,
            ROOT + "etl.capacity",
            "" + etl));
  }
}
