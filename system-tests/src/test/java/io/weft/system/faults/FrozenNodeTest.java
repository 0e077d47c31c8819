package io.weft.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class FrozenNodeTest {
  /** The first run holds a lock for good, and the second fails if it is still held. */
  private static final String SCRIPT =
      """
      exec 9>>"$0"
      flock -n 9 || exit 9
      [ -s "$0" ] && exit 0
      echo first >&9
      echo "runs on $NM_PORT."
      timeout 900 sleep 900
      """;

  @Test
  void aRetryDoesNotOverlapTheRunOnANodeThatWasGivenUp() {
    Map<String, String> settings =
        Map.of(
            "yarn.nm.liveness-monitor.expiry-interval-ms",
            "10000",
            "yarn.nodemanager.resource.memory-mb",
            "1024");
    try (TestCluster cluster = TestCluster.start(2, settings)) {
      // The command needs a whole node, so it runs on the one that its master is not on.
      RunningCommand run =
          cluster
              .workspace()
              .start(
                  "run",
                  "--retries",
                  1,
                  "--memory",
                  "1g",
                  "sh",
                  "-c",
                  SCRIPT,
                  cluster.workspace().newPath("lock"));
      String output = run.awaitOutput("runs on").output();
      RunningCommand node =
          cluster.node(output.contains(" " + cluster.nodeId(0).port() + ".") ? 0 : 1);
      int spare = cluster.addNode(Map.of());

      node.signal("STOP");
      try {
        Patience.await().until(() -> cluster.node(spare).output().contains(" ended: "));
      } finally {
        node.signal("CONT");
      }

      Outcome outcome = run.awaitExit();
      assertThat(outcome.stderr()).contains("retry 1 of 1").doesNotContain("exited with 9");
      assertThat(cluster.node(spare).output()).contains("EXITED, exit code 0");
    }
  }
}
