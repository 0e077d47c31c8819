package io.weft.cli.simulate;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.simulate.ReplayComparison.Figure;
import io.weft.cli.simulate.ReplayComparison.Side;
import io.weft.common.text.PlainText;
import io.weft.rm.scheduler.replay.ReplayResult;
import java.util.List;
import java.util.Map;

/** What {@code weft simulate} prints. */
final class ComparisonText {
  private record QueueJson(
      int applications,
      long containers,
      ReplayResult.Times waits,
      ReplayResult.Times turnarounds,
      long meanMemoryMb,
      long peakMemoryMb,
      long preemptions) {}

  private record SideJson(
      String configuration,
      int nodes,
      long memoryMb,
      long elapsedMs,
      Map<String, QueueJson> queues,
      List<ReplayResult.Setback> setbacks) {}

  private record WholeJson(
      int applications,
      long tasks,
      long firstSubmittedAtMs,
      long lastSubmittedAtMs,
      SideJson today,
      SideJson proposed) {}

  private ComparisonText() {}

  static String of(ReplayComparison comparison) {
    TerminalTable<String> table = new TerminalTable<String>().text("QUEUE", path -> path);
    for (Figure figure : Figure.values()) {
      table =
          table.text(
              Ascii.toUpperCase(figure.heading()),
              path -> {
                String before = figure.text(comparison.today(), path);
                String after = figure.text(comparison.proposed(), path);
                return before.equals(after) ? before : before + " -> " + after;
              });
    }
    List<String> today = comparison.setbacks(comparison.today());
    List<String> proposed = comparison.setbacks(comparison.proposed());
    return String.join(
        "\n",
        comparison.summary(),
        "Today:    " + PlainText.oneLine(comparison.today().summary()),
        "Proposed: " + PlainText.oneLine(comparison.proposed().summary()),
        "",
        table.of(comparison.queues(), "No queue would take any of them."),
        "",
        today.equals(proposed)
            ? setbacks("Either way", today)
            : setbacks("Today", today) + "\n" + setbacks("As proposed", proposed));
  }

  static Object json(ReplayComparison comparison) {
    return new WholeJson(
        comparison.applications(),
        comparison.tasks(),
        comparison.firstSubmittedAtMs(),
        comparison.lastSubmittedAtMs(),
        json(comparison.today()),
        json(comparison.proposed()));
  }

  private static SideJson json(Side side) {
    ReplayResult result = side.result();
    return new SideJson(
        side.configuration(),
        result.nodes(),
        result.memoryMb(),
        result.elapsedMs(),
        Maps.transformValues(
            result.queues(),
            queue ->
                new QueueJson(
                    queue.applications(),
                    queue.containers(),
                    queue.waits(),
                    queue.turnarounds(),
                    Math.round(queue.meanMemoryMb()),
                    queue.peakMemoryMb(),
                    queue.preemptions())),
        result.setbacks());
  }

  private static String setbacks(String side, List<String> lines) {
    return lines.isEmpty()
        ? side + ", nobody is refused or starved."
        : side + ":\n  " + String.join("\n  ", lines);
  }
}
