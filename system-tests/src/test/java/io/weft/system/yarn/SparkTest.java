package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.weft.proto.ContainerReport;
import io.weft.proto.FinalStatus;
import io.weft.proto.QueueStatus;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Unmodified Spark, on a node with room for five containers: three of one queue, two of another.
 */
@Tag("slow")
@Timeout(600)
class SparkTest {
  private static final String QUEUES = "yarn.scheduler.capacity.";
  private static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";

  private static TestCluster cluster;
  private static YarnShell shell;
  private static WeftClient client;

  @BeforeAll
  static void startCluster() {
    cluster =
        TestCluster.start(
            1,
            Map.of(
                "weft.bridge.enabled",
                "true",
                "yarn.nodemanager.resource.memory-mb",
                Integer.toString(5 * SparkJob.CONTAINER_MB),
                "yarn.nodemanager.resource.cpu-vcores",
                "20",
                "yarn.resourcemanager.scheduler.monitor.enable",
                "true",
                PREEMPTION + "monitoring_interval",
                "100",
                PREEMPTION + "max_wait_before_kill",
                "100"),
            workspace ->
                workspace.configure(
                    "capacity-scheduler.xml",
                    Map.of(
                        QUEUES + "maximum-am-resource-percent", "1",
                        QUEUES + "root.queues", "spark,batch",
                        QUEUES + "root.spark.capacity", "60",
                        QUEUES + "root.spark.user-limit-factor", "2",
                        QUEUES + "root.batch.capacity", "40",
                        QUEUES + "root.batch.user-limit-factor", "3")));
    shell = new YarnShell(cluster.workspace());
    client = WeftClient.connect(cluster.access());
  }

  @AfterAll
  static void stopCluster() {
    client.close();
    cluster.close();
  }

  @Test
  void executorsComeAndGoWithTheWorkAndOneOverItsLimitIsReportedAsSuch() throws IOException {
    SparkJob job = new SparkJob(shell);
    job.cue("hoard-memory");
    job.submit(
        "client",
        Map.of(
            "spark.yarn.queue", "spark",
            "spark.dynamicAllocation.enabled", "true",
            "spark.dynamicAllocation.maxExecutors", "2",
            "spark.dynamicAllocation.executorIdleTimeout", "2s",
            "spark.dynamicAllocation.shuffleTracking.enabled", "true",
            "spark.dynamicAllocation.shuffleTracking.timeout", "2s"));

    job.awaitExecutors(2);
    job.cue("may-compute");
    job.awaitSums();
    Patience.await()
        .until(() -> client.containers(job.id()).stream().allMatch(ContainerReport::getMaster));

    assertThat(job.finish().stderr())
        .containsPattern(
            "exceeding physical memory limits. 10\\d\\d MB of 1024 MB physical memory");
    assertThat(client.awaitEnd(job.id()).getFinalStatus()).isEqualTo(FinalStatus.FINAL_SUCCEEDED);
  }

  @Test
  void sparkAndMapReduceRunSideBySideAtTheirQueuesShares() throws IOException {
    Workspace workspace = cluster.workspace();
    SparkJob spark = new SparkJob(shell);
    spark.submit("client", Map.of("spark.yarn.queue", "spark", "spark.executor.instances", "4"));
    spark.awaitExecutors(4);

    Path input = workspace.newPath("input");
    IntStream.range(0, 4).forEach(i -> workspace.write(input.resolve("part" + i), i + "\n"));
    Path output = workspace.newPath("output");
    Path mapping = workspace.newPath("mapping");
    Path mayMap = workspace.newPath("may-map");
    Path mapper =
        workspace.write(
            Path.of("mapper.sh"),
            "touch %s; until [ -e %s ]; do sleep 0.1; done; cat".formatted(mapping, mayMap));
    RunningCommand mapReduce =
        shell.weft(
            "streaming",
            "-Dmapreduce.job.queuename=batch",
            "-Dyarn.app.mapreduce.am.resource.mb=" + SparkJob.CONTAINER_MB,
            "-Dmapreduce.map.memory.mb=" + SparkJob.CONTAINER_MB,
            "-Dmapreduce.job.ubertask.enable=false",
            "-Dmapreduce.job.reduces=0",
            "-input",
            input,
            "-output",
            output,
            "-mapper",
            "sh " + mapper);

    Patience.await().until(() -> Files.exists(mapping));
    spark.awaitExecutors(2);
    Patience.await()
        .untilAsserted(
            () ->
                assertThat(client.queues())
                    .filteredOn(QueueStatus::getLeaf)
                    .extracting(
                        QueueStatus::getPath,
                        queue -> queue.getUsed().getMemoryMb() / SparkJob.CONTAINER_MB)
                    .containsExactlyInAnyOrder(tuple("root.spark", 3L), tuple("root.batch", 2L)));

    assertThat(spark.finish().stderr()).contains("was preempted");
    Files.createFile(mayMap);
    mapReduce.awaitExit().succeeded();
    // weft's own shuffle has the same name as Hadoop's, which nothing here needs.
    assertThat(cluster.node(0).output()).doesNotContain("auxiliary service");
    assertThat(JobOutput.lines(output))
        .map(String::strip)
        .containsExactlyInAnyOrder("0", "1", "2", "3");
  }
}
