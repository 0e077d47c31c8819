package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.proto.Revocation;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class OutageTest {
  @Test
  void aRunRidesOutRestartsOfBothDaemonsAndItsLogsOutlastItsNodeAndItsRecord() throws IOException {
    try (TestCluster cluster =
        TestCluster.start(
            1,
            Map.of(
                "weft.nodemanager.log.sweep-interval-ms",
                "100",
                "yarn.resourcemanager.max-completed-applications",
                "1"))) {
      Workspace shell = cluster.workspace();
      Path gate = shell.newPath("gate");
      // Member 0 repeats its input, and has not finished until that has.
      String script =
          """
          gate=$1; shift
          { echo start 0; until [ -e "$gate" ]; do sleep 0.1; done; echo end 0; } |
            "$@" sh -c 'cat; [ $WEFT_INDEX = 0 ] || printf "start 1\\nend 1\\n"'
          """;
      String output = "start 0\nend 0\nstart 1\nend 1\n";
      ProcessBuilder piped = shell.command("run", "-n", 2, "--max-parallel", 1);
      piped.command().addAll(0, List.of("sh", "-c", script, "-", gate.toString()));
      RunningCommand run = shell.start(piped);
      ApplicationId id = run.awaitOutput("start 0").awaitApplication();

      Path sign = shell.newPath("sign");
      String visit = "echo inside; until [ -e $0 ]; do sleep 0.1; done; echo still; exec sleep 600";
      RunningCommand exec =
          shell.start("exec", id, "--", "sh", "-c", visit, sign).awaitOutput("inside");
      try (WeftClient client = WeftClient.connect(cluster.access())) {
        // Any revocation voids every token that has been handed out for a node.
        client.administration().revoke(Revocation.newBuilder().setSubject("ada").build());
      }
      List<RunningCommand> waiting = new ArrayList<>();
      cluster.crashAndRestartResourceManager(
          () ->
              waiting.add(
                  shell
                      .start("application", "-list")
                      .awaitOutput("Waiting for the ResourceManager")));
      assertThat(waiting.get(0).awaitExit().succeeded().stdout()).contains(id.toString());
      Files.createFile(sign);
      exec.awaitOutput("still");
      cluster.node(0).kill();
      int successor = cluster.addNode(Map.of());
      assertThat(exec.awaitExit().refusedWith("its NodeManager restarted").exitCode())
          .isEqualTo(125);
      Files.createFile(gate);

      assertThat(run.awaitExit().succeeded().stdout().lines())
          .containsExactlyInAnyOrderElementsOf(output.lines().toList());

      awaitAggregation(cluster, id);
      cluster.addNode(Map.of());
      cluster.node(successor).interrupt();

      assertThat(shell.weft("logs", id, "-log_files", "stdout", "--raw").succeeded().stdout())
          .isEqualTo(output);

      shell.weft("run", "true").succeeded();
      Patience.await().until(() -> shell.weft("why", id).stderr().contains("There is no " + id));
      assertThat(shell.weft("logs", id, "-log_files", "stdout", "--raw").succeeded().stdout())
          .isEqualTo(output);
    }
  }

  /** A node may archive an application in several goes, and removes its own copies last. */
  private static void awaitAggregation(TestCluster cluster, ApplicationId id) {
    Patience.await()
        .ignoreExceptionsInstanceOf(UncheckedIOException.class)
        .until(
            () -> {
              try (Stream<Path> files = Files.walk(cluster.workspace().home().root())) {
                return files.noneMatch(
                    file -> file.toString().contains(id.toString()) && file.endsWith("stdout"));
              }
            });
  }
}
