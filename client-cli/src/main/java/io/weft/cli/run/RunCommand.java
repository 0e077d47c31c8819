package io.weft.cli.run;

import com.google.common.base.Splitter;
import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.local.ClusterChooser;
import io.weft.cli.local.ShortIds;
import io.weft.cli.output.JsonOption;
import io.weft.cli.run.FileOptions.Attachment;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.LocalResource;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.Sizing;
import io.weft.proto.Submission;
import io.weft.proto.shell.ShellJob;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.WeftClient;
import io.weft.sdk.files.SubmissionTokens;
import io.weft.shell.client.ShellSubmissions;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Run a command in containers, show its output, and exit as it does.",
    customSynopsis = "weft run [OPTIONS] -- CMD [ARG...]",
    footer =
        "%nEach member finds its index, from 0, in WEFT_INDEX, and N in WEFT_COUNT. Member 0 reads what is piped or redirected to stdin.",
    sortOptions = false)
public final class RunCommand implements Callable<Integer> {
  @Mixin private JobOptions members = new JobOptions();
  @Mixin private FileOptions files = new FileOptions();
  @Mixin private ImageOptions image = new ImageOptions();

  @Option(names = "--queue", paramLabel = "QUEUE", description = "The queue to run in.")
  private String queue = "";

  @Option(names = "--priority", paramLabel = "N", description = "Higher goes first in its queue.")
  private int priority;

  @Option(names = "--name", paramLabel = "NAME", description = "Default: the command's name.")
  private String name = "";

  @Option(
      names = "--after",
      paramLabel = "APP[,APP...]",
      description = "Start only once these applications have succeeded.")
  private List<String> after = new ArrayList<>();

  @Option(names = "--tag-output", description = "Start each line with its member's index.")
  private boolean tagOutput;

  @Option(
      names = {"-d", "--detach"},
      description = "Print the application's id and leave it running.")
  private boolean detach;

  @Mixin private JsonOption format = new JsonOption();

  @Parameters(
      arity = "1..*",
      paramLabel = "CMD",
      hidden = true,
      parameterConsumer = RemainingArguments.class)
  private List<String> command = new ArrayList<>();

  @Override
  public Integer call() {
    if (format.isJson() && !detach) {
      throw WeftException.invalidRequest(
          "--json needs --detach, since stdout is the command's own.");
    }
    ShellJob.Builder job = members.job(command).setDetached(detach);
    image.addTo(job, command);
    ShellSubmissions.check(job.build());
    List<Attachment> attachments = files.attachments();
    List<String> fileSystems = files.fileSystems();
    FirstMemberInput input = new FirstMemberInput(job.build(), attachments);
    // An embedded cluster would end with this process, and knows no other application.
    ClusterAccess access =
        detach || !after.isEmpty()
            ? ClusterChooser.existing()
            : ClusterChooser.existingOrEmbedded();
    try (WeftClient client = WeftClient.connect(access)) {
      List<ApplicationIdProto> prerequisites = findPrerequisites(client);
      NewApplicationResponse offer = client.newApplication();
      ApplicationId id = ApplicationId.from(offer.getId());
      job.putAllFileSystemSettings(
          ShellSubmissions.fileSystemSettings(offer.getCluster(), SettingsFiles::current));
      input.declareIn(job);
      Submission choices =
          Submission.newBuilder()
              .setName(name.isEmpty() ? new File(command.get(0)).getName() : name)
              .setQueue(queue)
              .setPriority(priority)
              .addAllAfter(prerequisites)
              .setSizing(Sizing.newBuilder().setMode(input.allowing(members.memory().mode())))
              .build();
      ExitHooks.onSignal(() -> ForegroundJob.kill(access, id, "Its client was interrupted."));
      if (attachments.isEmpty()) {
        client.submit(submission(offer, job, choices, fileSystems));
      } else {
        submitWithFiles(client, offer, job, choices, attachments, fileSystems);
      }
      if (detach) {
        format.print(() -> id, () -> Map.of("id", id.toString()));
        return 0;
      }
      FailureHandler.say("submitted " + id);
      try (ApplicationLogs logs = client.logs(id)) {
        return new ForegroundJob(access, client, id, input, logs, job.getCount(), tagOutput)
            .follow();
      }
    }
  }

  private List<ApplicationIdProto> findPrerequisites(WeftClient client) {
    ShortIds ids = ShortIds.of(client);
    List<ApplicationIdProto> found = new ArrayList<>();
    for (String list : after) {
      for (String id : Splitter.on(',').split(list)) {
        // A script whose earlier submission failed has an empty id, and must not go on.
        if (id.isBlank()) {
          throw WeftException.invalidRequest(
              "--after was given an empty id. Was the earlier application submitted?");
        }
        found.add(ids.application(id).toProto());
      }
    }
    return found;
  }

  private void submitWithFiles(
      WeftClient client,
      NewApplicationResponse offer,
      ShellJob.Builder job,
      Submission choices,
      List<Attachment> attachments,
      List<String> fileSystems) {
    ApplicationId id = ApplicationId.from(offer.getId());
    StagedFiles staged = new StagedFiles(offer.getCluster(), id);
    ExitHooks.onExit(staged::deleteUnlessHandedOver);
    List<LocalResource> resources = attachments.stream().map(staged::add).toList();
    job.setLaunch(job.getLaunch().toBuilder().addAllResources(resources));
    client.submit(submission(offer, job, choices, fileSystems));
    staged.handOver();
  }

  private Submission submission(
      NewApplicationResponse offer,
      ShellJob.Builder job,
      Submission choices,
      List<String> fileSystems) {
    Submission submission =
        ShellSubmissions.of(ApplicationId.from(offer.getId()), job.build())
            .mergeFrom(choices)
            .build();
    if (offer.getCluster().getTokenRenewer().isEmpty()) {
      return submission;
    }
    List<String> further = new ArrayList<>(fileSystems);
    job.getLaunch().getResourcesList().forEach(resource -> further.add(resource.getUri()));
    return SubmissionTokens.addTo(
        submission, offer.getCluster(), SettingsFiles.toHadoop(SettingsFiles.current()), further);
  }

  /** Lets the command have options of its own, even without "--" before it. */
  static final class RemainingArguments implements IParameterConsumer {
    @Override
    @SuppressWarnings("JdkObsolete") // The type is picocli's.
    public void consumeParameters(Stack<String> arguments, ArgSpec command, CommandSpec run) {
      List<String> words = new ArrayList<>(arguments);
      Collections.reverse(words);
      arguments.clear();
      command.setValue(words);
    }
  }
}
