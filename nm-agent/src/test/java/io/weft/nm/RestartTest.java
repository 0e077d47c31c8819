package io.weft.nm;

import static io.weft.nm.rig.Checks.refusal;
import static io.weft.nm.rig.Checks.runs;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.nm.rig.LoneNode;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.ScriptedResourceManager;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NodeRecord;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RestartTest extends OnANode {
  @Test
  void nodesThatShareAHomeEachKeepTheirOwnId() throws IOException {
    start();
    NodeId first = rig.node().id();
    try (ScriptedResourceManager other =
            new ScriptedResourceManager(rig.folder().resolve("other"));
        NodeManager second =
            NodeManager.start(Rig.settings(Map.of()), rig.home(), other.access(), List.of())) {
      assertThat(second.id()).isNotEqualTo(first);

      rig.stopNode();
      listenOnceFree(first.port()).close();
      assertThat(start().start("echo again").output()).isEqualTo("again\n");
      assertThat(rig.node().id()).isEqualTo(first);
    }
  }

  @Test
  void aNodeWhosePortWasTakenMeanwhileUsesAnother() throws IOException {
    start();
    int port = rig.node().id().port();
    rig.stopNode();

    try (ServerSocket squatter = listenOnceFree(port)) {
      start();
      assertThat(rig.node().id().port()).isNotEqualTo(squatter.getLocalPort());
    }
  }

  @Test
  void aNodeWhosePortWasTakenLeavesItsContainersRunningUntilItIsFree() throws IOException {
    String pid = start().start("echo $$; sleep 600").firstLine();
    int port = rig.node().id().port();
    rig.node().handOver();

    try (ServerSocket squatter = listenOnceFree(port)) {
      assertThat(refusal(this::start))
          .hasMessageContaining(":" + squatter.getLocalPort())
          .hasMessageContaining("They run on");
    }
    start();

    assertThat(rig.node().id().port()).isEqualTo(port);
    assertThat(runs(pid)).isTrue();
  }

  @Test
  void aKilledNodesSuccessorAdoptsWhatRunsAndReportsWhatEndedMeanwhile() throws Exception {
    Process node = LoneNode.start(rig);
    TestApplication application = rig.application();
    TestContainer lasting =
        application.start("echo $$; " + awaiting("later") + "; echo on; exit 3");
    GrantIdentifier used = application.grant(TestApplication.USUAL).build();
    TestContainer ending =
        application.start(used, shell("echo $$; " + awaiting("now") + "; exit 7"));
    String lastingPid;
    String endingPid;
    try {
      lastingPid = lasting.firstLine();
      endingPid = ending.firstLine();
    } finally {
      node.destroyForcibly().waitFor();
    }
    Files.createFile(rig.folder().resolve("now"));
    Rig.await().until(() -> !runs(endingPid));

    start();
    TestApplication again = rig.reconnect(application);
    assertThat(ending.exit().getExitCode()).isEqualTo(7);
    assertThat(refusal(() -> again.start(used, shell("true")))).hasMessageContaining("been used");
    assertThat(runs(lastingPid)).isTrue();

    Files.createFile(rig.folder().resolve("later"));
    assertThat(lasting.exit().getExitCode()).isEqualTo(3);
    assertThat(new TestContainer(lasting.id(), again).log("stdout"))
        .isEqualTo(lastingPid + "\non\n");
    again.finish();
    Rig.await().until(() -> rig.localFiles("applications").isEmpty());
    Rig.await().untilAsserted(() -> assertThat(state().resolve("launches")).isEmptyDirectory());
  }

  private String awaiting(String signal) {
    return "until test -e " + rig.folder().resolve(signal) + "; do sleep 0.01; done";
  }

  @Test
  void stateFromANewerVersionIsRefusedUntouched() throws IOException {
    byte[] newer = NodeRecord.newBuilder().setFormat(2).build().toByteArray();
    Path record = Files.write(Files.createDirectories(state()).resolve("node"), newer);

    assertThat(refusal(this::start)).hasMessageContaining("format 2, from a newer weft");
    assertThat(record).hasBinaryContent(newer);
    assertThat(state().toFile().list()).containsExactlyInAnyOrder("node", "lock");
  }

  @Test
  void aNodeThatIsDismissedEndsItsContainersAndSaysWhy() {
    String pid = start().start("echo $$; sleep 600").firstLine();

    rig.resourceManager().breakStream(new WeftException(ErrorCode.ACCESS_DENIED, "Excluded."));

    assertThat(refusal(() -> Rig.await(rig.node().stopped()))).hasMessageContaining("Excluded.");
    assertThat(runs(pid)).isFalse();
  }

  /** A network thread releases a closed server's port a moment later. */
  private static ServerSocket listenOnceFree(int port) {
    return Rig.await()
        .ignoreException(BindException.class)
        .until(
            () -> new ServerSocket(port, 1, InetAddress.getLoopbackAddress()),
            ServerSocket::isBound);
  }

  private Path state() {
    return rig.home().state("nodemanager-1").resolve("state");
  }
}
