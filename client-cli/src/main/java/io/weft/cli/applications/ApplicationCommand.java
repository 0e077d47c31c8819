package io.weft.cli.applications;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.weft.cli.frame.CommonArguments;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.output.AmountParsers;
import io.weft.cli.output.StateOptions;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.reports.YarnNames;
import io.weft.common.text.PlainText;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ListApplicationsRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "application",
    customSynopsis = "weft application ACTION [OPTIONS]",
    aliases = "app",
    description = "List, inspect, move and kill applications.",
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE)
public final class ApplicationCommand extends SessionCommand {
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

    @Option(
        names = {"-updateLifetime", "--updateLifetime"},
        paramLabel = "TIME",
        description = "Have the application that -appId names killed this long from now.")
    @Nullable String lifetime;
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Option(
      names = {"-appStates", "--appStates"},
      split = CommonArguments.BETWEEN_NAMES,
      splitSynopsisLabel = ",",
      arity = "1..*",
      paramLabel = "STATE",
      description = "With -list: ALL, or those in these states.")
  private List<String> states = List.of("SUBMITTED", "ACCEPTED", "RUNNING");

  @Option(
      names = {"-appTypes", "--appTypes"},
      split = CommonArguments.BETWEEN_SPACED_NAMES,
      splitSynopsisLabel = ",",
      arity = "1..*",
      paramLabel = "TYPE",
      description = "With -list: only those of these types.")
  private List<String> types = new ArrayList<>();

  @Option(
      names = {"-appTags", "--appTags"},
      split = CommonArguments.BETWEEN_SPACED_NAMES,
      splitSynopsisLabel = ",",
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

  @Override
  protected void run(ClusterSession session) {
    ApplicationChanges changes = new ApplicationChanges(session, format);
    if (action.list) {
      list(session);
    } else if (action.status != null) {
      status(session, session.ids().application(action.status));
    } else if (action.changeQueue != null) {
      changes.move(applicationFor("-changeQueue", session), action.changeQueue);
    } else if (action.moveToQueue != null) {
      changes.move(
          session.ids().application(action.moveToQueue),
          required(queue, "-movetoqueue needs -queue QUEUE."));
    } else if (action.priority != null) {
      changes.setPriority(applicationFor("-updatePriority", session), action.priority);
    } else if (action.lifetime != null) {
      changes.setLifetime(
          applicationFor("-updateLifetime", session),
          AmountParsers.duration("-updateLifetime", action.lifetime));
    } else {
      changes.kill(action.kill.stream().map(session.ids()::application).toList());
    }
  }

  private void list(ClusterSession session) {
    Map<String, ApplicationState> wanted =
        StateOptions.choose("-appStates", "application", states, YarnNames.APPLICATION_STATES);
    List<ApplicationReport> reports =
        session
            .client()
            .applications(
                ListApplicationsRequest.newBuilder()
                    .addAllStates(wanted.values())
                    .addAllTypes(types)
                    .addAllTags(tags)
                    .build());
    ApplicationViews views = new ApplicationViews(session);
    String filter =
        "application-types: %s, states: %s and tags: %s"
            .formatted(types.stream().map(Ascii::toUpperCase).toList(), wanted.keySet(), tags);
    format.print(
        () ->
            "Total number of applications (%s):%s\n%s"
                .formatted(PlainText.oneLine(filter), reports.size(), views.table(reports)),
        () ->
            views.grid().of(reports, "No application matches. -appStates ALL includes ended ones."),
        () -> Lists.transform(reports, session.json()::application));
  }

  private void status(ClusterSession session, ApplicationId id) {
    ApplicationReport report =
        YarnStyleFailure.ifMissing(
            "Application with id '" + id + "' doesn't exist in RM or Timeline Server.",
            () -> session.client().report(id));
    ApplicationViews views = new ApplicationViews(session);
    format.print(
        () -> views.details(report),
        () -> views.sheet(report),
        () -> session.json().application(report));
  }

  private ApplicationId applicationFor(String option, ClusterSession session) {
    return session.ids().application(required(application, option + " needs -appId APP."));
  }

  private static String required(@Nullable String value, String otherwise) {
    if (value == null) {
      throw WeftException.invalidRequest(otherwise);
    }
    return value;
  }
}
