package io.weft.system.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.NodeRecord;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RedundantCluster;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.examples.ExampleDriver;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code weft usage} says of a mixed run, against what the kernel has counted. */
@Tag("sizing")
class UsageAgreementTest {
  private static final double TOLERANCE_PERCENT = 2;

  /** Holds so many MiB, says so, and works a tenth of the time until a file appears. */
  private static final String STEADY =
      "$held = 'x'; $held x= $ARGV[0] << 20; syswrite STDOUT, qq(holding\\n);"
          + " until (-e $ARGV[1]) { $n++ for 1..200000; select undef, undef, undef, 0.05 }";

  private static final String SHORT =
      "$held = 'x'; $held x= 60 << 20; $n++ for 1..500000; select undef, undef, undef, 0.3";

  private RedundantCluster cluster;
  private Workspace shell;

  @Test
  void usageAgreesWithTheCgroupsThroughAFailoverAndANodesCrash() throws IOException {
    cluster =
        RedundantCluster.start(
            1,
            Map.of(
                "yarn.resourcemanager.zk-timeout-ms", "6000",
                "yarn.nodemanager.resource.memory-mb", "16384",
                "yarn.nodemanager.resource.cpu-vcores", "16",
                "yarn.scheduler.capacity.maximum-am-resource-percent", "0.8"));
    shell = cluster.workspace();
    try (RedundantCluster running = cluster;
        CgroupObserver kernel = new CgroupObserver(cgroupsOfTheNode())) {
      runMixedWork();

      Patience.await().until(this::allSummariesAreStored);
      JsonNode total = usage().get("total");
      System.out.printf(
          "weft: %s%nkernel: %f vcore-hours, %f GiB-hours%n",
          total, kernel.cpuHours(), kernel.gibHours());
      assertThat(total.get("applications").asInt()).isEqualTo(4);
      assertThat(total.get("usedVcoreHours").asDouble())
          .isCloseTo(kernel.cpuHours(), withinPercentage(TOLERANCE_PERCENT));
      assertThat(total.get("usedGibHours").asDouble())
          .isCloseTo(kernel.gibHours(), withinPercentage(TOLERANCE_PERCENT));
    }
  }

  private void runMixedWork() throws IOException {
    Path failover = shell.newPath("failover");
    Path end = shell.newPath("end");
    RunningCommand lasting = runSteadily("lasting", 2, 150, end).awaitOutput("holding");
    RunningCommand interrupted =
        runSteadily("ends while nobody leads", 1, 300, failover).awaitOutput("holding");
    RunningCommand job =
        shell.start(
            "jar",
            JobJar.sourceOf(ExampleDriver.class),
            "pi",
            "-Dmapreduce.job.ubertask.enable=false",
            4,
            20_000_000);
    job.awaitApplication();
    RunningCommand brief =
        shell.start(
            "run",
            "--name",
            "brief",
            "-n",
            30,
            "--max-parallel",
            2,
            "--memory",
            "128m",
            "--",
            "perl",
            "-e",
            SHORT);
    Patience.await().until(() -> usage().get("total").get("containers").asInt() > 15);

    double before = usage().get("total").get("usedGibHours").asDouble();
    cluster.resourceManager(cluster.leader()).kill();
    shell.write(failover, "");
    assertThat(usage().get("total").get("usedGibHours").asDouble()).isGreaterThanOrEqualTo(before);
    List.of(interrupted, job, brief).forEach(each -> each.awaitExit().succeeded());

    cluster.node(0).kill();
    cluster.addNode();
    shell.write(end, "");
    lasting.awaitExit().succeeded();
  }

  private RunningCommand runSteadily(String name, int members, int heldMb, Path gate) {
    return shell.start(
        "run",
        "--name",
        name,
        "-n",
        members,
        "--memory",
        "512m",
        "--",
        "perl",
        "-e",
        STEADY,
        heldMb,
        gate);
  }

  private boolean allSummariesAreStored() {
    try (WeftClient client = WeftClient.connect(cluster.access())) {
      return client.summaries(ListSummariesRequest.getDefaultInstance()).getSummariesList().stream()
          .allMatch(summary -> summary.getKinds(0).getEnded() > 0 && isSettled(summary));
    }
  }

  /** Whether its totals have caught up with its containers' exits. */
  private static boolean isSettled(ApplicationSummary summary) {
    return summary.getTotals().getUsedCpuMs()
        == summary.getKindsList().stream()
            .mapToLong(kind -> kind.getAmounts().getUsedCpuMs())
            .sum();
  }

  private JsonNode usage() throws IOException {
    return new ObjectMapper().readTree(shell.weft("usage", "--json").succeeded().stdout());
  }

  private List<Path> cgroupsOfTheNode() throws IOException {
    Path record = shell.home().state("nodemanager-1").resolve("state/node");
    return NodeRecord.parseFrom(Files.readAllBytes(record)).getCgroupsList().stream()
        .map(Path::of)
        .toList();
  }
}
