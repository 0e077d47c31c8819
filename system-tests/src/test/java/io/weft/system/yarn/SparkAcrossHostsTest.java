package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("slow")
@Timeout(600)
class SparkAcrossHostsTest {
  @Test
  void aJobShipsSparkToTheNodesAndShufflesBetweenThem() throws IOException {
    try (BridgedHosts hosts = new BridgedHosts()) {
      SparkJob job = new SparkJob(hosts.shell());
      job.submitAcrossHosts(
          "client",
          Map.of("spark.executor.instances", "3", "spark.yarn.jars", "file:" + Spark.JARS));
      job.awaitExecutors(3);

      assertThat(job.finish().stderr())
          .contains("user: " + hosts.user(), "on n1 (executor", "on n2 (executor");
    }
  }
}
