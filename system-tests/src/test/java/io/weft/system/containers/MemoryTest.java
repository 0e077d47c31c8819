package io.weft.system.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.containers.jobs.HeapFiller;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class MemoryTest {
  private final Workspace workspace = TestCluster.shared().workspace();

  @Test
  void aCommandWhoseChildPassesTheMemoryLimitIsKilledAndToldWhy() {
    String hoard = "perl -e '$held = \"x\"; $held x= 700 << 20; sleep 600'; sleep 600";

    Outcome run = workspace.weft("run", "--memory", "512m", "--", "sh", "-c", hoard).failed();

    assertThat(run.stderr()).contains("killed for memory", "limit is 512 MiB", "peak was");
  }

  @Test
  void aTaskCanFillItsDefaultHeapAndLive() {
    Path output = workspace.newPath("output");

    workspace
        .weft(
            "jar",
            JobJar.build(workspace, HeapFiller.class),
            "-Dmapreduce.map.memory.mb=512",
            "-Dmapreduce.map.maxattempts=1",
            "-Dmapreduce.job.ubertask.enable=false",
            workspace.write(workspace.newPath("input"), "one line\n"),
            output)
        .succeeded();

    assertThat(Integer.parseInt(JobOutput.lines(output).get(0))).isGreaterThan(300);
  }
}
