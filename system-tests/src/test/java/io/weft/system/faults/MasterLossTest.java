package io.weft.system.faults;

import static io.weft.system.faults.PuppetShow.IN_WORKERS;
import static io.weft.system.faults.PuppetShow.ONE_MAP_AT_A_TIME;
import static io.weft.system.faults.PuppetShow.holdAt;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.mr.history.JobFolder;
import io.weft.mr.runs.MapOutputFile;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.faults.puppet.Puppet;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MasterLossTest {
  private static final String ENCRYPTED = "mapreduce.job.encrypted-intermediate-data=true";

  private final Workspace workspace = TestCluster.shared().workspace();

  @Test
  void aMasterKilledMidRecordIsReplacedAndFinishedMapsAreNotRunAgain() throws IOException {
    PuppetShow job =
        new PuppetShow(workspace, 4, IN_WORKERS, ONE_MAP_AT_A_TIME, holdAt("m_000002_0"));
    ProcessHandle worker = job.await("m_000002_0").process();
    JobFolder history = historyOf(job);
    Patience.await().until(() -> history.read().successes().size() == 2);

    byte[] tornRecord = {0, 0, 0, 40, 1, 2};
    Files.write(
        Path.of(history.path().toUri()).resolve("master-1.journal"),
        tornRecord,
        StandardOpenOption.APPEND);
    job.await("setup-1").process().destroyForcibly();

    job.awaitRightCounts();
    assertThat(job.reached("m_.*"))
        .containsExactlyInAnyOrder(
            "m_000000_0", "m_000001_0", "m_000002_0", "m_000002_1000", "m_000003_1000");
    Patience.await().until(() -> !worker.isAlive());
  }

  @Test
  void theNextMasterOfAnEncryptedJobReadsOutputThatNoDiskShows() throws IOException {
    PuppetShow job =
        new PuppetShow(
            workspace,
            2,
            IN_WORKERS,
            ENCRYPTED,
            "mapreduce.job.reduce.slowstart.completedmaps=1",
            holdAt("r_000000_0"));
    job.await("r_000000_0");
    Patience.await().until(() -> historyOf(job).read().successes().size() == 2);

    assertThat(mapOutputOf(job, 2)).noneMatch(file -> file.contains("only"));
    job.await("setup-1").process().destroyForcibly();

    job.awaitRightCounts();
    assertThat(job.reached("[mr]_\\d+_\\d+"))
        .containsExactlyInAnyOrder("m_000000_0", "m_000001_0", "r_000000_0", "r_000000_1000");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tasksInsideTheMasterEncryptIfTheJobAsks(boolean asks) throws IOException {
    PuppetShow job =
        new PuppetShow(workspace, 1, ENCRYPTED.replace("true", "" + asks), holdAt("r_000000_0"));

    assertThat(job.await("r_000000_0").process()).isEqualTo(job.await("setup-1").process());
    assertThat(mapOutputOf(job, 1)).allMatch(file -> file.contains("only") != asks);

    job.release("r_000000_0");
    job.awaitRightCounts();
  }

  @Test
  void aTaskThatBringsItsMasterDownCostsTheJobNoAttempt() throws IOException {
    PuppetShow job =
        new PuppetShow(workspace, 1, Puppet.HALT + "=m_000000_0", "mapreduce.am.max-attempts=1");

    job.awaitRightCounts();

    assertThat(job.reached("setup-.*")).containsExactlyInAnyOrder("setup-1", "setup-2");
  }

  @Test
  void aMasterKilledInACommitOfTheJobsOwnFailsTheJobAndLeavesNothing() throws IOException {
    PuppetShow job = new PuppetShow(workspace, 1, holdAt("commit-1"));

    job.await("commit-1").process().destroyForcibly();

    job.client.awaitExit().refusedWith("lost while it committed", "run the job again");
    assertThat(job.output).isEmptyDirectory();
  }

  @Test
  void aSettingThatTheMasterCannotUseFailsTheJobByName() throws IOException {
    new PuppetShow(workspace, 1, "mapreduce.map.maxattempts=often")
        .client
        .awaitExit()
        .refusedWith("mapreduce.map.maxattempts is 'often'");
  }

  private JobFolder historyOf(PuppetShow job) throws IOException {
    return JobFolder.of(
        ClusterDirectory.of(workspace.home().clusterDirectory().toUri().toString()),
        System.getProperty("user.name"),
        job.client.awaitApplication(),
        new Configuration());
  }

  private static List<String> mapOutputOf(PuppetShow job, int maps) throws IOException {
    List<String> files = new ArrayList<>();
    for (int map = 0; map < maps; map++) {
      String attempt = "m_00000" + map + "_0";
      Path file =
          job.await(attempt)
              .localFolder()
              .resolve(MapOutputFile.relativePath(job.attemptId(attempt)));
      files.add(Files.readString(file, StandardCharsets.ISO_8859_1));
    }
    return files;
  }
}
