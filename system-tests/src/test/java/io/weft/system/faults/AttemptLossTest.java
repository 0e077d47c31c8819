package io.weft.system.faults;

import static io.weft.system.faults.PuppetShow.IN_WORKERS;
import static io.weft.system.faults.PuppetShow.holdAt;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.faults.puppet.Puppet;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class AttemptLossTest {
  private final Workspace workspace = TestCluster.shared().workspace();

  @Test
  void aWorkerKilledAfterItsRenameLeavesTheFilesOfOneAttempt() throws IOException {
    PuppetShow job =
        new PuppetShow(
            workspace,
            1,
            IN_WORKERS,
            "mapreduce.job.reduces=0",
            Puppet.SIDE_FILES + "=3",
            holdAt("m_000000_0-committed"));

    job.await("m_000000_0-committed").process().destroyForcibly();

    job.client.awaitExit().succeeded();
    assertThat(job.output.toFile().list((folder, name) -> !name.endsWith(".crc")))
        .containsExactlyInAnyOrder(
            "_SUCCESS", "part-m-00000", "m_000000_1.0", "m_000000_1.1", "m_000000_1.2");
    assertThat(job.await("m_000000_1").nodePort()).isNotEqualTo(job.await("m_000000_0").nodePort());
  }

  @Test
  void aMapWhoseOutputIsCorruptRunsAgain() throws IOException {
    PuppetShow job = new PuppetShow(workspace, 1, "mapreduce.job.reduces=1", holdAt("r_000000_0"));
    job.await("r_000000_0");

    Path file = fileNamed(job.attemptId("m_000000_0"), job.await("m_000000_0").localFolder());
    byte[] bytes = Files.readAllBytes(file);
    bytes[indexOfText(bytes, "only0")] ^= 1;
    Files.write(file, bytes);
    job.release("r_000000_0");

    Outcome outcome = job.awaitRightCounts();
    assertThat(outcome.stderr()).contains("could not be fetched");
    assertThat(outcome.counter("Failed map tasks")).isOne();
    assertThat(outcome.stderr()).doesNotContain("Failed reduce tasks");
  }

  @Test
  @Tag("slow")
  void aTaskThatHangsInsideItsMasterTimesOutAndRunsInAWorker() throws IOException {
    PuppetShow job =
        new PuppetShow(
            workspace,
            1,
            holdAt("m_000000_0"),
            Puppet.SILENT + "=true",
            "mapreduce.task.timeout=5000");

    assertThat(job.awaitRightCounts().stderr()).contains("no progress for 5000 ms");
  }

  @Test
  @Tag("slow")
  void aSlowMapGetsABackupOnAnotherNode() throws IOException {
    PuppetShow job = new PuppetShow(workspace, 2, IN_WORKERS, holdAt("m_000001_0"));

    assertThat(job.awaitRightCounts().counter("Killed map tasks")).isOne();
    assertThat(job.await("m_000001_1").nodePort()).isNotEqualTo(job.await("m_000001_0").nodePort());
  }

  @Test
  @Tag("slow")
  void aReducerWithAHotKeyLargerThanItsHeapFinishesAndIsReportedAsSkew() throws IOException {
    PuppetShow job =
        new PuppetShow(
            workspace,
            2,
            Puppet.HOT_RECORDS + "=3000000",
            "mapreduce.job.reduces=2",
            "mapreduce.reduce.java.opts=-Xmx64m",
            "mapreduce.reduce.memory.mb=512");

    assertThat(job.awaitRightCounts().stderr()).contains("The data is skewed");
  }

  @Test
  @Tag("slow")
  void anAttemptCanBeKilledOrFailedFromTheCommandLine() throws IOException {
    PuppetShow job =
        new PuppetShow(workspace, 1, holdAt("m_000000_[01]"), "mapreduce.map.maxattempts=1");

    job.await("m_000000_0");
    workspace.weft("job", "-kill-task", job.attemptId("m_000000_0")).succeeded();
    job.await("m_000000_1");
    workspace.weft("job", "-fail-task", job.attemptId("m_000000_1")).succeeded();

    job.client.awaitExit().refusedWith("failed once: Failed on request");
    assertThat(job.output.resolve("_temporary")).doesNotExist();
  }

  private static Path fileNamed(String attempt, Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      List<Path> found =
          files.filter(Files::isRegularFile).filter(f -> f.toString().contains(attempt)).toList();
      assertThat(found).hasSize(1);
      return found.get(0);
    }
  }

  private static int indexOfText(byte[] bytes, String text) {
    return new String(bytes, StandardCharsets.ISO_8859_1).indexOf(text);
  }
}
