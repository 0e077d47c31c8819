package io.weft.cli.applications;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.weft.cli.frame.CommonArguments;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.output.AmountParsers;
import io.weft.cli.output.LocalTimes;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.reports.ApplicationView;
import io.weft.common.reports.YarnNames;
import io.weft.common.text.PlainText;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ListApplicationsRequest;
import io.weft.sdk.client.Reports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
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
    if (action.list) {
      list(session);
    } else if (action.status != null) {
      status(session, session.ids().application(action.status));
    } else if (action.changeQueue != null) {
      move(session, applicationFor("-changeQueue", session), action.changeQueue);
    } else if (action.moveToQueue != null) {
      move(
          session,
          session.ids().application(action.moveToQueue),
          required(queue, "-movetoqueue needs -queue QUEUE."));
    } else if (action.priority != null) {
      setPriority(session, applicationFor("-updatePriority", session), action.priority);
    } else if (action.lifetime != null) {
      setLifetime(
          session,
          applicationFor("-updateLifetime", session),
          AmountParsers.duration("-updateLifetime", action.lifetime));
    } else {
      kill(session, action.kill.stream().map(session.ids()::application).toList());
    }
  }

  private void list(ClusterSession session) {
    Map<String, ApplicationState> wanted =
        YarnStyleFailure.chooseStates(
            "-appStates", "application", states, YarnNames.APPLICATION_STATES);
    List<ApplicationReport> reports =
        session
            .client()
            .applications(
                ListApplicationsRequest.newBuilder()
                    .addAllStates(wanted.values())
                    .addAllTypes(types)
                    .addAllTags(tags)
                    .build());
    ApplicationLayouts layouts = new ApplicationLayouts(session);
    String filter =
        "application-types: %s, states: %s and tags: %s"
            .formatted(types.stream().map(Ascii::toUpperCase).toList(), wanted.keySet(), tags);
    format.print(
        () ->
            "Total number of applications (%s):%s\n%s"
                .formatted(PlainText.oneLine(filter), reports.size(), layouts.yarnTable(reports)),
        () ->
            layouts
                .terminalTable()
                .of(reports, "No application matches. -appStates ALL includes ended ones."),
        () -> Lists.transform(reports, session.json()::application));
  }

  private void status(ClusterSession session, ApplicationId id) {
    ApplicationReport report =
        YarnStyleFailure.ifMissing(
            "Application with id '" + id + "' doesn't exist in RM or Timeline Server.",
            () -> session.client().report(id));
    ApplicationLayouts layouts = new ApplicationLayouts(session);
    format.print(
        () -> layouts.yarnDetails(report),
        () -> layouts.terminalDetails(report),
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

  /** Piped, this and the other changes say what YARN's say. */
  private void move(ClusterSession session, ApplicationId id, String queue) {
    ApplicationReport before = session.client().report(id);
    if (Reports.isFinal(before)) {
      print(session, before, alreadyFinished(before), alreadyFinished(before));
      return;
    }
    format.announce("Moving application " + id + " to queue " + queue);
    ApplicationReport report = session.client().move(id, queue);
    print(
        session,
        report,
        "Successfully completed move.",
        "Moved " + id + " to " + report.getQueue() + ".");
  }

  private void setPriority(ClusterSession session, ApplicationId id, int priority) {
    format.announce("Updating priority of an application " + id);
    ApplicationReport before = session.client().report(id);
    ApplicationReport report =
        Reports.isFinal(before) ? before : session.client().setPriority(id, priority);
    if (report.getPriority() == priority) {
      print(
          session,
          report,
          "Successfully updated the application " + id + " with priority '" + priority + "'",
          id + " has priority " + priority + ".");
    } else {
      print(
          session,
          report,
          "Updated priority of an application  "
              + id
              + " to cluster max priority OR keeping old priority as application is in final states",
          Reports.isFinal(report)
              ? alreadyFinished(report)
              : id + " has priority " + report.getPriority() + ", the highest there is.");
    }
  }

  private void setLifetime(ClusterSession session, ApplicationId id, Duration fromNow) {
    format.announce("Updating timeout for given timeoutType: LIFETIME of an application " + id);
    ApplicationReport before = session.client().report(id);
    if (Reports.isFinal(before)) {
      print(session, before, alreadyFinished(before), alreadyFinished(before));
      return;
    }
    ApplicationReport report =
        session.client().setExpiry(id, System.currentTimeMillis() + fromNow.toMillis());
    print(
        session,
        report,
        "Successfully updated LIFETIME of an application %s. New expiry time is %s"
            .formatted(id, new ApplicationView(report).lifetime().expiryTime()),
        id + " will be killed at " + LocalTimes.readable(report.getExpiresAtMs()) + ".");
  }

  /**
   * One that cannot be killed does not spare the rest. As in YARN, only all missing is a failure.
   */
  private void kill(ClusterSession session, List<ApplicationId> ids) {
    List<ApplicationReport> ended = new ArrayList<>();
    List<WeftException> refusals = new ArrayList<>();
    for (ApplicationId id : ids) {
      try {
        ended.add(kill(session, id));
      } catch (WeftException refusal) {
        if (refusal.isRetryable()) {
          throw refusal;
        }
        refusals.add(refusal);
        if (YarnStyleFailure.isMissing(refusal)) {
          format.announce("Application with id '" + id + "' doesn't exist in RM.");
        }
      }
    }
    format.print(
        () -> "",
        () -> ended.stream().map(ApplicationCommand::killNote).collect(Collectors.joining("\n")),
        () -> Lists.transform(ended, session.json()::application));
    String problems =
        refusals.stream().map(WeftException::getMessage).collect(Collectors.joining("\n"));
    if (!refusals.stream().allMatch(YarnStyleFailure::isMissing)) {
      throw WeftException.invalidRequest(problems);
    } else if (ended.isEmpty()) {
      throw new YarnStyleFailure("", WeftException.invalidRequest(problems));
    } else if (!refusals.isEmpty()) {
      FailureHandler.say(problems);
    }
  }

  private ApplicationReport kill(ClusterSession session, ApplicationId id) {
    ApplicationReport before = session.client().report(id);
    format.announce(
        Reports.isFinal(before) ? alreadyFinished(before) : "Killing application " + id);
    return Reports.isFinal(before) ? before : session.client().kill(id, "");
  }

  private void print(
      ClusterSession session, ApplicationReport report, String piped, String onTerminal) {
    format.print(
        () -> piped, () -> PlainText.oneLine(onTerminal), () -> session.json().application(report));
  }

  private static String killNote(ApplicationReport report) {
    return report.getState() == ApplicationState.KILLED
        ? "Killed " + ApplicationId.from(report.getId()) + "."
        : alreadyFinished(report);
  }

  private static String alreadyFinished(ApplicationReport report) {
    return "Application " + ApplicationId.from(report.getId()) + " has already finished ";
  }
}
