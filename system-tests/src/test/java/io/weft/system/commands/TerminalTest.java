package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands as a person sees them, on a real pseudo-terminal. */
class TerminalTest {
  private static final String TITLE_CHANGE = "\u001b]0;owned\u0007";
  private static final String TITLE_CHANGE_AS_TEXT = "\\x1b]0;owned\\x07";
  private static final String RED = "\u001b[31m";

  private final Workspace shell = TestCluster.shared().workspace();

  @Test
  void aFailedRunIsFoundByItsShortIdAndExplainedWithItsEscapesAsText() {
    String script = "echo \"$0\" >&2; no-such-tool";
    Outcome run =
        shell.weft("run", "--name", "x" + TITLE_CHANGE, "sh", "-c", script, TITLE_CHANGE).failed();
    assertThat(run.stderr()).as("a pipe gets the bytes").contains(TITLE_CHANGE);

    String row =
        onTerminal("weft application -list -appStates ALL")
            .lines()
            .filter(line -> line.contains("x" + TITLE_CHANGE_AS_TEXT))
            .findFirst()
            .orElseThrow();
    assertThat(row).matches("\\d{4} .*").contains(RED + "FAILED");

    String id = row.substring(0, 4);
    assertThat(onTerminal("NO_COLOR=1 weft why " + id))
        .containsPattern("Root cause: .*no-such-tool: .*not found")
        .containsPattern("stderr of container_\\S+_000002 on ")
        .contains(TITLE_CHANGE_AS_TEXT)
        .doesNotContain("\u001b");
    assertThat(onTerminal("weft logs " + id + " --raw"))
        .contains(TITLE_CHANGE_AS_TEXT)
        .doesNotContain("\u001b");
  }

  @Test
  void topRedrawsUntilQIsPressedAndThenRestoresTheTerminal() {
    Path gate = shell.newPath("gate");
    String keys = "until [ -e " + gate + " ]; do sleep 0.05; done; printf q";
    RunningCommand top = start(keys, "stty rows 20 cols 100; weft top -delay 100ms; stty -a");

    Patience.await()
        .until(() -> top.output().lines().filter(line -> line.contains("2 active")).count() > 1);
    shell.write(gate, "");

    assertThat(top.awaitExit().succeeded().stdout())
        .contains("QUEUE", "\u001b[?1049l", " icanon ", " echo ");
  }

  @Test
  @Tag("slow")
  void execRunsACommandInAMemberOrGivesAShellThereAndRestoresTheTerminal() {
    try (RunningCommand run =
        shell.start("run", "-n", 2, "sh", "-c", "echo up $WEFT_INDEX; exec sleep 600")) {
      ApplicationId id = run.awaitOutput("up 0").awaitOutput("up 1").awaitApplication();
      assertThat(
              onTerminal(
                  "echo in | weft exec "
                      + id
                      + " 1 -- sh -c 'echo $(cat) $WEFT_INDEX; exit 3'; echo $?"))
          .isEqualTo("in 1\r\n3\r\n");
      assertThat(shell.home().root().resolve("daemon-logs").toFile().listFiles())
          .filteredOn(file -> file.getName().endsWith(".audit.log"))
          .anySatisfy(
              file ->
                  assertThat(file)
                      .content()
                      .containsPattern("result=OK operation=StartCommand user=.*exit 3"));

      RunningCommand doomed =
          shell.start("exec", id, "--", "sh", "-c", "echo $$ is up; exec sleep 600");
      long orphan = Long.parseLong(doomed.awaitOutput(" is up").output().split(" ", -1)[0]);
      doomed.kill();

      Path gate = shell.newPath("gate");
      // The resize is the work of a process that shares the client's terminal.
      String resize =
          "(until [ -e %s ]; do sleep 0.05; done; stty -F /dev/tty rows 30) & ".formatted(gate);
      String keys =
          """
          echo 'echo member $WEFT_INDEX $(stty size); touch GATE'
          echo 'until [ "$(stty size)" = "30 100" ]; do sleep 0.05; done; sh -c "touch GATE.2; exec sleep 600"'
          until [ -e GATE.2 ]; do sleep 0.05; done
          printf '\\003exit $?\\n'
          until [ -e GATE.3 ]; do sleep 0.05; done
          """
              .replace("GATE", gate.toString());
      String session = "weft exec %s; echo code $?; stty -a; touch %s.3".formatted(id, gate);

      assertThat(
              start(keys, "stty rows 20 cols 100; " + resize + session)
                  .awaitExit()
                  .succeeded()
                  .stdout())
          .contains("member 0 20 100", "code 130", " icanon ", " echo ");
      Patience.await().until(() -> ProcessHandle.of(orphan).isEmpty());
    }
  }

  private String onTerminal(String commandLine) {
    return start("true", commandLine).awaitExit().succeeded().stdout();
  }

  /** What the first shell command prints is typed to the second. */
  private RunningCommand start(String keys, String commandLine) {
    ProcessBuilder builder =
        shell
            .command()
            .command("sh", "-c", "(" + keys + ") | script -qec \"$0\" /dev/null", commandLine);
    builder.environment().remove("NO_COLOR");
    builder.environment().putAll(Map.of("TERM", "xterm", "SHELL", "/bin/sh"));
    builder
        .environment()
        .merge(
            "PATH",
            Distribution.LAUNCHER.getParent().toString(),
            (path, ours) -> ours + ":" + path);
    return shell.start(builder);
  }
}
