package io.weft.nm;

import static io.weft.nm.rig.TestCommand.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.weft.nm.rig.LoneNode;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestCommand;
import io.weft.nm.rig.TestContainer;
import io.weft.nm.system.ProcessStatus;
import io.weft.proto.CommandOutput;
import io.weft.proto.ContainerExit;
import io.weft.proto.ControlCommandRequest;
import io.weft.proto.InputPosition;
import io.weft.proto.TerminalSize;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A container's stdin, and further commands in it. */
class ExecTest extends OnANode {
  private static final String IDLE = "echo up; exec sleep 600";

  @Test
  void inputArrivesOnceAndEndsOnlyWhenItsSenderSaysSo() {
    TestApplication application = start();
    TestContainer container =
        application.start(TestApplication.shell("cat; cat /dev/stdin; echo end").setStdin(true));
    TestCommand stdin = TestCommand.ownOf(container);
    stdin.type("a\n", false);
    assertThat(container.firstLine()).isEqualTo("a");
    assertThat(stdin.write(0, ByteString.copyFromUtf8("a\n"), true).getOffset()).isEqualTo(2);

    rig.restartNode(Map.of());
    Rig.await(rig.node().ready());
    TestContainer adopted = new TestContainer(container.id(), rig.reconnect(application));
    assertThat(
            TestCommand.ownOf(adopted).write(2, ByteString.copyFromUtf8("b\n"), true).getClosed())
        .isTrue();

    assertThat(adopted.output()).isEqualTo("a\nb\nend\n");
    assertThat(TestCommand.ownOf(adopted).write(4, ByteString.EMPTY, true).getClosed()).isTrue();
  }

  @Test
  @Tag("slow")
  void aNodeThatIsKilledInMidWriteLosesNoInputAndLeavesNoCommand() throws IOException {
    byte[] bytes = new byte[1 << 20];
    new Random(1).nextBytes(bytes);
    ByteString input = ByteString.copyFrom(bytes);
    Process node = LoneNode.start(rig);
    TestApplication application = rig.application();
    String slowReader =
        "{ head -c 1; echo up >&3; until [ -e %s ]; do sleep 0.05; done; cat; } 3>&1 >%s"
            .formatted(file("gate"), file("copy"));
    TestContainer container = application.start(TestApplication.shell(slowReader).setStdin(true));
    ProcessStatus command =
        processOf(TestCommand.start(container, shell("echo $$; exec sleep 600")));
    var unused =
        CompletableFuture.runAsync(() -> TestCommand.ownOf(container).write(0, input, true));
    container.firstLine();

    node.destroyForcibly().onExit().join();
    rig.startNode(Map.of());
    Files.createFile(file("gate"));
    TestContainer adopted = new TestContainer(container.id(), rig.reconnect(application));
    assertThat(command.isAlive()).isFalse();
    InputPosition at = TestCommand.ownOf(adopted).write(0, input, true);
    assertThat(at.getOffset()).isStrictlyBetween(0L, (long) bytes.length);
    TestCommand.ownOf(adopted).write(at.getOffset(), input.substring((int) at.getOffset()), true);

    adopted.output();
    assertThat(file("copy")).hasBinaryContent(bytes);
  }

  @Test
  void aContainerWhoseSenderIsGoneIsKilledAndSeesNoEndOfInput() {
    TestContainer container =
        start(Map.of("weft.nodemanager.stdin-timeout-ms", "200"))
            .start(TestApplication.shell("cat; echo end").setStdin(true));

    ContainerExit exit = container.exit();

    assertThat(exit.getDiagnostics()).contains("the client that sends its input");
    assertThat(exit.getExitCode()).isEqualTo(137);
    assertThat(container.log("stdout")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void aCommandSharesItsContainersWorldAndEndsWithIt(String cgroups) {
    String world = "echo $(id) $PWD $CONTAINER_ID $GREETING $(cat /proc/self/cgroup)";
    TestContainer container =
        start(Map.of("weft.nodemanager.cgroups.enabled", cgroups))
            .start(
                TestApplication.shell(world + "; " + IDLE)
                    .putEnvironment("GREETING", "two\nlines")
                    .putEnvironment("not.a.name", "x"));

    TestCommand command = TestCommand.start(container, shell(world + "; cat >&2; exit 7"));
    command.type("piped", true);
    assertThat(command.awaitEnd().getExitCode()).isEqualTo(7);
    assertThat(command.awaitText("piped")).isEqualTo(container.firstLine() + "\npiped");
    assertThat(command.outputAfter(command.awaitEnd().getSequence() - 1))
        .isEqualTo(command.awaitEnd());

    TestCommand lasting = TestCommand.start(container, shell("trap '' TERM; " + IDLE));
    lasting.awaitText("up");
    container.stop();
    CommandOutput last = lasting.awaitEnd();
    assertThat(last.getExitCode()).isEqualTo(137);
    assertThat(last.getContainerEnded()).isTrue();
    assertThatThrownBy(() -> TestCommand.start(container, shell("true")))
        .hasMessageContaining("is not running");
  }

  @Test
  void aTerminalHasItsClientsSizeAndKeysAndAHangUpEndsAllThatWasStarted() {
    TestContainer container = start().start(IDLE);
    String script =
        """
        setsid sleep 600 & echo $!
        trap 'stty size' WINCH; trap 'echo interrupted' INT
        echo $TERM $(stty size)
        while :; do sleep 0.05; done
        """;
    TestCommand command =
        TestCommand.start(
            container, shell(script).setTerminal(size(20, 100)).setTerminalType("vt220"));
    ProcessStatus daemon = processOf(command);

    command.awaitText("vt220 20 100\r\n");
    command.control(ControlCommandRequest.newBuilder().setTerminal(size(30, 90)));
    command.awaitText("30 90");
    command.type("\u0003", false);
    command.awaitText("interrupted");
    command.control(ControlCommandRequest.newBuilder().setHangUp(true));

    Rig.await().until(() -> !daemon.isAlive());
    assertThat(TestCommand.start(container, shell("true")).awaitEnd().getExitCode()).isZero();
  }

  @Test
  void aViewersTokenAndWhatPassesALimitAreRefused() {
    TestContainer container = start().start(IDLE);

    assertThatThrownBy(
            () ->
                container.application().exec(Optional.empty()).startCommand(shell("true").build()))
        .hasMessageStartingWith("PERMISSION_DENIED");
    assertThatThrownBy(() -> TestCommand.start(container, shell("#".repeat(30_000))))
        .hasMessageContaining("24 KiB");
    for (int i = 0; i < 16; i++) {
      TestCommand.start(container, shell(IDLE));
    }
    assertThatThrownBy(() -> TestCommand.start(container, shell("true")))
        .hasMessageContaining("16 further commands");
  }

  /** The one whose id is the first line of its output. */
  private static ProcessStatus processOf(TestCommand command) {
    String line = command.awaitText("\n").lines().findFirst().orElseThrow();
    return ProcessStatus.of(Long.parseLong(line)).orElseThrow();
  }

  private static TerminalSize size(int rows, int columns) {
    return TerminalSize.newBuilder().setRows(rows).setColumns(columns).build();
  }
}
