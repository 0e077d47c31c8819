package io.weft.nm;

import static io.weft.nm.rig.Checks.runs;
import static io.weft.nm.rig.Sources.resource;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.weft.common.resources.Resources;
import io.weft.nm.rig.LoneNode;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.Sources;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.ExitReason;
import io.weft.proto.LaunchDescription;
import io.weft.proto.LocalResource;
import io.weft.proto.NodeRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a node's successor takes over besides the containers themselves. */
class AdoptionTest extends OnANode {
  private static final Map<String, String> DEFAULTS = Map.of();

  @Test
  void anAdoptedContainerKeepsItsGpuAndIsHeldToItsLimits() throws IOException {
    Map<String, String> settings =
        Map.of(
            "yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices", "0:200,1:201",
            "weft.nodemanager.container.max-log-mb", "1");
    TestApplication application = start(settings);
    Resources oneGpu = Resources.of(32, 1).with(Resources.GPU, 1);
    TestContainer greedy =
        application.start(
            shell("echo up; " + awaiting("go") + "; yes | head -c 3M; tail /dev/zero"), oneGpu);
    greedy.firstLine();

    TestApplication again = restart(application, settings);
    assertThat(again.start(shell("true"), oneGpu.with(Resources.GPU, 2)).exit().getDiagnostics())
        .contains("1 free");
    Files.createFile(file("go"));

    assertThat(greedy.exit().getReason()).isEqualTo(ExitReason.MEMORY_LIMIT);
    assertThat(new TestContainer(greedy.id(), again).log("stdout")).hasSizeLessThan(1_100_000);
  }

  @Test
  void anAdoptedContainerKeepsItsTmpdirUntilItEnds() throws IOException {
    TestApplication application = start();
    TestContainer container =
        application.start(
            "echo kept >$TMPDIR/file; echo $TMPDIR; " + awaiting("go") + "; cat $TMPDIR/file");
    Path tmpdir = Path.of(container.firstLine());

    TestApplication again = restart(application, DEFAULTS);
    Files.createFile(file("go"));

    assertThat(new TestContainer(container.id(), again).output()).endsWith("kept\n");
    assertThat(Files.isSymbolicLink(tmpdir)).isFalse();
  }

  @Test
  void theCacheIsKeptAndWhatAnAdoptedContainerHoldsIsNotEvicted() throws IOException {
    LocalResource.Builder held = cached("held");
    LocalResource.Builder idle = cached("idle");
    TestApplication application = start();
    TestContainer holder =
        application.start(shell("echo up; " + awaiting("go") + "; cat held").addResources(held));
    holder.firstLine();
    String copy = application.start(shell("readlink idle").addResources(idle)).output();

    TestApplication again = restart(application, DEFAULTS);
    assertThat(again.start(shell("readlink idle").addResources(idle)).output()).isEqualTo(copy);

    again = restart(application, Map.of("yarn.nodemanager.localizer.cache.target-size-mb", "0"));
    Rig.await().until(() -> !Files.exists(Path.of(copy.strip())));
    Files.createFile(file("go"));
    assertThat(new TestContainer(holder.id(), again).output()).isEqualTo("up\nheld");
  }

  @Test
  void aNodeThatRestartsWhileNoResourceManagerAnswersServesItsCallers() {
    TestApplication application = start();
    TestContainer container = application.start("echo $$; sleep 600");
    String pid = container.firstLine();
    rig.resourceManager().close();

    rig.restartNode(DEFAULTS);

    TestContainer again = new TestContainer(container.id(), rig.reconnect(application));
    Rig.await().ignoreExceptions().until(() -> again.log("stdout").equals(pid + "\n"));
    assertThat(runs(pid)).isTrue();
    rig.stopNode();
    assertThat(runs(pid)).isFalse();
  }

  @Test
  void aLaunchThatACrashCutShortRunsOnce() throws Exception {
    Sources.run(
        rig.folder(),
        "mkdir bin; printf '#!/bin/sh\\necho $$ >%s; exec sleep 600' >bin/setpriv; chmod +x bin/*"
            .formatted(file("stuck")));
    Process node = LoneNode.start(rig, "env", "PATH=" + file("bin") + ":" + System.getenv("PATH"));
    TestApplication application = rig.application();
    // The stuck shell reads nothing, so the node can never finish sending it the script.
    String moreThanAPipeHolds = "x".repeat(100_000);
    TestContainer container;
    try {
      container =
          application.start(
              shell("cat data $WEFT_SECRETS_DIR/key")
                  .putEnvironment("PADDING", moreThanAPipeHolds)
                  .addResources(cached("data"))
                  .putSecrets("key", ByteString.copyFromUtf8("!")));
      Rig.await().ignoreExceptions().until(() -> Files.readString(file("stuck")).endsWith("\n"));
    } finally {
      node.destroyForcibly().waitFor();
    }

    start();

    assertThat(new TestContainer(container.id(), rig.reconnect(application)).output())
        .isEqualTo("data!");
    assertThat(runs(Files.readString(file("stuck")).strip())).isFalse();
  }

  @Test
  void afterARebootRecordedProcessIdsAreLeftAlone() throws IOException {
    Map<String, String> noCgroups = Map.of("weft.nodemanager.cgroups.enabled", "false");
    TestContainer container = start(noCgroups).start("echo $$; exec sleep 600");
    String stranger = container.firstLine();
    rig.node().handOver();
    try {
      Path launch = rig.home().state("nodemanager-1").resolve("state/launches/" + container.id());
      Path description = launch.resolve("description");
      LaunchDescription written = LaunchDescription.parseFrom(Files.readAllBytes(description));
      Files.write(description, written.toBuilder().setBoot("earlier").build().toByteArray());

      start(noCgroups);

      assertThat(container.exit().getReason()).isEqualTo(ExitReason.NODE_LOST);
      assertThat(container.exit().getDiagnostics()).contains("machine restarted");
      assertThat(runs(stranger)).isTrue();
    } finally {
      // The parent first, or it would write into the folder that the rig removes.
      ProcessHandle process = ProcessHandle.of(Long.parseLong(stranger)).orElseThrow();
      process.parent().ifPresent(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  @Test
  void aNodeThatDoesNotRecoverEndsWhatItInherits() {
    TestContainer container = start().start("echo $$; sleep 600");
    String pid = container.firstLine();

    rig.restartNode(Map.of(NodeKeys.RECOVERY.name(), "false"));

    assertThat(container.exit().getReason()).isEqualTo(ExitReason.NODE_LOST);
    assertThat(runs(pid)).isFalse();
  }

  @Test
  void retiringARunningNodeLeavesNoProcessCgroupOrFile() throws Exception {
    Process node = LoneNode.start(rig);
    String pid = rig.application().start("echo $$; sleep 600").firstLine();
    Path record = rig.home().state("nodemanager-1").resolve("state/node");
    List<String> cgroups = NodeRecord.parseFrom(Files.readAllBytes(record)).getCgroupsList();

    NodeShutdown.stopAll(
        rig.home(),
        () ->
            NodeManager.startToRetire(
                Rig.settings(DEFAULTS), rig.home(), rig.resourceManager().access(), List.of()));

    node.waitFor();
    assertThat(runs(pid)).isFalse();
    assertThat(cgroups).noneMatch(folder -> Files.exists(Path.of(folder)));
    assertThat(rig.localFiles("applications")).isEmpty();
    assertThat(NodeShutdown.isNeeded(rig.home())).isFalse();
  }

  private TestApplication restart(TestApplication application, Map<String, String> settings) {
    rig.restartNode(settings);
    Rig.await(rig.node().ready());
    return rig.reconnect(application);
  }

  private LocalResource.Builder cached(String name) throws IOException {
    return resource(Files.writeString(file(name), name))
        .setVisibility(LocalResource.Visibility.PRIVATE);
  }

  private String awaiting(String signal) {
    return "until test -e " + file(signal) + "; do sleep 0.01; done";
  }
}
