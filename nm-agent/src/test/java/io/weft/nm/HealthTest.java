package io.weft.nm;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.Prerequisites;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.Sources;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HealthTest extends OnANode {
  @Test
  void aNodeThatCannotSeeTheClustersMarkerIsNotReadyUntilItCan() throws IOException {
    Files.delete(rig.resourceManager().marker());

    rig.launchNode(Map.of());
    rig.awaitHealthProblem("cannot see", "cluster-test", "weft.cluster.dir");
    assertThat(rig.node().ready()).isNotDone();

    Files.createFile(rig.resourceManager().marker());
    Rig.await(rig.node().ready());
  }

  @Test
  void aFailedDiskIsLeftOutAndTakenBackByItself() throws IOException {
    Files.createFile(file("second"));
    TestApplication application =
        start(Map.of("yarn.nodemanager.local-dirs", file("first") + ", file://" + file("second")));
    assertThat(application.start("echo $LOCAL_DIRS").output())
        .contains("first")
        .doesNotContain("second");

    Files.delete(file("second"));

    Rig.await()
        .untilAsserted(
            () ->
                assertThat(application.start("echo $LOCAL_DIRS").output())
                    .contains("first", "second"));
  }

  @Test
  void whatElseIsInAConfiguredFolderIsLeftAlone() throws IOException {
    Sources.run(rig.folder(), "mkdir -p disk/usercache disk/cache disk/applications/theirs");
    String disk = file("disk").toString();

    start(Map.of("yarn.nodemanager.local-dirs", disk, "yarn.nodemanager.log-dirs", disk))
        .start("true")
        .output();
    rig.stopNode();

    assertThat(file("disk/applications/theirs")).exists();
    assertThat(Folders.children(file("disk"))).hasSize(5);
  }

  @Test
  void aFolderThatAnotherAccountMadeFirstIsNeitherUsedNorCleared() throws IOException {
    Prerequisites.requireRoot();
    Map<String, String> settings = Map.of("yarn.nodemanager.local-dirs", file("disk").toString());
    start(settings);
    rig.stopNode();
    Path taken = Folders.children(file("disk")).get(0);
    Sources.run(taken, "mkdir -p cache/theirs; chown daemon .");

    rig.launchNode(settings);

    rig.awaitHealthProblem("belongs to another account");
    assertThat(taken.resolve("cache/theirs")).exists();
  }

  @Test
  void aHealthScriptDecidesByWhatItPrints() throws IOException {
    Files.writeString(file("report"), "all is well\n");
    start(
        Map.of(
            "yarn.nodemanager.health-checker.script.path", "cat",
            "yarn.nodemanager.health-checker.script.opts", file("report") + " no-such-file",
            "yarn.nodemanager.health-checker.interval-ms", "1"));

    Files.writeString(file("report"), "checking\nERROR the fan has stopped\n");

    rig.awaitHealthProblem("the fan has stopped");
  }

  @Test
  void aHealthScriptThatHangsMakesTheNodeUnhealthy() {
    rig.launchNode(
        Map.of(
            "yarn.nodemanager.health-checker.scripts", "slow",
            "yarn.nodemanager.health-checker.slow.path", "sleep",
            "yarn.nodemanager.health-checker.slow.opts", "600",
            "yarn.nodemanager.health-checker.timeout-ms", "50"));

    rig.awaitHealthProblem("did not end within 50 ms");
  }
}
