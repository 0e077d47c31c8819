package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.proto.ContainerReport;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.QueueEdit;
import io.weft.proto.QueueStatus;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One node of 4 GiB, split evenly between two queues. A member takes 512 MiB, and a master 256. */
@Tag("slow")
class SharingTest {
  private static final String QUEUE_FILE = "capacity-scheduler.xml";
  private static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";

  /** Each member leaves a mark in the folder $0, and ends once there are $1 of them. */
  private static final String MEET =
      "touch \"$0/$WEFT_INDEX\"; until [ $(ls \"$0\" | wc -l) -ge $1 ]; do sleep 0.1; done";

  private static TestCluster cluster;
  private static Workspace shell;
  private static WeftClient client;

  @BeforeAll
  static void startCluster() {
    cluster =
        TestCluster.start(
            1,
            Map.of(
                "yarn.nodemanager.resource.cpu-vcores",
                "16",
                "yarn.cluster.max-application-priority",
                "5",
                "yarn.resourcemanager.scheduler.monitor.enable",
                "true",
                PREEMPTION + "monitoring_interval",
                "100",
                PREEMPTION + "max_wait_before_kill",
                "100"),
            workspace -> workspace.configure(QUEUE_FILE, queues(50, 50)));
    shell = cluster.workspace();
    client = WeftClient.connect(cluster.access());
  }

  @AfterEach
  void killWhatIsLeft() {
    client
        .applications(ListApplicationsRequest.getDefaultInstance())
        .forEach(report -> client.kill(ApplicationId.from(report.getId()), ""));
    Patience.await().until(() -> usedMb("root") == 0);
  }

  @AfterAll
  static void stopCluster() {
    client.close();
    cluster.close();
  }

  @Test
  void aQueueBorrowsWhatIsIdleAndIsPreemptedOnlyForWhatTheOtherNeeds() throws IOException {
    RunningCommand borrower = shell.start("run", "--queue", "etl", "-n", 7, "sleep", 600);
    Patience.await().until(() -> usedMb("root.etl") == 256 + 7 * 512);

    shell.weft("run", "--queue", "web", "-n", 3, "sh", "-c", MEET, newFolder(), 3).succeeded();

    Patience.await().until(() -> usedMb("root.etl") == 256 + 7 * 512);
    Patience.await()
        .untilAsserted(
            () ->
                assertThat(borrower.output().lines())
                    .filteredOn(line -> line.endsWith("was preempted; it will run again"))
                    .hasSize(3));
  }

  @Test
  void ofTwoGangsThatDoNotFitTogetherOneWaitsWithNothingAndSaysWhy() throws IOException {
    Path meeting = newFolder();
    RunningCommand first =
        shell.start("run", "--queue", "etl", "--gang", "-n", 4, "sh", "-c", MEET, meeting, 5);
    Patience.await().until(() -> usedMb("root.etl") == 256 + 4 * 512);

    RunningCommand second =
        shell.start("run", "--queue", "etl", "--gang", "-n", 4, "printenv", "WEFT_HOSTS");
    second.awaitOutput("weft: Waiting for 4 containers (512 MiB, 1 vcore) all at once");
    assertThat(client.containers(second.awaitApplication()))
        .singleElement()
        .matches(ContainerReport::getMaster);
    Files.createFile(meeting.resolve("last"));

    first.awaitExit().succeeded();
    assertThat(second.awaitExit().succeeded().stdout().lines())
        .hasSize(4)
        .containsOnly(String.join(",", Collections.nCopies(4, cluster.nodeId(0).host())));
  }

  @Test
  void anApplicationAtItsQueuesMaximumSaysSoAndGrowsOnceItIsMoved() {
    shell.weft("queue", "-update", "root.web:maximum-capacity=50").succeeded();
    ApplicationId id =
        ApplicationId.parse(
            shell.weft("run", "-d", "--queue", "web", "-n", 5, "sleep", 600).succeeded().stdout());
    Patience.await().until(() -> usedMb("root.web") == 256 + 3 * 512);

    assertThat(shell.weft("why", id).stdout()).contains("queue root.web is at its maximum");

    assertThat(shell.weft("application", "-appId", id, "-updatePriority", 9).stdout())
        .contains("to cluster max priority");
    shell.weft("application", "-appId", id, "-changeQueue", "etl").succeeded();
    Patience.await().until(() -> usedMb("root.etl") == 256 + 5 * 512);
    shell.weft("queue", "-revert", "root.web").succeeded();
    assertThat(queue("root.web").getMaximum().getMemoryMb()).isEqualTo(4096);
  }

  @Test
  void whatRanIsReplayedUnderAnotherQueueFileHereAndFromATrace() {
    shell.weft("run", "--queue", "web", "--gang", "-n", 3, "true").succeeded();
    shell.weft("queue", "-update", "root.web:maximum-capacity=90").succeeded();
    Path proposed = shell.newPath("proposed");
    Path trace = shell.newPath("trace");
    try {
      Map<String, String> narrow = new HashMap<>(queues(75, 25));
      narrow.put("yarn.scheduler.capacity.root.web.maximum-capacity", "25");
      shell.configure(proposed.resolve(QUEUE_FILE).toString(), narrow);
      String refusal = "in root.web would be refused";

      assertThat(shell.weft("simulate", proposed).succeeded().stdout())
          .containsSubsequence("MEDIAN WAIT", "root.web", "Today", "As proposed:", refusal);
      shell.weft("usage", "--trace", trace).succeeded();
      assertThat(shell.weft("simulate", proposed, "--trace", trace).succeeded().stdout())
          .contains(refusal);

      shell.configure(QUEUE_FILE, queues(60, 40));
      shell.weft("simulate", proposed).refusedWith("root.etl differs", "--baseline");
    } finally {
      shell.configure(QUEUE_FILE, queues(50, 50));
      client.changeQueues(
          List.of(
              QueueEdit.newBuilder().setKind(QueueEdit.Kind.REVERT).setPath("root.web").build()));
    }
  }

  @Test
  void aBadQueueFileChangesNothingAndAGoodOneSharesAResizedNode() {
    try {
      shell.configure(QUEUE_FILE, queues(60, 60));
      shell.weft("rmadmin", "-refreshQueues").refusedWith("root", "120");
      assertThat(queue("root.etl").getGuarantee().getMemoryMb()).isEqualTo(2048);

      shell.configure(QUEUE_FILE, queues(75, 25));
      shell.weft("rmadmin", "-refreshQueues").succeeded();
      shell.weft("rmadmin", "-updateNodeResource", cluster.nodeId(0), 2048, 8).succeeded();

      assertThat(shell.weft("queue", "-status", "etl").stdout()).contains("\tCapacity : 75.00%\n");
      assertThat(queue("root.etl").getGuarantee().getMemoryMb()).isEqualTo(1536);
    } finally {
      shell.configure(QUEUE_FILE, queues(50, 50));
      client.administration().refreshQueues();
      client.administration().resize(cluster.nodeId(0), Optional.empty());
    }
  }

  @Test
  void aLabelIsSharedAndMadeExclusiveWithYarnsWords() {
    String add = "-addToClusterNodeLabels";
    try {
      shell.weft("rmadmin", "-replaceLabelsOnNode", cluster.nodeId(0) + "=ssd").succeeded();
      shell.weft("rmadmin", add, "ssd(exclusive=maybe)").refusedWith("LABEL(exclusive=false)");

      shell.weft("rmadmin", add, "gpu, ssd(exclusive=false)").succeeded();
      assertThat(client.nodes(List.of()).get(0).getLabelShared()).isTrue();
      shell.weft("rmadmin", add, "ssd").succeeded();
      assertThat(client.nodes(List.of()).get(0).getLabelShared()).isFalse();
    } finally {
      shell.weft("rmadmin", "-removeFromClusterNodeLabels", "ssd").succeeded();
    }
  }

  private static Map<String, String> queues(int etlPercent, int webPercent) {
    String prefix = "yarn.scheduler.capacity.";
    return Map.of(
        prefix + "maximum-am-resource-percent", "0.5",
        prefix + "root.queues", "etl,web",
        prefix + "root.etl.capacity", Integer.toString(etlPercent),
        prefix + "root.etl.user-limit-factor", "2",
        prefix + "root.web.capacity", Integer.toString(webPercent));
  }

  private static QueueStatus queue(String path) {
    return client.queues().stream()
        .filter(queue -> queue.getPath().equals(path))
        .findFirst()
        .orElseThrow();
  }

  private static long usedMb(String path) {
    return queue(path).getUsed().getMemoryMb();
  }

  private static Path newFolder() throws IOException {
    return Files.createDirectory(shell.newPath("meeting"));
  }
}
