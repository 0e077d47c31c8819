package io.weft.cli.run;

import io.weft.cli.frame.Exit;
import io.weft.cli.frame.Failures;
import io.weft.cli.local.Clusters;
import io.weft.cli.output.ContainerOutput;
import io.weft.cli.run.FileOptions.Attachment;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ErrorCode;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.Submission;
import io.weft.proto.shell.ShellJob;
import io.weft.proto.shell.ShellResult;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.WeftClient;
import io.weft.shell.client.ShellFollower;
import io.weft.shell.client.ShellSubmissions;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Run a command in containers, show its output, and exit as it does.",
    customSynopsis = "weft run [OPTIONS] -- CMD [ARG...]",
    footer = "%nEach member finds its index, from 0, in WEFT_INDEX, and N in WEFT_COUNT.",
    sortOptions = false,
    modelTransformer = RunCommand.OptionsEndAtCommand.class)
public final class RunCommand implements Callable<Integer> {
  private static final int NOT_THE_COMMANDS_FAULT = 125;

  private static final Duration PATIENCE_WHEN_LEAVING = Duration.ofSeconds(5);

  @Mixin private JobOptions members = new JobOptions();
  @Mixin private FileOptions files = new FileOptions();

  @Option(names = "--queue", paramLabel = "QUEUE", description = "The queue to run in.")
  private String queue = "";

  @Option(names = "--priority", paramLabel = "N", description = "Higher goes first in its queue.")
  private int priority;

  @Option(names = "--name", paramLabel = "NAME", description = "Default: the command's name.")
  private String name = "";

  @Option(names = "--tag-output", description = "Start each line with its member's index.")
  private boolean tagOutput;

  @Option(
      names = {"-d", "--detach"},
      description = "Print the application's id and leave it running.")
  private boolean detach;

  @Parameters(arity = "1..*", paramLabel = "CMD", hidden = true)
  private List<String> command = new ArrayList<>();

  @Override
  public Integer call() {
    ShellJob.Builder job = members.job(command).setDetached(detach);
    ShellSubmissions.check(job.build());
    List<Attachment> attachments = files.attachments();
    // An embedded cluster would end with this process.
    ClusterAccess access = detach ? Clusters.existing() : Clusters.existingOrEmbedded();
    // The client stays open for the exit hooks.
    WeftClient client = WeftClient.connect(access);
    NewApplicationResponse offer = client.newApplication();
    ApplicationId id = ApplicationId.from(offer.getId());
    Optional<StagedFiles> staged =
        attachments.isEmpty()
            ? Optional.empty()
            : Optional.of(new StagedFiles(offer.getCluster(), id));
    AtomicBoolean leftRunning = new AtomicBoolean();
    staged.ifPresent(
        folder -> {
          Exit.onExit(
              () -> {
                if (!leftRunning.get()) {
                  folder.delete();
                }
              });
          job.setLaunch(
              job.getLaunch().toBuilder()
                  .addAllResources(attachments.stream().map(folder::add).toList()));
        });
    Exit.onSignal(() -> kill(access, id, "Its client was interrupted."));
    client.submit(submission(id, job.build()));
    if (detach) {
      leftRunning.set(true);
      System.out.println(id);
      return 0;
    }
    Failures.say("submitted " + id);
    try (ApplicationLogs logs = client.logs(id)) {
      Console console =
          new Console(logs, job.getCount(), tagOutput, failure -> leaveUnread(access, id, failure));
      ShellFollower.Outcome outcome = ShellFollower.follow(client, id, console);
      int exitCode = conclude(id, outcome, job.getCount(), console);
      return exitCode == 0 && console.isIncomplete() ? NOT_THE_COMMANDS_FAULT : exitCode;
    }
  }

  private Submission submission(ApplicationId id, ShellJob job) {
    return ShellSubmissions.of(id, job)
        .setName(name.isEmpty() ? new File(command.get(0)).getName() : name)
        .setQueue(queue)
        .setPriority(priority)
        .build();
  }

  private static int conclude(
      ApplicationId id, ShellFollower.Outcome outcome, int members, Console console) {
    if (outcome.result().isPresent()) {
      ShellResult result = outcome.result().get();
      if (result.getExitCode() != 0 && (members > 1 || !console.hasShownSetback())) {
        Failures.say(result.getSummary());
      }
      return result.getExitCode();
    }
    ApplicationReport report = outcome.report();
    if (report.getState() == ApplicationState.FINISHED) {
      Failures.say(
          id + " finished before its output was read. See 'weft why' and 'weft logs' for it.");
    } else if (!Exit.isBySignal()) {
      Failures.say(id + " ended as " + report.getState().name() + ": " + report.getDiagnostics());
    }
    return NOT_THE_COMMANDS_FAULT;
  }

  private static void leaveUnread(ClusterAccess access, ApplicationId id, Throwable writeFailure) {
    kill(access, id, "Its output was no longer being read.");
    System.exit(ContainerOutput.exitCodeFor(writeFailure));
  }

  private static void kill(ClusterAccess access, ApplicationId id, String reason) {
    try (WeftClient client = WeftClient.connect(access, PATIENCE_WHEN_LEAVING)) {
      client.kill(id, reason);
      Failures.say("killed " + id);
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.APPLICATION_NOT_FOUND) {
        Failures.say(id + " may still be running. " + failure.getMessage());
      }
    }
  }

  /** Lets the command have options of its own, even without "--" before it. */
  static final class OptionsEndAtCommand implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec run) {
      run.parser().stopAtPositional(true);
      return run;
    }
  }
}
