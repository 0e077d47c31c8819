package io.weft.system.compat;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.Prerequisites;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.compat.probe.Probe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class UnsharedOutputTest {
  @Test
  void aNodeThatCannotSeeTheOutputFolderFailsTheJob() throws IOException {
    Prerequisites.requireRoot();
    // The master fits only on the first node, which then has no room for a task.
    try (TestCluster cluster =
        TestCluster.start(1, Map.of("yarn.nodemanager.resource.memory-mb", "2048"))) {
      Workspace workspace = cluster.workspace();
      Path disk = Files.createDirectory(workspace.newPath("disk"));
      ProcessBuilder node =
          workspace.command("nodemanager", "-Dyarn.nodemanager.resource.memory-mb=1024");
      String hideDisk = "mount -t tmpfs none \"$0\" && exec \"$@\"";
      node.command()
          .addAll(0, List.of("unshare", "--mount", "sh", "-c", hideDisk, disk.toString()));
      workspace.start(node).awaitOutput("is ready at");
      Path input = workspace.write(workspace.newPath("input"), "count it");

      Outcome job =
          workspace.weft(
              "jar",
              JobJar.build(workspace, Probe.class),
              "-Dmapreduce.job.ubertask.enable=false",
              "-Dyarn.app.mapreduce.am.resource.mb=2048",
              "-Dmapreduce.map.maxattempts=1",
              input,
              disk.resolve("output"));

      assertThat(job.failed().stderr()).contains("cannot see the job's output folder");
      assertThat(disk.resolve("output/_SUCCESS")).doesNotExist();
    }
  }
}
