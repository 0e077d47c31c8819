package io.weft.cli.usage;

import static io.weft.common.reports.UsageFigures.rounded;

import io.weft.cli.output.TerminalTable;
import io.weft.common.reports.UsageFigures;
import io.weft.common.reports.UsageFigures.Row;
import io.weft.common.web.DisplayFormats;
import java.util.ArrayList;
import java.util.List;

/** A report of usage, as text. */
final class UsageLayout {
  private UsageLayout() {}

  static String of(UsageFigures usage) {
    String scope =
        "%s since %s (UTC)"
            .formatted(
                usage.wholeCluster()
                    ? "Usage"
                    : "Your usage, and that of the queues you administer,",
                UsageFigures.dateOf(usage.since()));
    if (usage.rows().isEmpty()) {
      return scope + ": nothing ran.";
    }
    TerminalTable<Row> table = new TerminalTable<>();
    switch (usage.by()) {
      case "queue" -> table.text("QUEUE", Row::queue);
      case "name" -> table.name("NAME", Row::name).text("USER", Row::user);
      default -> table.text("USER", Row::user);
    }
    table
        .number("APPS", row -> DisplayFormats.count(row.hours().applications()))
        .number("GiB-HOURS", row -> rounded(row.hours().allocatedGibHours()))
        .number("USED", row -> rounded(row.hours().usedGibHours()))
        .number("WASTED", row -> rounded(row.hours().wastedGibHours()))
        .number("VCORE-HOURS", row -> rounded(row.hours().allocatedVcoreHours()))
        .number("USED", row -> rounded(row.hours().usedVcoreHours()))
        .number("WASTED", row -> rounded(row.hours().wastedVcoreHours()));
    if (usage.total().allocatedGpuHours() > 0) {
      table
          .number("GPU-HOURS", row -> rounded(row.hours().allocatedGpuHours()))
          .number("USED", row -> rounded(row.hours().usedGpuHours()))
          .number("WASTED", row -> rounded(row.hours().wastedGpuHours()));
    }
    table
        .number("APP WAIT", row -> DisplayFormats.seconds(row.hours().meanApplicationWaitSeconds()))
        .number(
            "CONTAINER WAIT",
            row -> DisplayFormats.seconds(row.hours().meanContainerWaitSeconds()));
    List<Row> rows = new ArrayList<>(usage.rows());
    if (rows.size() > 1) {
      rows.add(
          new Row(usage.by().equals("name") ? "" : "Total", "Total", "Total", "", usage.total()));
    }
    return scope + ". Waits are means.\n\n" + table.of(rows, "");
  }
}
