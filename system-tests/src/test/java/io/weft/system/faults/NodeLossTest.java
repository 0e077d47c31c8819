package io.weft.system.faults;

import static io.weft.system.faults.PuppetShow.holdAt;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeLossTest {
  @Test
  void mapsRunAgainWhenTheirNodeManagerIsKilledDuringTheShuffle() throws IOException {
    Map<String, String> roomForTwo = Map.of("yarn.nodemanager.resource.memory-mb", "2048");
    try (TestCluster cluster = TestCluster.start(2, roomForTwo)) {
      // A map needs a whole node, so the maps run on the one that the master is not on. Once that
      // node is gone they can run again only on a third.
      PuppetShow job =
          new PuppetShow(
              cluster.workspace(),
              2,
              "yarn.app.mapreduce.am.resource.mb=1024",
              "mapreduce.map.memory.mb=2048",
              "mapreduce.job.reduce.slowstart.completedmaps=0",
              "mapreduce.reduce.shuffle.fetch.retry.timeout-ms=1000",
              PuppetShow.ONE_MAP_AT_A_TIME,
              holdAt("m_000001_0|r_000000_0"));
      job.await("r_000000_0");
      job.release("m_000001_0");
      job.client.awaitOutput("map 100%");
      int doomed = cluster.nodeId(0).port() == job.await("m_000000_0").nodePort() ? 0 : 1;
      cluster.addNode(Map.of());

      cluster.node(doomed).kill();
      job.release("r_000000_0");

      Outcome outcome = job.awaitRightCounts();
      assertThat(job.reached("m_.*_1")).containsExactlyInAnyOrder("m_000000_1", "m_000001_1");
      assertThat(job.reached("r_.*_1")).isEmpty();
      assertThat(outcome.stderr()).containsPattern("could not be fetched.*127.0.0.1:\\d+");
    }
  }
}
