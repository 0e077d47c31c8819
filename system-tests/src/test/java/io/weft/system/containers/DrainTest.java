package io.weft.system.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class DrainTest {
  private static final String EXCLUDED = "conf/excluded";

  @Test
  void aDrainedNodeFinishesItsMapServesTheOutputAndHandsInItsLogsBeforeItLeaves()
      throws IOException {
    try (TestCluster cluster =
        TestCluster.start(
            2,
            Map.of("yarn.resourcemanager.nodes.exclude-path", "excluded"),
            workspace -> workspace.write(Path.of(EXCLUDED), ""))) {
      Workspace workspace = cluster.workspace();
      Path where = workspace.newPath("where");
      Path gate = workspace.newPath("gate");
      Path output = workspace.newPath("output");
      Path mapper =
          workspace.write(
              workspace.newPath("mapper"),
              """
              echo "$NM_HOST:$NM_PORT" >%1$s.draft && mv %1$s.draft %1$s
              echo a note from the map >&2
              until test -e %2$s; do sleep 0.05; done
              cat
              """
                  .formatted(where, gate));
      RunningCommand client =
          workspace.start(
              "streaming",
              "-Dmapreduce.job.ubertask.enable=false",
              "-Dmapreduce.job.maps=1",
              "-Dweft.mapreduce.worker.reuse=false",
              "-Dmapreduce.job.reduce.slowstart.completedmaps=1",
              "-input",
              workspace.write(workspace.newPath("input"), "b\t2\na\t1\n"),
              "-output",
              output,
              "-mapper",
              "sh " + mapper,
              "-reducer",
              "cat");
      Patience.await().until(() -> Files.exists(where));
      String drained = Files.readString(where).strip();
      RunningCommand node = cluster.node(cluster.nodeId(0).toString().equals(drained) ? 0 : 1);

      workspace.write(Path.of(EXCLUDED), drained);
      workspace.weft("rmadmin", "-refreshNodes", "-g").succeeded();
      Files.createFile(gate);

      Outcome job = client.awaitExit().succeeded();
      assertThat(JobOutput.lines(output)).containsExactly("a\t1", "b\t2");
      assertThat(job.counter("Launched map tasks")).isEqualTo(1);
      assertThat(job.counter("Bytes fetched from other nodes")).isPositive();
      node.awaitExit();
      assertThat(workspace.weft("logs", "-applicationId", job.application()).stdout())
          .contains("a note from the map");
      workspace.write(Path.of(EXCLUDED), "");
      workspace.weft("rmadmin", "-refreshNodes").succeeded();
    }
  }
}
