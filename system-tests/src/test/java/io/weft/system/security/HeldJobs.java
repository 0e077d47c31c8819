package io.weft.system.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A MapReduce job and a command, both running in workers until they are let go. */
final class HeldJobs implements AutoCloseable {
  final RunningCommand job;
  final RunningCommand command;

  private final Workspace workspace;
  private final Path stage;

  HeldJobs(Workspace workspace, List<Object> jobOptions, List<Object> commandOptions) {
    this(workspace, workspace::start, jobOptions, commandOptions);
  }

  /**
   * @param weft starts {@code weft} with those arguments, as any account
   */
  HeldJobs(
      Workspace workspace,
      Function<Object[], RunningCommand> weft,
      List<Object> jobOptions,
      List<Object> commandOptions) {
    this.workspace = workspace;
    this.stage = workspace.newPath("stage");
    Path script =
        workspace.write(
            stage.resolve("hold.sh"),
            """
            cat
            touch %1$s/$1
            until [ -e %1$s/go ]; do sleep 0.1; done
            """
                .formatted(stage));
    assertThat(stage.toFile().setWritable(true, /* ownerOnly= */ false)).isTrue();
    List<Object> streaming = new ArrayList<>(List.of("streaming"));
    streaming.addAll(jobOptions);
    streaming.addAll(
        List.of(
            "-Dmapreduce.job.ubertask.enable=false",
            "-Dmapreduce.job.maps=1",
            "-input",
            workspace.write(stage.resolve("input"), "one line\n").toUri(),
            "-output",
            stage.resolve("output").toUri(),
            "-mapper",
            "cat",
            "-reducer",
            "sh " + script + " reducer"));
    job = weft.apply(streaming.toArray());
    List<Object> run = new ArrayList<>(List.of("run", "--memory", "128m"));
    run.addAll(commandOptions);
    run.addAll(List.of("--", "sh", script, "member"));
    command = weft.apply(run.toArray());
    awaitHold(job, "reducer");
    awaitHold(command, "member");
  }

  /** Both end well, whatever was tried on them meanwhile. */
  @Override
  public void close() {
    workspace.write(stage.resolve("go"), "");
    job.awaitExit().succeeded();
    command.awaitExit().succeeded();
  }

  private void awaitHold(RunningCommand client, String name) {
    Patience.await().until(() -> Files.exists(stage.resolve(name)) || !client.handle().isAlive());
    assertThat(stage.resolve(name)).as(client::output).exists();
  }
}
