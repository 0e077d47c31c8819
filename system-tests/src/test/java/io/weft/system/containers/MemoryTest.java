package io.weft.system.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.containers.jobs.HeapFiller;
import io.weft.system.containers.jobs.Hoarder;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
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
  @Tag("slow")
  void aMemberWithRetriesRunsAgainInALargerContainer() {
    Outcome run =
        workspace
            .weft(
                "run",
                "--memory",
                "128m",
                "--retries",
                1,
                "perl",
                "-e",
                "$held = 'x'; $held x= 384 << 20")
            .succeeded();

    assertThat(run.stderr())
        .contains("container of 128 MiB", "container of 256 MiB", "use --memory 512m");
  }

  @Test
  @Tag("slow")
  void aSkewedTaskGetsThreeTimesItsContainerAsHeapAndItsMasterTwiceItsOwn() {
    Path output = workspace.newPath("output");

    Outcome job =
        workspace
            .weft(
                "jar",
                JobJar.build(workspace, Hoarder.class),
                "-Dmapreduce.map.memory.mb=256",
                "-Dmapreduce.map.maxattempts=1",
                "-Dyarn.app.mapreduce.am.resource.mb=384",
                "-Dmapreduce.am.max-attempts=1",
                "-Dmapreduce.job.ubertask.enable=false",
                "-D" + Hoarder.MASTER_MB + "=300",
                workspace.write(workspace.newPath("input"), "1\n768\n"),
                output)
            .succeeded();

    assertThat(JobOutput.lines(output)).containsExactlyInAnyOrder("1", "768");
    assertThat(job.stderr())
        .contains(
            "The ApplicationMaster ran out of heap in a container of 384 MiB",
            "yarn.app.mapreduce.am.resource.mb=768",
            "ran out of heap in a container of 512 MiB",
            "mapreduce.map.memory.mb=1024");
  }

  @Test
  @Tag("sizing")
  void aJobWhoseOneSkewedTaskNeedsThreeTimesItsContainerSucceedsWithDefaultSettings() {
    try (TestCluster cluster =
        TestCluster.start(1, Map.of("yarn.nodemanager.resource.memory-mb", "8192"))) {
      Workspace user = cluster.workspace();
      Path input = user.write(user.newPath("input"), "1\n2\n3072\n3\n");
      Path output = user.newPath("output");

      Outcome job = user.weft("jar", JobJar.build(user, Hoarder.class), input, output).succeeded();

      assertThat(JobOutput.lines(output)).containsExactlyInAnyOrder("1", "2", "3072", "3");
      assertThat(job.stderr()).contains("set mapreduce.map.memory.mb=4096");
    }
  }

  @Test
  @Tag("slow")
  void aScriptWhoseChildIsKilledForMemoryRunsAgainThoughItsJvmHasAHeapOfItsOwn() {
    Outcome job =
        workspace
            .weft(
                "streaming",
                "-Dmapreduce.map.memory.mb=384",
                "-Dmapreduce.map.java.opts=-Xmx64m",
                "-Dmapreduce.map.maxattempts=1",
                "-Dmapreduce.job.maps=1",
                "-Dmapreduce.job.reduces=0",
                "-input",
                workspace.write(workspace.newPath("input"), "$held = 'x'; $held x= 400 << 20\n"),
                "-output",
                workspace.newPath("output"),
                "-mapper",
                "sh -c 'perl || exit 1'")
            .succeeded();

    assertThat(job.stderr()).contains("was killed for memory in a container of 384 MiB");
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
