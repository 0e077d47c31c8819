package io.weft.system.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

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
import org.junit.jupiter.api.Test;

/** An operator's day with one cluster: queue files, a crash, and a node that is resized. */
class OperatedClusterTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";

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
  void theCheckAndTheRefreshRefuseTheSameFile() {
    writeQueues(shell, 60, 60);
    try {
      assertThat(shell.weft("config", "check", shell.conf()).failed().stdout())
          .contains("capacity-scheduler.xml", "120", "1 error");
      shell.weft("rmadmin", "-refreshQueues").refusedWith("capacity-scheduler.xml", "120");
    } finally {
      writeQueues(shell, 50, 50);
    }
  }

  @Test
  void aWaitingClientIsToldWhyAndStartsOnceTheNodeHasGrown() {
    RunningCommand gateKeeper =
        shell.start(
            "run",
            "--queue",
            "etl",
            "--memory",
            "1g",
            "--",
            "sh",
            "-c",
            "echo holding; exec sleep 600");
    gateKeeper.awaitOutput("holding");
    RunningCommand waiting = shell.start("run", "--queue", "etl", "--memory", "128m", "--", "true");
    waiting.awaitOutput("root.etl");
    assertThat(shell.weft("why", waiting.awaitApplication()).succeeded().stdout())
        .contains("root.etl");

    shell.weft("rmadmin", "-updateNodeResource", cluster.nodeId(0), 16384, 16).succeeded();
    waiting.awaitExit().succeeded();
    gateKeeper.close();
  }

  private static void writeQueues(Workspace workspace, int general, int etl) {
    workspace.configure(
        "capacity-scheduler.xml",
        Map.of(
            ROOT + "queues", "default,etl",
            ROOT + "default.capacity", "" + general,
            ROOT + "etl.capacity", "" + etl));
  }
}
