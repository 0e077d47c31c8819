package io.weft.cli.applications;

import com.google.common.collect.ImmutableMap;
import io.weft.cli.local.Clusters;
import io.weft.cli.output.Choices;
import io.weft.cli.output.Format;
import io.weft.cli.output.Json;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.logging.PlainText;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ListApplicationsRequest;
import io.weft.sdk.client.WeftClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "application",
    customSynopsis = "weft application ACTION [OPTIONS]",
    aliases = "app",
    description = "List, inspect, move and kill applications.")
public final class ApplicationCommand implements Runnable {
  /** YARN's two states before SUBMITTED are part of it here. */
  private static final Map<String, ApplicationState> STATES =
      ImmutableMap.of(
          "NEW", ApplicationState.SUBMITTED,
          "NEW_SAVING", ApplicationState.SUBMITTED,
          "SUBMITTED", ApplicationState.SUBMITTED,
          "ACCEPTED", ApplicationState.ACCEPTED,
          "RUNNING", ApplicationState.RUNNING,
          "FINISHED", ApplicationState.FINISHED,
          "FAILED", ApplicationState.FAILED,
          "KILLED", ApplicationState.KILLED);

  private static final class Action {
    @Option(
        names = {"-list", "--list"},
        description = "List those that have not ended.")
    boolean list;

    @Option(
        names = {"-status", "--status"},
        paramLabel = "APP",
        description = "Print its report.")
    @Nullable String status;

    @Option(
        names = {"-kill", "--kill"},
        paramLabel = "APP",
        arity = "1..*",
        description = "Kill them.")
    List<String> kill = new ArrayList<>();

    @Option(
        names = {"-changeQueue", "--changeQueue"},
        paramLabel = "QUEUE",
        description = "Move the application that -appId names.")
    @Nullable String changeQueue;

    @Option(
        names = {"-movetoqueue", "--movetoqueue"},
        paramLabel = "APP",
        description = "Move it to the queue that -queue names.")
    @Nullable String moveToQueue;

    @Option(
        names = {"-updatePriority", "--updatePriority"},
        paramLabel = "N",
        description = "Set the priority of the application that -appId names.")
    @Nullable Integer priority;
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Option(
      names = {"-appStates", "--appStates"},
      split = ",",
      arity = "1..*",
      paramLabel = "STATE",
      description = "With -list: ALL, or those in these states.")
  private List<String> states = List.of("SUBMITTED", "ACCEPTED", "RUNNING");

  @Option(
      names = {"-appTypes", "--appTypes"},
      split = ",",
      arity = "1..*",
      paramLabel = "TYPE",
      description = "With -list: only those of these types.")
  private List<String> types = new ArrayList<>();

  @Option(
      names = {"-appTags", "--appTags"},
      split = ",",
      arity = "1..*",
      paramLabel = "TAG",
      description = "With -list: only those with one of these tags.")
  private List<String> tags = new ArrayList<>();

  @Option(
      names = {"-appId", "--appId"},
      paramLabel = "APP",
      description = "The application to change.")
  private @Nullable String application;

  @Option(
      names = {"-queue", "--queue"},
      paramLabel = "QUEUE",
      description = "With -movetoqueue: where to.")
  private @Nullable String queue;

  @Mixin private Format format = new Format();

  @Override
  public void run() {
    try (WeftClient client = WeftClient.connect(Clusters.existing())) {
      if (action.list) {
        list(client);
      } else if (action.status != null) {
        ApplicationReport report = client.report(ApplicationId.parse(action.status));
        format.print(() -> ApplicationViews.details(report), () -> ApplicationViews.json(report));
      } else if (action.changeQueue != null) {
        move(client, applicationFor("-changeQueue"), action.changeQueue);
      } else if (action.moveToQueue != null) {
        move(
            client,
            ApplicationId.parse(action.moveToQueue),
            required(queue, "-movetoqueue needs -queue QUEUE."));
      } else if (action.priority != null) {
        setPriority(client, applicationFor("-updatePriority"), action.priority);
      } else {
        kill(client, action.kill.stream().map(ApplicationId::parse).toList());
      }
    }
  }

  private void list(WeftClient client) {
    Set<ApplicationState> wanted = Choices.parse("-appStates", states, STATES);
    List<ApplicationReport> reports =
        client.applications(
            ListApplicationsRequest.newBuilder()
                .addAllStates(wanted)
                .addAllTypes(types)
                .addAllTags(tags)
                .build());
    format.print(
        () ->
            "Total number of applications (application-types: %s, states: %s and tags: %s):%s\n%s"
                .formatted(types, wanted, tags, reports.size(), ApplicationViews.table(reports)),
        () -> Json.array(reports, ApplicationViews::json));
  }

  private void move(WeftClient client, ApplicationId id, String target) {
    ApplicationReport report = client.move(id, target);
    format.print(
        () -> "Moved " + id + " to queue " + PlainText.oneLine(report.getQueue()),
        () -> ApplicationViews.json(report));
  }

  private void setPriority(WeftClient client, ApplicationId id, int priority) {
    ApplicationReport report = client.setPriority(id, priority);
    String cap = report.getPriority() == priority ? "" : ", the highest that the cluster allows";
    format.print(
        () -> id + " has priority " + report.getPriority() + cap,
        () -> ApplicationViews.json(report));
  }

  private ApplicationId applicationFor(String option) {
    return ApplicationId.parse(required(application, option + " needs -appId APP."));
  }

  private static String required(@Nullable String value, String otherwise) {
    if (value == null) {
      throw WeftException.invalidRequest(otherwise);
    }
    return value;
  }

  /** One that cannot be killed does not spare the rest. */
  private void kill(WeftClient client, List<ApplicationId> ids) {
    List<ApplicationReport> ended = new ArrayList<>();
    List<String> refusals = new ArrayList<>();
    for (ApplicationId id : ids) {
      try {
        ended.add(client.kill(id, ""));
      } catch (WeftException refusal) {
        if (refusal.isRetryable()) {
          throw refusal;
        }
        refusals.add(refusal.getMessage());
      }
    }
    if (!ended.isEmpty()) {
      format.print(
          () -> ended.stream().map(ApplicationCommand::killNote).collect(Collectors.joining("\n")),
          () -> Json.array(ended, ApplicationViews::json));
    }
    if (!refusals.isEmpty()) {
      throw WeftException.invalidRequest(String.join("\n", refusals));
    }
  }

  private static String killNote(ApplicationReport report) {
    ApplicationId id = ApplicationId.from(report.getId());
    return report.getState() == ApplicationState.KILLED
        ? "Killed application " + id
        : "Application " + id + " has already finished";
  }
}
