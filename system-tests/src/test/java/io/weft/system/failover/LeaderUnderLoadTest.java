package io.weft.system.failover;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RedundantCluster;
import io.weft.system.cluster.RunningCommand;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LeaderUnderLoadTest {
  private static final int NODES = 5000;
  private static final int APPLICATIONS = 2000;
  private static final int BUSY = 20;

  /** At one a second, they outlast ZooKeeper's session. */
  private static final int HEARTBEATS = 11;

  @Test
  void theLeadStaysPutOnAFixedHeapAndANodeHearsNothingOfOthersApplications() {
    try (RedundantCluster cluster = RedundantCluster.start(0, Map.of(), "-Xmx256m");
        WeftClient client = WeftClient.connect(cluster.access())) {
      Load load = new Load(client);
      load.submit(BUSY, Crowd.Role.BUSY);
      load.submit(APPLICATIONS - BUSY, Crowd.Role.IDLE);
      RunningCommand crowd = Crowd.start(cluster.workspace(), NODES);
      load.awaitNodes(NODES);
      load.awaitRunning(APPLICATIONS);
      int before = lines(crowd, "heartbeat").size();
      Patience.await().until(() -> lines(crowd, "heartbeat").size() >= before + HEARTBEATS);

      cluster
          .resourceManager(RedundantCluster.otherThan(cluster.leader()))
          .awaitOutput("Rehearsed a takeover");
      assertThat(client.cluster().getEpoch()).isEqualTo(1);
      assertThat(lines(crowd, "bystander was sent")).as("its welcome").hasSize(1);
    }
  }

  private static List<String> lines(RunningCommand crowd, String start) {
    return crowd.output().lines().filter(line -> line.startsWith(start)).toList();
  }
}
