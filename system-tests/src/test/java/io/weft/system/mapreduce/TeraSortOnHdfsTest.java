package io.weft.system.mapreduce;

import static io.weft.system.mapreduce.HadoopPrograms.EXAMPLES;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.mr.history.JobFolder;
import io.weft.proto.mr.TaskKind;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Input, output, staging, localization and history all on a real HDFS. */
@Tag("slow")
class TeraSortOnHdfsTest {
  private static final int NODES = 3;
  private static final int MAPS = 4;
  private static final int ROWS = 100_000;

  private static Hdfs hdfs;
  private static TestCluster cluster;
  private static Workspace workspace;
  private static String checksum;

  private final Path gate = workspace.newPath("gate");
  private final String output = "/" + workspace.newPath("sorted").getFileName();

  @BeforeAll
  static void generateRows() throws IOException {
    hdfs = new Hdfs();
    cluster =
        TestCluster.start(
            NODES,
            Map.of(
                "weft.cluster.dir",
                hdfs.uri() + "/weft",
                "yarn.nm.liveness-monitor.expiry-interval-ms",
                "6000"),
            files -> {
              files.configure("core-site.xml", Map.of("fs.defaultFS", hdfs.uri().toString()));
              files.configure("hdfs-site.xml", Map.of("dfs.replication", "1"));
            });
    workspace = cluster.workspace();
    Outcome teragen =
        workspace.weft("jar", EXAMPLES, "teragen", "-Dmapreduce.job.maps=" + MAPS, ROWS, "/rows");
    checksum = Long.toHexString(teragen.succeeded().counter("CHECKSUM"));
  }

  @AfterAll
  static void stop() {
    try (Hdfs storage = hdfs;
        TestCluster daemons = cluster) {
      // Closed in that order, even if one of them never started.
    }
  }

  @Test
  void finishedMapsSurviveTheDeathOfTheMaster() throws IOException {
    try (WatchedJob job = startSortAndAwaitMaps()) {
      JobFolder history =
          JobFolder.of(
              ClusterDirectory.of(hdfs.uri() + "/weft"),
              job.report().getUser(),
              job.remote().id(),
              new Configuration());
      Patience.await().until(() -> history.read().successes().size() == MAPS);
      workspace
          .processesWith("CONTAINER_ID", ContainerId.from(job.report().getMasterContainer()))
          .filter(process -> process.info().command().orElse("").endsWith("/java"))
          .forEach(ProcessHandle::destroyForcibly);
      job.await(summary -> summary.getMasterAttempt() == 2);
      workspace.write(gate, "");

      Outcome sort = job.driver().awaitExit().succeeded();

      assertThat(sort.counter("Launched map tasks")).isEqualTo(MAPS);
      assertThat(sort.counter("Data-local map tasks")).isEqualTo(MAPS);
      assertSorted(sort);
      cluster.crashAndRestartResourceManager();
      assertThat(workspace.weft("job", "-history", job.id(), "--json").succeeded().stdout())
          .contains("\"state\" : \"SUCCEEDED\"", "\"masterAttempts\" : 2", "\"succeeded\" : 4");
    }
  }

  @Test
  void localFilesAreShippedWhenOnlyTheClustersFolderIsThere() {
    Path side = workspace.write(workspace.newPath("side"), "shipped\n");
    Path result = workspace.newPath("result");

    workspace
        .weft(
            "streaming",
            "-fs",
            "file:///",
            "-files",
            side + "#side",
            "-libjars",
            EXAMPLES + "#examples.jar",
            "-input",
            side,
            "-output",
            result,
            "-mapper",
            "cat side",
            "-reducer",
            "uniq")
        .succeeded();

    assertThat(JobOutput.lines(result)).containsExactly("shipped\t");
  }

  @Test
  void aRunKeepsItsJournalThereToo() {
    RunningCommand run =
        workspace.start("run", "sh", "-c", "echo up; until [ -e $0 ]; do sleep 0.05; done", gate);
    ApplicationId id = run.awaitOutput("up").awaitApplication();
    try (WeftClient client = WeftClient.connect(cluster.access())) {
      workspace
          .processesWith("CONTAINER_ID", ContainerId.from(client.report(id).getMasterContainer()))
          .forEach(ProcessHandle::destroyForcibly);
      client.watch(id, report -> report.getAttempt().getNumber() == 2);
    }
    workspace.write(gate, "");

    assertThat(run.awaitExit().succeeded().stdout()).isEqualTo("up\n");
  }

  @Test
  void mapsRunAgainWhenTheirNodeDiesDuringTheShuffle() throws IOException {
    try (WatchedJob job = startSortAndAwaitMaps()) {
      NodeId id = NodeId.from(job.remote().tasks(TaskKind.MAP).get(0).getAttempts(0).getNode());
      RunningCommand node = nodeManager(id);
      // Frozen first, and rid of reducers that would read its disk, so that the shuffle cannot end.
      node.signal("STOP");
      workspace.processesWith("NM_PORT", id.port()).forEach(ProcessHandle::destroyForcibly);
      workspace.write(gate, "");
      Patience.await().until(() -> isShuffling(job));
      node.kill();

      Outcome sort = job.driver().awaitExit().succeeded();

      assertThat(sort.counter("Launched map tasks")).isGreaterThan(MAPS);
      assertSorted(sort);
    }
  }

  /**
   * The maps are too large for the master's node. The reducers' launch waits for {@link #gate}, in
   * the shell that sets their environment.
   */
  private WatchedJob startSortAndAwaitMaps() throws IOException {
    WatchedJob job =
        WatchedJob.start(
            cluster,
            "jar",
            EXAMPLES,
            "terasort",
            "-Dmapreduce.job.reduces=2",
            "-Dmapreduce.reduce.memory.mb=512",
            "-Dmapreduce.map.memory.mb=3072",
            "-Dmapreduce.map.speculative=false",
            "-Dmapreduce.reduce.env=GATE=$(until [ -e " + gate + " ]; do sleep 0.05; done)",
            "/rows",
            output);
    job.await(now -> now.getMaps().getSucceeded() == MAPS);
    return job;
  }

  private static RunningCommand nodeManager(NodeId id) {
    return cluster.node(
        IntStream.range(0, NODES)
            .filter(i -> cluster.nodeId(i).equals(id))
            .findFirst()
            .orElseThrow());
  }

  /** A reducer has counters from its first report, which it sends once it has begun to fetch. */
  private static boolean isShuffling(WatchedJob job) {
    return job.remote().tasks(TaskKind.REDUCE).stream()
        .flatMap(task -> task.getAttemptsList().stream())
        .anyMatch(attempt -> attempt.getCounters().getGroupsCount() > 0);
  }

  private void assertSorted(Outcome sort) throws IOException {
    assertThat(sort.counter("Reduce output records")).isEqualTo(ROWS);
    workspace.weft("jar", EXAMPLES, "teravalidate", output, output + "-report").succeeded();
    assertThat(workspace.weft("fs", "-cat", output + "-report/part-*").succeeded().stdout())
        .isEqualTo("checksum\t" + checksum + "\n");
  }
}
