package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is piped to {@code weft run}. */
class RunStdinTest {
  @Test
  void eachTryOfTheFirstMemberReadsAllOfAPipe() {
    Workspace shell = TestCluster.shared().workspace();
    String script =
        """
        head -c 5000000 /dev/urandom >"$1"; cksum <"$1"
        cat "$1" | "$0" run -n 2 --retries 1 --tag-output -- sh -c '
          [ $WEFT_INDEX = 0 ] && mkdir "$0" 2>/dev/null && head -c 3000000 >/dev/null && exit 1
          cksum' "$1.tried"
        """;

    List<String> lines =
        start(shell, script, shell.newPath("input"))
            .awaitExit()
            .succeeded()
            .stdout()
            .lines()
            .toList();

    assertThat(lines.subList(1, lines.size()))
        .containsExactlyInAnyOrder("[0] " + lines.get(0), "[1] 4294967295 0");
  }

  @Test
  @Tag("slow")
  void inputThatNeverEndsHoldsNothingUpAndAFileKeepsItsPlace() {
    Workspace shell = TestCluster.shared().workspace();
    String script =
        """
        yes | "$0" run -- head -1
        mkfifo "$1.fifo"; "$0" run -- echo unread <>"$1.fifo"
        printf 'a\\nb\\n' >"$1"; { read -r _; "$0" run -- cat; cat; } <"$1"
        """;

    Outcome run = start(shell, script, shell.newPath("input")).awaitExit();

    assertThat(run.succeeded().stdout()).isEqualTo("y\nunread\nb\nb\n");
  }

  @Test
  @Tag("slow")
  void aRetryThatCannotHaveAllOfItsInputFails() {
    Workspace shell = TestCluster.shared().workspace();
    String script = "head -c 70000000 /dev/zero | \"$0\" run --retries 1 -- sh -c 'wc -c; exit 1'";

    Outcome run = start(shell, script, shell.root()).awaitExit();

    assertThat(run.stdout()).isEqualTo("70000000\n");
    assertThat(run.stderr()).contains("only the last 64 MiB of a pipe are kept");
    assertThat(run.exitCode()).isEqualTo(125);
  }

  private static RunningCommand start(Workspace shell, String script, Path argument) {
    String weft = Distribution.LAUNCHER.toString();
    return shell.start(shell.command().command("sh", "-c", script, weft, argument.toString()));
  }
}
