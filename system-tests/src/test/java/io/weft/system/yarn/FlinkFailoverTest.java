package io.weft.system.yarn;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ContainerId;
import io.weft.common.testing.FreePorts;
import io.weft.proto.ContainerReport;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RedundantCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("frameworks")
@Timeout(1200)
class FlinkFailoverTest {
  @AutoClose
  private final RedundantCluster cluster =
      RedundantCluster.start(
          2,
          Map.of(
              "weft.bridge.enabled",
              "true",
              "weft.bridge.address.rm1",
              FreePorts.onLoopback().toString(),
              "weft.bridge.address.rm2",
              FreePorts.onLoopback().toString(),
              "yarn.resourcemanager.zk-timeout-ms",
              "10000"));

  @AutoClose private final WeftClient client = WeftClient.connect(cluster.access());

  private final YarnShell shell = new YarnShell(cluster.workspace());

  @AfterEach
  void keepLogs() {
    shell.endApplication();
  }

  @Test
  void aStreamOutlivesATaskManagerItsJobManagerAndTheActiveResourceManager() throws IOException {
    FlinkJob job = new FlinkJob(shell, settings());
    job.awaitProgress();

    replaceATaskManager(job);

    List<ContainerId> taskManagers = taskManagers(job);
    kill(ContainerId.from(client.report(job.id()).getMasterContainer()));
    job.awaitProgress();
    assertThat(taskManagers(job)).as("kept for the next JobManager").isEqualTo(taskManagers);

    cluster.resourceManager(cluster.leader()).kill();
    job.awaitProgress();
    Patience.await().until(() -> taskManagers(job).equals(taskManagers));
    // Only the new leader can tell Flink of this, and grant it another.
    replaceATaskManager(job);

    job.finish();
    assertThat(client.report(job.id()).getAttempt().getNumber()).isEqualTo(2);
  }

  private void replaceATaskManager(FlinkJob job) throws IOException {
    List<ContainerId> before = taskManagers(job);
    assertThat(before).hasSize(2);
    kill(before.get(0));
    job.awaitProgress();
    // Flink may ask twice for the replacement of one that an earlier JobManager started.
    assertThat(taskManagers(job)).contains(before.get(1)).doesNotContain(before.get(0));
  }

  private List<ContainerId> taskManagers(FlinkJob job) {
    return client.containers(job.id()).stream()
        .filter(container -> !container.getMaster())
        .map(ContainerReport::getId)
        .map(ContainerId::from)
        .sorted()
        .toList();
  }

  /** Its JVM dies with no warning, as in a crash. */
  private void kill(ContainerId container) {
    List<ProcessHandle> jvms =
        cluster
            .workspace()
            .processesWith("CONTAINER_ID", container)
            .filter(process -> process.info().command().orElse("").endsWith("/java"))
            .toList();
    assertThat(jvms).hasSize(1);
    jvms.get(0).destroyForcibly();
    jvms.get(0).onExit().join();
  }

  private Map<String, String> settings() {
    return Map.ofEntries(
        entry("high-availability.type", "zookeeper"),
        entry("high-availability.zookeeper.quorum", cluster.zooKeeper().endpoint().toString()),
        entry("high-availability.zookeeper.client.session-timeout", "20 s"),
        entry("heartbeat.interval", "2 s"),
        // Or Flink may give up the very one that is expected to survive.
        entry("resourcemanager.taskmanager-timeout", "1 h"),
        // Or the next JobManager asks for new TaskManagers before the old ones have found it.
        entry("resourcemanager.previous-worker.recovery.timeout", "2 min"),
        entry("jobmanager.bind-host", "127.0.0.1"),
        entry("taskmanager.bind-host", "127.0.0.1"),
        entry("taskmanager.host", "127.0.0.1"),
        entry("rest.bind-address", "127.0.0.1"));
  }
}
