package io.weft.common.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.containers.RolledLog;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.text.PlainText;
import io.weft.common.web.DisplayFormats;

/** The lines that {@code yarn logs}, and a NodeManager's REST API, put around a log. */
public record YarnLogFrame(ContainerId container, NodeId node, String name) {
  public static String title(ContainerId container, NodeId node) {
    return "Container: " + container + " on " + node;
  }

  public static String aggregationType(boolean aggregated) {
    return aggregated ? "AGGREGATED" : "LOCAL";
  }

  public byte[] head(boolean aggregated, long modifiedAtMs, long sizeBytes) {
    String title = title(container, node);
    return """
        %s
        LogAggregationType: %s
        %s
        LogType:%s
        LogLastModifiedTime:%s
        LogLength:%s
        LogContents:
        """
        .formatted(
            title,
            aggregationType(aggregated),
            "=".repeat(title.length()),
            type(),
            DisplayFormats.yarnTime(modifiedAtMs),
            sizeBytes)
        .getBytes(UTF_8);
  }

  public byte[] foot() {
    String end = "End of LogType:" + type();
    return ("\n" + end + "\n" + "*".repeat(end.length() + 50) + "\n\n").getBytes(UTF_8);
  }

  private String type() {
    return PlainText.oneLine(RolledLog.plainName(name));
  }
}
