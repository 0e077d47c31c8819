package io.weft.cli.why;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.output.TerminalColours;
import io.weft.cli.why.FailureDiagnosis.LogExcerpt;
import io.weft.common.ids.ApplicationId;
import io.weft.common.reports.ApplicationJson;
import io.weft.common.reports.YarnNames;
import io.weft.common.text.PlainText;
import io.weft.proto.ApplicationReport;
import io.weft.proto.Explanation;
import io.weft.proto.FinalStatus;
import io.weft.sdk.client.LogName;
import io.weft.sdk.client.Reports;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "why", description = "Say what an application waits for, or what it died of.")
public final class WhyCommand extends SessionCommand {
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record ExplanationJson(
      @JsonUnwrapped ApplicationJson.Application application,
      List<String> reasons,
      @Nullable String rootCause,
      @Nullable LogJson log) {}

  record LogJson(String containerId, String nodeId, String fileName, List<String> lines) {}

  @Parameters(paramLabel = "APP", description = "An application's id, its end, or a job's id.")
  private String application = "";

  @Override
  protected void run(ClusterSession session) throws IOException {
    Explanation explanation = session.client().explain(session.ids().application(application));
    ApplicationReport report = explanation.getReport();
    Optional<FailureDiagnosis> diagnosis =
        report.getFinalStatus() == FinalStatus.FINAL_FAILED
            ? Optional.of(FailureDiagnosis.of(session, report))
            : Optional.empty();
    diagnosis.ifPresent(found -> found.problems().forEach(FailureHandler::say));
    format.print(() -> text(explanation, diagnosis), () -> json(session, explanation, diagnosis));
  }

  private static String text(Explanation explanation, Optional<FailureDiagnosis> diagnosis) {
    ApplicationReport report = explanation.getReport();
    Optional<LogExcerpt> excerpt = diagnosis.flatMap(FailureDiagnosis::excerpt);
    StringBuilder text =
        new StringBuilder(ApplicationId.from(report.getId()) + " " + stateInWords(report) + ".");
    for (String reason : explanation.getReasonsList()) {
      text.append("\n\t")
          .append(PlainText.indented(excerpt.isPresent() ? start(reason) : reason.strip()));
    }
    for (String problem : explanation.getNodeProblemsList()) {
      text.append("\n\t")
          .append(PlainText.indented(excerpt.isPresent() ? start(problem) : problem));
    }
    if (allReasons(explanation).isEmpty() && !Reports.isFinal(report)) {
      text.append(" It waits for nothing.");
    }
    diagnosis.ifPresent(
        found ->
            text.append("\n\nRoot cause: ")
                .append(TerminalColours.RED.on(PlainText.oneLine(found.cause()))));
    excerpt.ifPresent(found -> text.append("\n\n").append(text(found)));
    return text.toString();
  }

  /** The rest may be a whole stack trace, which the log has too and which would bury the cause. */
  private static String start(String reason) {
    return reason.strip().lines().findFirst().orElse("");
  }

  private static String text(LogExcerpt excerpt) {
    LogName log = excerpt.log();
    String heading = "%s of %s on %s:".formatted(log.file(), log.container(), log.node());
    StringBuilder text = new StringBuilder(TerminalColours.BOLD.on(PlainText.oneLine(heading)));
    for (int i = 0; i < excerpt.lines().size(); i++) {
      String line = PlainText.indented(excerpt.lines().get(i));
      text.append(excerpt.isError(i) ? "\n> " + TerminalColours.RED.on(line) : "\n  " + line);
    }
    return text.append("\n\n'weft logs " + log.container() + "' has the rest.").toString();
  }

  private static ExplanationJson json(
      ClusterSession session, Explanation explanation, Optional<FailureDiagnosis> diagnosis) {
    return new ExplanationJson(
        session.json().application(explanation.getReport()),
        allReasons(explanation),
        diagnosis.map(FailureDiagnosis::cause).orElse(null),
        diagnosis.flatMap(FailureDiagnosis::excerpt).map(WhyCommand::json).orElse(null));
  }

  private static List<String> allReasons(Explanation explanation) {
    return Stream.concat(
            explanation.getReasonsList().stream(), explanation.getNodeProblemsList().stream())
        .toList();
  }

  private static LogJson json(LogExcerpt excerpt) {
    LogName log = excerpt.log();
    return new LogJson(
        log.container().toString(), log.node().toString(), log.file(), excerpt.lines());
  }

  private static String stateInWords(ApplicationReport report) {
    if (!Reports.isFinal(report)) {
      return "is " + report.getState().name() + " in queue " + PlainText.oneLine(report.getQueue());
    }
    return switch (report.getFinalStatus()) {
      case FINAL_SUCCEEDED -> "succeeded";
      case FINAL_FAILED -> "failed";
      case FINAL_KILLED -> "was killed";
      default -> "finished with the final status " + YarnNames.of(report.getFinalStatus());
    };
  }
}
