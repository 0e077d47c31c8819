package io.weft.cli.applications;

import com.fasterxml.jackson.databind.node.TextNode;
import io.weft.cli.local.Clusters;
import io.weft.cli.output.Format;
import io.weft.cli.output.Json;
import io.weft.common.ids.ApplicationId;
import io.weft.common.logging.PlainText;
import io.weft.proto.ApplicationReport;
import io.weft.proto.Explanation;
import io.weft.sdk.client.Reports;
import io.weft.sdk.client.WeftClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "why", description = "Say what an application waits for, or what it died of.")
public final class WhyCommand implements Runnable {
  @Parameters(paramLabel = "APP", description = "An application's id, or a MapReduce job's.")
  private String application = "";

  @Mixin private Format format = new Format();

  @Override
  public void run() {
    ApplicationId id =
        ApplicationId.parse(application.strip().replaceFirst("^job_", "application_"));
    try (WeftClient client = WeftClient.connect(Clusters.existing())) {
      Explanation explanation = client.explain(id);
      format.print(
          () -> text(id, explanation),
          () ->
              ApplicationViews.json(explanation.getReport())
                  .set("reasons", Json.array(explanation.getReasonsList(), TextNode::new)));
    }
  }

  private static String text(ApplicationId id, Explanation explanation) {
    ApplicationReport report = explanation.getReport();
    StringBuilder text = new StringBuilder(id + " " + standing(report) + ".");
    explanation
        .getReasonsList()
        .forEach(reason -> text.append("\n\t").append(PlainText.indented(reason.strip())));
    if (explanation.getReasonsCount() == 0 && !Reports.isFinal(report)) {
      text.append(" It waits for nothing.");
    }
    return text.toString();
  }

  private static String standing(ApplicationReport report) {
    if (!Reports.isFinal(report)) {
      return "is " + report.getState().name() + " in queue " + PlainText.oneLine(report.getQueue());
    }
    return switch (report.getFinalStatus()) {
      case FINAL_SUCCEEDED -> "succeeded";
      case FINAL_FAILED -> "failed";
      case FINAL_KILLED -> "was killed";
      default -> "finished";
    };
  }
}
