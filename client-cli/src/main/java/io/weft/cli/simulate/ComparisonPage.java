package io.weft.cli.simulate;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.weft.cli.simulate.ReplayComparison.Figure;
import io.weft.cli.simulate.ReplayComparison.Side;
import io.weft.rm.scheduler.replay.ReplayResult.QueueResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** A comparison as one HTML file, which loads nothing else and has no script. */
public record ComparisonPage(ReplayComparison comparison) {
  private static final int MOST_CHARTS = 24;

  static String html(ReplayComparison comparison) {
    StringOutput html = new StringOutput();
    TemplateEngine.createPrecompiled(
            null, ContentType.Html, ComparisonPage.class.getClassLoader(), "io.weft.generated.cli")
        .render("comparison.jte", new ComparisonPage(comparison), html);
    return html.toString();
  }

  public List<Side> sides() {
    return List.of(comparison.today(), comparison.proposed());
  }

  /** The bars of one column share a scale. */
  public double largest(Figure figure) {
    return comparison.queues().stream()
        .flatMap(path -> sides().stream().map(side -> figure.of(side, path)))
        .reduce(Double.MIN_NORMAL, Math::max);
  }

  /** The queues that hold the most. */
  public List<String> charted() {
    List<String> paths = new ArrayList<>(comparison.queues());
    Set<String> largest =
        paths.stream()
            .sorted(
                Comparator.comparingDouble(
                    path ->
                        -Figure.USE.of(comparison.today(), path)
                            - Figure.USE.of(comparison.proposed(), path)))
            .limit(MOST_CHARTS)
            .collect(Collectors.toSet());
    paths.retainAll(largest);
    return paths;
  }

  public long elapsedMs() {
    return Math.max(
        1,
        Math.max(
            comparison.today().result().elapsedMs(), comparison.proposed().result().elapsedMs()));
  }

  /** The top of a queue's chart. */
  public long topMb(String path) {
    return sides().stream()
        .flatMap(side -> side.queue(path).stream())
        .mapToLong(QueueResult::peakMemoryMb)
        .reduce(1, Math::max);
  }

  /** The outline of the memory that the queue held, in a box of 1000 by 100. */
  public String outline(Side side, String path) {
    StringBuilder outline = new StringBuilder("M0 100");
    side.queue(path)
        .ifPresent(
            queue -> {
              long topMb = topMb(path);
              long atMs = 0;
              for (double heldMb : queue.memoryOverTimeMb()) {
                atMs = Math.min(atMs + queue.stepMs(), side.result().elapsedMs());
                outline.append(
                    String.format(
                        Locale.ROOT,
                        "V%.1fH%.1f",
                        100 - 100 * heldMb / topMb,
                        1000.0 * atMs / elapsedMs()));
              }
            });
    return outline.append("V100").toString();
  }
}
