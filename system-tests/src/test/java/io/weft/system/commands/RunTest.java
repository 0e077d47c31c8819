package io.weft.system.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ApplicationState;
import io.weft.proto.ClusterReport;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RunTest {
  private final TestCluster cluster = TestCluster.shared();
  private final Workspace shell = cluster.workspace();

  @Test
  void argumentsAndVariablesArriveExactlyAsTypedAndTheExitCodeComesBack() {
    List<String> arguments =
        List.of("two words", "it's", "$HOME", "*", "", "a\nb", "--", "-n", "@file");
    List<String> words = new ArrayList<>(List.of("run", "-e", "GREETING=$USER `id`", "--"));
    words.addAll(
        List.of("sh", "-c", "printf '%s|' \"$GREETING\" \"$@\"; echo oops >&2; exit 42", "sh"));
    words.addAll(arguments);

    ProcessBuilder underCron = shell.command(words.toArray());
    underCron.environment().put("LC_ALL", "C");
    // Added by a shell, so that this JVM's own locale plays no part.
    underCron.command().addAll(0, List.of("bash", "-c", "exec \"$@\" $'\\xc3\\xa9'", "-"));

    Outcome run = shell.start(underCron).awaitExit();

    assertThat(run.stdout()).isEqualTo("$USER `id`|" + String.join("|", arguments) + "|é|");
    assertThat(run.stderr()).contains("oops\n", "the command exited with 42");
    assertThat(run.exitCode()).isEqualTo(42);
  }

  @Test
  void membersFindTheirFilesAndOneThatFailsIsRetriedAlone() throws IOException {
    Path scratch = Files.createDirectory(shell.newPath("scratch"));
    Path script =
        shell.write(
            shell.newPath("script"),
            """
            #!/bin/sh
            [ "$WEFT_INDEX" = 1 ] && mkdir "$1/tried" 2>/dev/null && exit 1
            echo "$WEFT_INDEX of $WEFT_COUNT read $(cat data/inside.txt)"
            """);
    Path archive = scratch.resolve("data.zip");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
      zip.putNextEntry(new ZipEntry("inside.txt"));
      zip.write("hello".getBytes(UTF_8));
    }

    Outcome run =
        shell.weft(
            "run",
            "-n",
            2,
            "--retries",
            1,
            "--tag-output",
            "-f",
            script + "#work.sh",
            "--archive",
            archive + "#data",
            "./work.sh",
            scratch);

    assertThat(run.succeeded().stdout().lines())
        .containsExactlyInAnyOrder("[0] 0 of 2 read hello", "[1] 1 of 2 read hello");
    assertThat(run.stderr()).contains("member 1 exited with 1; retry 1 of 1");
    try (WeftClient client = WeftClient.connect(cluster.access())) {
      ClusterReport report = client.cluster();
      Path staging =
          Path.of(ClusterDirectory.of(report.getClusterDir()).staging(report.getUser()).toUri());
      assertThat(staging).isDirectory();
      Patience.await().until(() -> Files.notExists(staging.resolve(run.application().toString())));
    }
  }

  @Test
  @Tag("slow")
  void aJobStartsOnlyAfterAnotherHasSucceeded() throws IOException {
    Path scratch = Files.createDirectory(shell.newPath("scratch"));
    String produce = "until [ -d $0/go ]; do sleep 0.05; done; echo made > $0/result";
    String first =
        shell.weft("run", "-d", "sh", "-c", produce, scratch).succeeded().stdout().strip();
    RunningCommand second = shell.start("run", "--after", first, "cat", scratch.resolve("result"));

    assertThat(shell.weft("why", second.awaitApplication()).succeeded().stdout())
        .contains("Waiting for " + first + " to succeed");
    Files.createDirectory(scratch.resolve("go"));
    assertThat(second.awaitExit().succeeded().stdout()).isEqualTo("made\n");
    shell.weft("run", "--after", first + ",", "true").refusedWith("empty id");
  }

  @Test
  void aMemberThatRunsTooLongIsStopped() {
    Outcome run = shell.weft("run", "--timeout", "200ms", "sleep", 600);

    assertThat(run.refusedWith("ran past its time-out").exitCode()).isEqualTo(124);
  }

  @Test
  @Tag("slow")
  void aGangsFailureGivesTheRestOneSignalAndTheirGrace() throws IOException {
    Path scratch = Files.createDirectory(shell.newPath("scratch"));
    // It writes to a file, so that no pipe of weft's shows that it still runs.
    Path program =
        shell.write(
            shell.newPath("program"),
            """
            exec >>$1/said 2>&1
            trap 'echo signalled; stopped=1' TERM
            echo $RANK of $WORLD_SIZE at $MASTER_ADDR:$MASTER_PORT
            mkdir $1/up
            until [ "$stopped" ]; do sleep 0.05; done 2>/dev/null
            sleep 2.5; echo saved
            """);
    String member =
        "if [ $RANK = 0 ]; then sh $1 $2; echo after; fi; until [ -d $2/up ]; do sleep 0.05; done;"
            + " exit 3";

    Outcome run =
        shell.weft(
            "run", "-n", 2, "--gang", "--grace", "1m", "sh", "-c", member, "sh", program, scratch);

    assertThat(run.exitCode()).isEqualTo(3);
    assertThat(Files.readString(scratch.resolve("said")))
        .matches("0 of 2 at 127.0.0.1:2\\d{4}\\nsignalled\\nsaved\\n");
  }

  @Test
  void outputIsLiveAndAnInterruptKillsTheApplication() {
    RunningCommand run = shell.start("run", "sh", "-c", "echo member $$ is up; exec sleep 600");
    ApplicationId id = run.awaitOutput(" is up").awaitApplication();
    long member = Long.parseLong(run.output().split(" ", -1)[1]);

    // A process that a test starts in the background may ignore SIGINT; both take the same path.
    run.signal("TERM");

    assertThat(run.awaitExit().failed().stderr()).contains("killed " + id);
    try (WeftClient client = WeftClient.connect(cluster.access())) {
      assertThat(client.report(id).getState()).isEqualTo(ApplicationState.KILLED);
    }
    Patience.await().until(() -> ProcessHandle.of(member).isEmpty());
  }

  @Test
  void aReaderThatStopsEarlyEndsAFloodingCommand() {
    ProcessBuilder pipeline = shell.command("run", "yes");
    pipeline
        .command()
        .addAll(0, List.of("bash", "-c", "\"$@\" | head -1; exit ${PIPESTATUS[0]}", "-"));

    Outcome run = shell.start(pipeline).awaitExit();

    assertThat(run.stdout()).isEqualTo("y\n");
    assertThat(run.exitCode()).isEqualTo(141);
    assertThat(run.stderr()).contains("killed " + run.application());
  }

  @Test
  void whatCanNeverRunIsRefusedWithTheReason() {
    shell.weft("run", "--memory", "64t", "true").refusedWith("64 TiB");
    shell.weft("run", "-f", "no-such-file", "true").refusedWith("no-such-file does not exist");
  }
}
