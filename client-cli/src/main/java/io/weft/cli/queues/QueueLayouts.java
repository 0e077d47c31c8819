package io.weft.cli.queues;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.Streams;
import io.weft.cli.output.TerminalDetails;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.output.UsageBars;
import io.weft.cli.output.YarnDetails;
import io.weft.common.reports.QueueFigures;
import io.weft.common.reports.SchedulerJson;
import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.common.text.PlainText;
import io.weft.proto.LabelShare;
import io.weft.proto.QueueRules;
import io.weft.proto.QueueStatus;
import io.weft.proto.ResourcesProto;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Queues in the layouts of {@code yarn queue}, and in those for a terminal. */
public final class QueueLayouts {
  private QueueLayouts() {}

  /** A queue's share of one label, or of the nodes that have none. */
  private record Line(QueueStatus queue, LabelShare share) {
    /** What is said of the whole queue goes on its first line. */
    Object once(Object value) {
      return share.getLabel().isEmpty() ? value : "";
    }

    String name() {
      String indent = "  ".repeat(CharMatcher.is('.').countIn(queue.getPath()));
      return share.getLabel().isEmpty()
          ? indent + new QueueFigures(queue).name()
          : indent + "  [" + share.getLabel() + "]";
    }
  }

  /** The bar shows memory in use against the queue's maximum. */
  public static String terminalTable(List<QueueStatus> queues) {
    List<Line> lines = new ArrayList<>();
    for (QueueStatus queue : queues) {
      new QueueFigures(queue).shares().forEach(share -> lines.add(new Line(queue, share)));
    }
    return new TerminalTable<Line>()
        .text("QUEUE", Line::name)
        .state("STATE", line -> line.once(line.queue().getState()))
        .text("", line -> bar(line.share()))
        .number("USED", line -> memory(line.share().getUsed()))
        .number("PENDING", line -> memory(line.share().getPending()))
        .number("GUARANTEE", line -> memory(line.share().getGuarantee()))
        .number("MAXIMUM", line -> memory(line.share().getMaximum()))
        .number("RUNNING", line -> line.once(line.queue().getRunningApplications()))
        .number("WAITING", line -> line.once(line.queue().getWaitingApplications()))
        .of(lines, "");
  }

  static String yarnTable(List<QueueStatus> queues) {
    return framed(
        queues.size() + " queues were found",
        List.of(
            "Queue Name",
            "Queue Path",
            "State",
            "Capacity",
            "Current Capacity",
            "Maximum Capacity",
            "Weight",
            "Maximum Parallel Apps"),
        queues.stream().map(QueueLayouts::row).toList());
  }

  static String yarnDetails(QueueStatus queue, String scheduler) {
    YarnDetails details =
        scheduler.equals(SchedulerJson.FAIR)
            ? fairDetails(queue)
            : capacityDetails(queue, scheduler);
    queue.getLabelSharesList().forEach(share -> details.add(subject(share), amounts(share)));
    return details.toString();
  }

  private static YarnDetails capacityDetails(QueueStatus queue, String scheduler) {
    QueueFigures figures = new QueueFigures(queue);
    QueueRules rules = queue.getRules();
    return new YarnDetails("Queue Information")
        .addUnindented("Scheduler Name", scheduler)
        .addUnindented("Queue Name", figures.name())
        .addUnindented("Queue Path", queue.getPath())
        .add("State", queue.getState())
        .add("Capacity", percent(figures.capacity()))
        .add("Current Capacity", percent(figures.usedCapacity()))
        .add("Maximum Capacity", percent(figures.maximumCapacity()))
        .add("Weight", decimal(figures.weight()))
        .add("Maximum Parallel Apps", rules.getMaxRunningApplications())
        .add("Default Node Label expression", YarnNames.label(rules.getDefaultLabel()))
        .add("Accessible Node Labels", String.join(",", queue.getLabelsList()))
        .add("Preemption", rules.getPreemptable() ? "enabled" : "disabled")
        .add("Intra-queue Preemption", rules.getPreemptsWithin() ? "enabled" : "disabled");
  }

  private static YarnDetails fairDetails(QueueStatus queue) {
    return new YarnDetails("Queue Information")
        .addUnindented("Scheduler Name", SchedulerJson.FAIR)
        .addUnindented("Queue Name", queue.getPath())
        .add("Weight", decimal((float) queue.getRules().getShareWeight()))
        .add("State", queue.getState())
        .add("MinResource", fairAmount(queue.getGuarantee()))
        .add("MaxResource", fairAmount(queue.getMaximum()))
        .add("ReservedResource", fairAmount(queue.getBacklog().getReserved()))
        .add("Queue Preemption", queue.getRules().getPreemptable() ? "enabled" : "disabled");
  }

  private static String fairAmount(ResourcesProto amount) {
    return "<memory : " + amount.getMemoryMb() + ", vCores:" + amount.getVcores() + ">";
  }

  static TerminalDetails terminalDetails(QueueStatus queue) {
    TerminalDetails details =
        new TerminalDetails(queue.getPath())
            .state(queue.getState().name())
            .add("Configured", queue.getShares())
            .add("Guarantee", Resources.from(queue.getGuarantee()))
            .add("Maximum", Resources.from(queue.getMaximum()))
            .add("Fair share", Resources.from(queue.getFairShare()))
            .add("Used", Resources.from(queue.getUsed()))
            .add("Pending", Resources.from(queue.getPending()))
            .add(
                "Applications",
                queue.getRunningApplications()
                    + " running, "
                    + queue.getWaitingApplications()
                    + " waiting")
            .add("Node labels", String.join(", ", queue.getLabelsList()));
    queue.getLabelSharesList().forEach(share -> details.add(subject(share), amounts(share)));
    return details;
  }

  private static List<String> row(QueueStatus queue) {
    QueueFigures figures = new QueueFigures(queue);
    return List.of(
        figures.name(),
        queue.getPath(),
        queue.getState().name(),
        percent(figures.capacity()),
        percent(figures.usedCapacity()),
        percent(figures.maximumCapacity()),
        decimal(figures.weight()),
        Integer.toString(queue.getRules().getMaxRunningApplications()));
  }

  private static String bar(LabelShare share) {
    return UsageBars.bar(share.getUsed().getMemoryMb(), share.getMaximum().getMemoryMb());
  }

  private static String subject(LabelShare share) {
    return "On label " + share.getLabel();
  }

  private static String amounts(LabelShare share) {
    return "used %s; pending %s; guarantee %s; maximum %s"
        .formatted(
            Resources.from(share.getUsed()),
            Resources.from(share.getPending()),
            Resources.from(share.getGuarantee()),
            Resources.from(share.getMaximum()));
  }

  private static String memory(ResourcesProto resources) {
    return Sizes.ofMebibytes(resources.getMemoryMb());
  }

  private static String percent(float percent) {
    return decimal(percent) + "%";
  }

  /** YARN writes no zero before the point. */
  private static String decimal(float number) {
    return String.format(Locale.ROOT, "%.2f", number).replaceFirst("^0", "");
  }

  /** The table of {@code yarn queue -list}, whose cells are centred. */
  private static String framed(String title, List<String> headings, List<List<String>> rows) {
    List<List<String>> plain =
        rows.stream().map(row -> row.stream().map(PlainText::oneLine).toList()).toList();
    List<Integer> widths =
        IntStream.range(0, headings.size())
            .mapToObj(
                column ->
                    plain.stream()
                        .map(row -> row.get(column).length())
                        .reduce(headings.get(column).length(), Math::max))
            .toList();
    String rule = rule(widths);
    List<Integer> whole = List.of(rule.length() - "+--+".length());
    List<String> lines = new ArrayList<>();
    lines.addAll(
        List.of(rule(whole), line(List.of(title), whole), rule, line(headings, widths), rule));
    plain.forEach(row -> lines.add(line(row, widths)));
    lines.add(rule);
    return String.join("\n", lines);
  }

  private static String rule(List<Integer> widths) {
    return widths.stream().map("-"::repeat).collect(Collectors.joining("-+-", "+-", "-+"));
  }

  private static String line(List<String> cells, List<Integer> widths) {
    return Streams.zip(cells.stream(), widths.stream(), QueueLayouts::centred)
        .collect(Collectors.joining(" | ", "| ", " |"));
  }

  private static String centred(String text, int width) {
    return Strings.padEnd(" ".repeat((width - text.length()) / 2) + text, width, ' ');
  }
}
