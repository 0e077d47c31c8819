package io.weft.cli.simulate;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import io.weft.common.text.PlainText;
import io.weft.common.web.DisplayFormats;
import io.weft.rm.scheduler.replay.ReplayResult;
import io.weft.rm.scheduler.replay.ReplayResult.QueueResult;
import io.weft.rm.scheduler.replay.ReplayResult.Setback;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Two replays of the same work, in the words and figures that the text and the page share. */
public record ReplayComparison(
    int applications,
    long tasks,
    long firstSubmittedAtMs,
    long lastSubmittedAtMs,
    long starvedAfterMs,
    Side today,
    Side proposed) {

  /** The JSON names all who fare badly. */
  private static final int MOST_SETBACKS_SHOWN = 10;

  public record Side(String configuration, ReplayResult result) {
    /** Empty if it had no application. */
    public Optional<QueueResult> queue(String path) {
      return Optional.ofNullable(result.queues().get(path));
    }

    public String summary() {
      return "%s, on %s. It takes %s."
          .formatted(
              configuration,
              DisplayFormats.count(result.nodes(), "node"),
              DisplayFormats.duration(result.elapsedMs()));
    }
  }

  /** A column. */
  public enum Figure {
    APPLICATIONS("Applications"),
    MEDIAN_WAIT("Median wait"),
    P95_WAIT("95% wait"),
    MEAN_WAIT("Mean wait"),
    USE("Use"),
    PREEMPTIONS("Preemptions");

    private final String heading;

    Figure(String heading) {
      this.heading = heading;
    }

    public String heading() {
      return heading;
    }

    public double of(Side side, String path) {
      return side.queue(path).map(queue -> of(queue, side.result())).orElse(0.0);
    }

    private double of(QueueResult queue, ReplayResult whole) {
      return switch (this) {
        case APPLICATIONS -> queue.applications();
        case MEDIAN_WAIT -> (double) queue.waits().medianMs();
        case P95_WAIT -> (double) queue.waits().p95Ms();
        case MEAN_WAIT -> (double) queue.waits().meanMs();
        case USE -> queue.meanMemoryMb() / whole.memoryMb();
        case PREEMPTIONS -> (double) queue.preemptions();
      };
    }

    public String text(Side side, String path) {
      double value = of(side, path);
      if (side.queue(path).isEmpty()) {
        return "-";
      }
      return switch (this) {
        case APPLICATIONS, PREEMPTIONS -> DisplayFormats.count(Math.round(value));
        case USE -> DisplayFormats.percent(value);
        case MEDIAN_WAIT, P95_WAIT, MEAN_WAIT ->
            side.queue(path).get().containers() == 0
                ? "-"
                : DisplayFormats.duration(Math.round(value));
      };
    }
  }

  public String summary() {
    return "%s with %s, submitted over %s."
        .formatted(
            DisplayFormats.count(applications, "application"),
            DisplayFormats.count(tasks, "task"),
            DisplayFormats.duration(lastSubmittedAtMs - firstSubmittedAtMs));
  }

  /** Of both sides, with each parent before its children. */
  public List<String> queues() {
    return Sets.union(today.result().queues().keySet(), proposed.result().queues().keySet())
        .stream()
        .sorted(Comparator.comparing(path -> path.replace('.', '\0')))
        .toList();
  }

  /** A paragraph for each user and queue. */
  public List<String> setbacks(Side side) {
    List<Setback> all = side.result().setbacks();
    List<String> lines =
        new ArrayList<>(all.stream().limit(MOST_SETBACKS_SHOWN).map(this::describe).toList());
    if (all.size() > lines.size()) {
      lines.add(
          "And %s more, which --json lists."
              .formatted(DisplayFormats.count(all.size() - lines.size())));
    }
    return lines;
  }

  private String describe(Setback setback) {
    String fate =
        switch (setback.kind()) {
          case REFUSED -> "would be refused";
          case KILLED -> "would be killed";
          case STARVED ->
              "would starve, with no task for " + DisplayFormats.duration(starvedAfterMs);
          case UNFINISHED -> "would never finish";
        };
    return PlainText.oneLine(
        "User %s: %s%s %s. %s%s%s: %s"
            .formatted(
                setback.user(),
                DisplayFormats.count(setback.applications(), "application"),
                setback.queue().isEmpty() ? "" : " in " + setback.queue(),
                fate,
                setback.applications() == 1 ? "It is " : "The first is ",
                setback.firstId(),
                setback.firstName().isEmpty()
                    ? ""
                    : " (" + Ascii.truncate(setback.firstName(), 40, "...") + ")",
                setback.firstReason()));
  }
}
