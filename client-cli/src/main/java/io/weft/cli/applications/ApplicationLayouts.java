package io.weft.cli.applications;

import io.weft.cli.local.ClusterSession;
import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalDetails;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.output.YarnDetails;
import io.weft.cli.output.YarnTable;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.ApplicationView;
import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Resources;
import io.weft.common.resources.UsageMeasure;
import io.weft.common.text.PlainText;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.ApplicationReport;
import io.weft.proto.FinalStatus;
import io.weft.proto.Preemptions;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;

/** Applications in the layouts of {@code yarn application}, and in those for a terminal. */
public record ApplicationLayouts(ClusterSession session) {
  public TerminalTable<ApplicationReport> terminalTable() {
    return new TerminalTable<ApplicationReport>()
        .text("ID", report -> session.ids().shorten(id(report)))
        .name("NAME", ApplicationReport::getName)
        .name("TYPE", ApplicationReport::getType)
        .text("USER", ApplicationReport::getUser)
        .name("QUEUE", ApplicationReport::getQueue)
        .state("STATE", report -> stateOrResult(new ApplicationView(report)))
        .number("DONE", report -> DisplayFormats.percent(report.getProgress()))
        .number("TIME", report -> new ApplicationView(report).elapsed());
  }

  String yarnTable(List<ApplicationReport> reports) {
    return new YarnTable<ApplicationReport>()
        .column("Application-Id", 30, ApplicationLayouts::id)
        .column("Application-Name", 20, ApplicationReport::getName)
        .column("Application-Type", 20, ApplicationReport::getType)
        .column("User", 10, ApplicationReport::getUser)
        .column("Queue", 10, ApplicationReport::getQueue)
        .column("State", 18, ApplicationReport::getState)
        .column("Final-State", 18, report -> YarnNames.of(report.getFinalStatus()))
        .column("Progress", 15, ApplicationLayouts::progress)
        .column("Tracking-URL", 35, report -> YarnNames.orNotAvailable(trackingUrl(report)))
        .of(reports);
  }

  String yarnDetails(ApplicationReport report) {
    ApplicationView view = new ApplicationView(report);
    ApplicationView.Timeout lifetime = view.lifetime();
    Preemptions preempted = report.getPreemptions();
    return new YarnDetails("Application Report")
            .add("Application-Id", id(report))
            .add("Application-Name", report.getName())
            .add("Application-Type", report.getType())
            .add("User", report.getUser())
            .add("Queue", report.getQueue())
            .add("Application Priority", report.getPriority())
            .add("Start-Time", report.getSubmittedAtMs())
            .add("Finish-Time", report.getFinishedAtMs())
            .add("Progress", progress(report))
            .add("State", report.getState())
            .add("Final-State", view.finalStatus())
            .add("Tracking-URL", YarnNames.orNotAvailable(trackingUrl(report)))
            .add("RPC Port", report.hasMaster() ? report.getMaster().getPort() : -1)
            .add("AM Host", YarnNames.orNotAvailable(report.getMasterNode().getHost()))
            .add(
                "Aggregate Resource Allocation",
                seconds(report.getMemoryMbSeconds(), report.getVcoreSeconds()))
            .add(
                "Aggregate Resource Preempted",
                seconds(preempted.getMemoryMbSeconds(), preempted.getVcoreSeconds()))
            .add("Log Aggregation Status", "N/A")
            .add("Diagnostics", report.getDiagnostics())
            .add("Unmanaged Application", report.getUnmanaged())
            .add("Application Node Label Expression", "<Not set>")
            .add("AM container Node Label Expression", YarnNames.label(report.getLabel()))
        + "\n\tTimeoutType : LIFETIME\tExpiryTime : %s\tRemainingTime : %sseconds\n"
            .formatted(lifetime.expiryTime(), lifetime.remainingTimeInSeconds())
        + report.getSizeAdviceList().stream()
            .map(advice -> "\tSize Advice : " + PlainText.oneLine(advice) + "\n")
            .collect(Collectors.joining());
  }

  TerminalDetails terminalDetails(ApplicationReport report) {
    ApplicationView view = new ApplicationView(report);
    TerminalDetails details =
        new TerminalDetails(id(report))
            .add("Name", report.getName())
            .state(stateOrResult(view))
            .add("Progress", DisplayFormats.percent(report.getProgress()))
            .add("Type", report.getType())
            .add("Tags", String.join(", ", report.getTagsList()))
            .add("User", report.getUser())
            .add("Queue", report.getQueue() + ", priority " + report.getPriority())
            .add("Submitted", LocalTimes.readable(report.getSubmittedAtMs()))
            .add("Time", view.elapsed())
            .add("Killed at", LocalTimes.readable(report.getExpiresAtMs()));
    if (report.hasMasterNode()) {
      details.add(
          "Master",
          "attempt "
              + report.getAttempt().getNumber()
              + " on "
              + NodeId.from(report.getMasterNode()));
    }
    if (report.getRunningContainers() > 0) {
      details.add(
          "Holds",
          Resources.from(report.getAllocated())
              + " in "
              + DisplayFormats.count(report.getRunningContainers(), "container"));
    }
    if (report.getBacklog().getContainers() > 0) {
      details.add(
          "Waits for", DisplayFormats.count(report.getBacklog().getContainers(), "container"));
    }
    return details
        .add("Charged", seconds(report.getMemoryMbSeconds(), report.getVcoreSeconds()))
        .add("Usage", UsageMeasure.describe(report.getUsage()))
        .add("Sizes", String.join("\n", report.getSizeAdviceList()))
        .add("Master's size", report.getMasterGrowth())
        .add("Page", session.links().tracking(id(report)))
        .add("Diagnostics", report.getDiagnostics());
  }

  /** The application's own, as YARN's command prints it, or else its page. */
  private String trackingUrl(ApplicationReport report) {
    return report.getTrackingUrl().isEmpty()
        ? session.links().tracking(id(report))
        : report.getTrackingUrl();
  }

  private static ApplicationId id(ApplicationReport report) {
    return ApplicationId.from(report.getId());
  }

  /** Its result once it has one, since FINISHED does not say whether it succeeded. */
  private static String stateOrResult(ApplicationView view) {
    return view.report().getFinalStatus() == FinalStatus.FINAL_UNDEFINED
        ? view.report().getState().name()
        : view.finalStatus();
  }

  private static String seconds(long memoryMbSeconds, long vcoreSeconds) {
    return memoryMbSeconds + " MB-seconds, " + vcoreSeconds + " vcore-seconds";
  }

  private static String progress(ApplicationReport report) {
    long hundredths = Math.round(new ApplicationView(report).progress() * 10_000.0);
    return BigDecimal.valueOf(hundredths, 2).stripTrailingZeros().toPlainString() + "%";
  }
}
