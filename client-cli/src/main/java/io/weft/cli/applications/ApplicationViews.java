package io.weft.cli.applications;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.weft.cli.output.Details;
import io.weft.cli.output.Json;
import io.weft.cli.output.Measure;
import io.weft.cli.output.Table;
import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;
import io.weft.proto.ApplicationReport;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;

/** An application's report in the layouts of {@code yarn application}. */
final class ApplicationViews {
  private ApplicationViews() {}

  static String table(List<ApplicationReport> reports) {
    return new Table<ApplicationReport>()
        .column("Application-Id", 30, report -> ApplicationId.from(report.getId()))
        .column("Application-Name", 20, ApplicationReport::getName)
        .column("Application-Type", 20, ApplicationReport::getType)
        .column("User", 10, ApplicationReport::getUser)
        .column("Queue", 10, ApplicationReport::getQueue)
        .column("State", 18, ApplicationReport::getState)
        .column("Final-State", 18, ApplicationViews::finalState)
        .column("Progress", 15, ApplicationViews::progress)
        .column("Tracking-URL", 35, report -> orNotAvailable(report.getTrackingUrl()))
        .of(reports);
  }

  static Details details(ApplicationReport report) {
    return new Details("Application Report")
        .add("Application-Id", ApplicationId.from(report.getId()))
        .add("Application-Name", report.getName())
        .add("Application-Type", report.getType())
        .add("User", report.getUser())
        .add("Queue", report.getQueue())
        .add("Application Priority", report.getPriority())
        .add("Start-Time", report.getSubmittedAtMs())
        .add("Finish-Time", report.getFinishedAtMs())
        .add("Progress", progress(report))
        .add("State", report.getState())
        .add("Final-State", finalState(report))
        .add("Tracking-URL", orNotAvailable(report.getTrackingUrl()))
        .add("RPC Port", report.hasMaster() ? report.getMaster().getPort() : -1)
        .add("AM Host", orNotAvailable(report.getMasterNode().getHost()))
        .add(
            "Aggregate Resource Allocation",
            report.getMemoryMbSeconds()
                + " MB-seconds, "
                + report.getVcoreSeconds()
                + " vcore-seconds")
        .add("Running Containers", report.getRunningContainers())
        .add("Allocated", Resources.from(report.getAllocated()))
        .add("Usage", Measure.describe(report.getUsage()))
        .add("Diagnostics", report.getDiagnostics());
  }

  static ObjectNode json(ApplicationReport report) {
    return Json.object()
        .put("id", ApplicationId.from(report.getId()).toString())
        .put("name", report.getName())
        .put("applicationType", report.getType())
        .put("applicationTags", String.join(",", report.getTagsList()))
        .put("user", report.getUser())
        .put("queue", report.getQueue())
        .put("priority", report.getPriority())
        .put("state", report.getState().name())
        .put("finalStatus", finalState(report))
        .put("progress", report.getProgress() * 100)
        .put("diagnostics", report.getDiagnostics())
        .put("trackingUrl", report.getTrackingUrl())
        .put("startedTime", report.getSubmittedAtMs())
        .put("launchTime", report.getLaunchedAtMs())
        .put("finishedTime", report.getFinishedAtMs())
        .put("allocatedMB", report.getAllocated().getMemoryMb())
        .put("allocatedVCores", report.getAllocated().getVcores())
        .put("runningContainers", report.getRunningContainers())
        .put("memorySeconds", report.getMemoryMbSeconds())
        .put("vcoreSeconds", report.getVcoreSeconds())
        .set("usage", Json.of(report.getUsage()));
  }

  private static String finalState(ApplicationReport report) {
    return report.getFinalStatus().name().substring("FINAL_".length());
  }

  private static String progress(ApplicationReport report) {
    return new DecimalFormat("0.##%", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(report.getProgress());
  }

  private static String orNotAvailable(String value) {
    return value.isEmpty() ? "N/A" : value;
  }
}
