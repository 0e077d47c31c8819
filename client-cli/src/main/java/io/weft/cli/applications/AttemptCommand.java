package io.weft.cli.applications;

import com.google.common.collect.Lists;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.local.ShortIds;
import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalDetails;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.output.YarnDetails;
import io.weft.cli.output.YarnTable;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.WebLinks;
import io.weft.common.reports.YarnNames;
import io.weft.proto.ApplicationAttemptReport;
import io.weft.sdk.client.Reports;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "applicationattempt",
    aliases = "attempt",
    customSynopsis = "weft applicationattempt ACTION [OPTIONS]",
    description = "List, inspect and fail the runs of an application's ApplicationMaster.",
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE)
public final class AttemptCommand extends SessionCommand {
  private static final class Action {
    @Option(
        names = {"-list", "--list"},
        paramLabel = "APP",
        description = "List its attempts.")
    @Nullable String list;

    @Option(
        names = {"-status", "--status"},
        paramLabel = "ATTEMPT",
        description = "Print its report.")
    @Nullable String status;

    @Option(
        names = {"-fail", "--fail"},
        paramLabel = "ATTEMPT",
        description = "Stop its ApplicationMaster. Another starts, if attempts are left.")
    String fail = "";
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Override
  protected void run(ClusterSession session) {
    if (action.list != null) {
      List<ApplicationAttemptReport> attempts =
          session.client().attempts(session.ids().application(action.list));
      format.print(
          () -> yarnTable(attempts, session.links()),
          () -> terminalTable(attempts, session.ids()),
          () -> Lists.transform(attempts, session.json()::attempt));
    } else if (action.status != null) {
      ApplicationAttemptReport attempt = find(session, session.ids().attempt(action.status));
      format.print(
          () -> yarnDetails(attempt, session.links()),
          () -> terminalDetails(attempt),
          () -> session.json().attempt(attempt));
    } else {
      AttemptId id = session.ids().attempt(action.fail);
      format.announce("Failing attempt " + id + " of application " + id.application());
      // As in YARN, it is no error to come too late.
      boolean ended = Reports.isFinal(session.client().report(id.application()));
      if (!ended) {
        session.client().failAttempt(id);
      }
      format.print(
          () -> "",
          () -> ended ? id.application() + " has ended." : "Failed " + id + ".",
          () -> session.json().attempt(find(session, id)));
    }
  }

  private static ApplicationAttemptReport find(ClusterSession session, AttemptId id) {
    String missing = " with id '" + id + "' doesn't exist in RM or Timeline Server.";
    return YarnStyleFailure.ifMissing(
            "Application for AppAttempt" + missing,
            () -> session.client().attempts(id.application()))
        .stream()
        .filter(attempt -> id(attempt).equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new YarnStyleFailure(
                    "Application Attempt" + missing,
                    WeftException.invalidRequest(
                        id + " is not among the application's latest attempts.")));
  }

  private static String yarnTable(List<ApplicationAttemptReport> attempts, WebLinks links) {
    return "Total number of application attempts :"
        + attempts.size()
        + "\n"
        + new YarnTable<ApplicationAttemptReport>()
            .column("ApplicationAttempt-Id", 30, AttemptCommand::id)
            .column("State", 20, ApplicationAttemptReport::getState)
            .column("AM-Container-Id", 35, attempt -> YarnNames.orNotAvailable(container(attempt)))
            .column("Tracking-URL", 35, attempt -> trackingUrl(attempt, links))
            .of(attempts);
  }

  private static String terminalTable(List<ApplicationAttemptReport> attempts, ShortIds ids) {
    return new TerminalTable<ApplicationAttemptReport>()
        .text("ID", attempt -> ids.shorten(id(attempt)))
        .state("STATE", ApplicationAttemptReport::getState)
        .text("NODE", AttemptCommand::node)
        .text("STARTED", attempt -> LocalTimes.readable(attempt.getStartedAtMs()))
        .number("TIME", AttemptCommand::elapsed)
        .name("DIAGNOSTICS", attempt -> attempt.getDiagnostics().lines().findFirst().orElse(""))
        .of(attempts, "It has had no attempt.");
  }

  private static YarnDetails yarnDetails(ApplicationAttemptReport attempt, WebLinks links) {
    return new YarnDetails("Application Attempt Report")
        .add("ApplicationAttempt-Id", id(attempt))
        .add("State", attempt.getState())
        .add("AMContainer", YarnNames.orNotAvailable(container(attempt)))
        .add("Tracking-URL", trackingUrl(attempt, links))
        .add("RPC Port", attempt.hasMaster() ? attempt.getMaster().getPort() : -1)
        .add("AM Host", YarnNames.orNotAvailable(attempt.getMasterNode().getHost()))
        .add("Diagnostics", attempt.getDiagnostics());
  }

  private static TerminalDetails terminalDetails(ApplicationAttemptReport attempt) {
    return new TerminalDetails(id(attempt))
        .state(attempt.getState().name())
        .add("Container", container(attempt))
        .add("Node", node(attempt))
        .add("Started", LocalTimes.readable(attempt.getStartedAtMs()))
        .add("Time", elapsed(attempt))
        .add("Diagnostics", attempt.getDiagnostics());
  }

  private static AttemptId id(ApplicationAttemptReport attempt) {
    return AttemptId.from(attempt.getId());
  }

  private static String container(ApplicationAttemptReport attempt) {
    return attempt.hasMasterContainer()
        ? ContainerId.from(attempt.getMasterContainer()).toString()
        : "";
  }

  private static String node(ApplicationAttemptReport attempt) {
    return attempt.hasMasterNode() ? NodeId.from(attempt.getMasterNode()).toString() : "";
  }

  private static String elapsed(ApplicationAttemptReport attempt) {
    return LocalTimes.elapsed(attempt.getStartedAtMs(), attempt.getFinishedAtMs());
  }

  private static String trackingUrl(ApplicationAttemptReport attempt, WebLinks links) {
    return YarnNames.orNotAvailable(links.tracking(id(attempt).application()));
  }
}
