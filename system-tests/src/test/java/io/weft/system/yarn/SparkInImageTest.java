package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.nm.images.ImageKeys;
import io.weft.nm.rig.TestImages;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Unmodified Spark, given YARN's variables for Docker. */
@Tag("images")
@Timeout(600)
class SparkInImageTest {
  @Test
  void itsDriverAndExecutorsPassOverTheNodeThatCannotRunImages() throws IOException {
    Map<String, String> site =
        Map.of(
            "weft.bridge.enabled",
            "true",
            ImageKeys.MOUNTS.name(),
            Spark.home() + "," + System.getProperty("java.io.tmpdir") + ":rw");
    try (TestCluster cluster = TestCluster.start(0, site)) {
      Workspace workspace = cluster.workspace();
      int unable =
          cluster.addNode(
              Map.of(
                  ImageKeys.RUNTIMES.name(),
                  "absent",
                  "yarn.nodemanager.resource.memory-mb",
                  "16384"));
      Map<String, String> settings = new HashMap<>(Map.of("spark.executor.instances", "1"));
      String image = TestImages.createIn(workspace.newPath("images")).reference("base");
      String mounts = "%s:%1$s:ro,%s:%2$s:rw".formatted(Spark.home(), workspace.root());
      for (String side : List.of("spark.yarn.appMasterEnv.", "spark.executorEnv.")) {
        settings.put(side + "YARN_CONTAINER_RUNTIME_TYPE", "docker");
        settings.put(side + "YARN_CONTAINER_RUNTIME_DOCKER_IMAGE", image);
        settings.put(side + "YARN_CONTAINER_RUNTIME_DOCKER_MOUNTS", mounts);
      }
      SparkJob job = new SparkJob(new YarnShell(workspace));

      job.submit("cluster", settings);

      ApplicationId id = job.id();
      Patience.await()
          .untilAsserted(
              () ->
                  assertThat(workspace.weft("why", id).stdout())
                      .contains("1 of 1 node cannot run images"));
      assertThat(workspace.weft("node", "-status", cluster.nodeId(unable)).stdout())
          .contains("not available (install absent");
      cluster.addNode(Map.of());
      ProcessHandle executor = job.awaitExecutors(1).get(0);
      assertThat(workspace.processesWith("GREETING", "hello").filter(SparkInImageTest::isJava))
          .hasSize(2)
          .contains(executor)
          .allMatch(jvm -> Files.exists(Path.of("/proc/" + jvm.pid() + "/root/etc/image")));
      job.finish();
    }
  }

  private static boolean isJava(ProcessHandle process) {
    return process.info().command().orElse("").endsWith("/java");
  }
}
