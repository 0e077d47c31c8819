package io.weft.nm;

import static io.weft.nm.rig.Checks.refusal;
import static io.weft.nm.rig.Checks.runs;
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
import io.weft.proto.NodeRecord;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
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
            NodeManager.start(Rig.settings(Map.of()), rig.home(), other.access())) {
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
  void containersOutliveAKilledNodeAndItsSuccessorEndsThem() throws Exception {
    Process node = LoneNode.start(rig);
    TestApplication application = rig.application();
    Path signal = rig.folder().resolve("signal");
    TestContainer endless = application.start("echo $$; sleep 600");
    TestContainer ending =
        application.start("echo up; until test -e " + signal + "; do sleep 0.01; done; exit 7");
    String pid;
    try {
      pid = endless.firstLine();
      ending.firstLine();
    } finally {
      node.destroyForcibly().waitFor();
    }

    Files.createFile(signal);
    Path exit = state().resolve("containers/" + ending.id() + "/exit");
    Rig.await().untilAsserted(() -> assertThat(exit).hasContent("7"));
    assertThat(runs(pid)).isTrue();

    start();
    assertThat(runs(pid)).isFalse();
    assertThat(rig.localFiles("applications")).isEmpty();
    assertThat(state().resolve("containers")).isEmptyDirectory();
    assertThat(new TestContainer(endless.id(), rig.reconnect(application)).log("stdout"))
        .isEqualTo(pid + "\n");
  }

  @Test
  void stateFromANewerVersionIsRefusedUntouched() throws IOException {
    byte[] newer = NodeRecord.newBuilder().setFormat(2).build().toByteArray();
    Path record = Files.write(Files.createDirectories(state()).resolve("node"), newer);

    assertThat(refusal(this::start)).hasMessageContaining("format 2, from a newer weft");
    assertThat(record).hasBinaryContent(newer);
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
