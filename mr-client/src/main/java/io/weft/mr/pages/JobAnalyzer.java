package io.weft.mr.pages;

import static io.weft.common.web.DisplayFormats.bytes;
import static io.weft.common.web.DisplayFormats.count;
import static io.weft.common.web.DisplayFormats.decimal;
import static io.weft.common.web.DisplayFormats.duration;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Sizes;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.mr.RunState;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Looks over the attempts of one kind of task. Small effects are not worth a word. */
final class JobAnalyzer {
  /** What the attempts alone do not tell, since some tasks may have had none. */
  record JobSize(int maps, int reducers, long shuffledRecords) {}

  static final String SKEWED = "input is skewed";
  static final String OVERSIZED = "containers are far larger than they need";

  private static final double SKEW_RATIO = 3;
  private static final long LEAST_SKEW_RECORDS = 10_000;
  private static final double STRAGGLER_RATIO = 2;
  private static final double LIKE_INPUT_RATIO = 1.5;
  private static final long LEAST_DELAY_MS = 5_000;
  private static final double RESPILL_RATIO = 1.5;
  private static final double LEAST_CONTAINER_USE = 0.35;
  private static final long LEAST_SAVING_MB = 1024;
  private static final long SIZE_STEP_MB = 256;
  private static final double MOST_COLLECTION_SHARE = 0.25;

  private final JobSize size;

  /** For each task that has had an attempt, the one that tells most of its input. */
  private final Collection<AttemptRow> tasks;

  /** Those that succeeded. */
  private final List<AttemptRow> runs;

  private final List<AttemptRow> running;
  private final String noun;

  /** As in mapreduce.map.memory.mb. */
  private final String keyWord;

  private JobAnalyzer(List<AttemptRow> all, boolean maps, JobSize size) {
    this.size = size;
    Comparator<AttemptRow> telling =
        Comparator.comparing(AttemptRow::knowsLoad)
            .thenComparingLong(AttemptRow::load)
            .thenComparing(run -> run.state() == RunState.RUN_SUCCEEDED)
            .thenComparing(AttemptRow::isRunning);
    this.tasks =
        all.stream()
            .filter(run -> run.isMap() == maps)
            .collect(
                Collectors.toMap(
                    run -> run.id().task().index(), run -> run, BinaryOperator.maxBy(telling)))
            .values();
    this.runs =
        all.stream()
            .filter(run -> run.isMap() == maps && run.state() == RunState.RUN_SUCCEEDED)
            .toList();
    // A reducer that runs may only be waiting for the maps.
    this.running =
        all.stream()
            .filter(run -> maps && run.isMap() && run.state() == RunState.RUN_RUNNING)
            .toList();
    this.noun = maps ? "map" : "reducer";
    this.keyWord = maps ? "map" : "reduce";
  }

  static List<Finding> in(List<AttemptRow> all, JobSize size) {
    return Stream.of(true, false)
        .flatMap(maps -> new JobAnalyzer(all, maps, size).all())
        .flatMap(Optional::stream)
        .toList();
  }

  private Stream<Optional<Finding>> all() {
    return runs.isEmpty()
        ? Stream.of(skew())
        : Stream.of(
            skew(), stragglers(), overdue(), spills(), oversizedContainers(), garbageCollection());
  }

  private Optional<Finding> skew() {
    if (tasks.isEmpty()) {
      return Optional.empty();
    }
    AttemptRow largest = Collections.max(tasks, Comparator.comparingLong(AttemptRow::load));
    OptionalLong typical = typicalLoadBesides(largest);
    if (typical.isEmpty()
        || largest.load() < SKEW_RATIO * typical.getAsLong()
        || largest.load() - typical.getAsLong() < LEAST_SKEW_RECORDS) {
      return Optional.empty();
    }
    return found(
        "The %ss' %s".formatted(noun, SKEWED),
        skewEvidence(largest, typical.getAsLong()),
        largest.isMap()
            ? "Make the splits more even. A large file that cannot be split, such as gzip, is the"
                + " usual cause."
            : "A few keys hold most of the records. Add a combiner, or spread the commonest keys"
                + " over several reducers.");
  }

  /**
   * Small tasks finish first, so those that are known are no fair sample. A task whose input is not
   * known yet could be the largest of all.
   */
  private OptionalLong typicalLoadBesides(AttemptRow largest) {
    int others = (largest.isMap() ? size.maps() : size.reducers()) - 1;
    // A file's last split is often small, so two maps say nothing.
    if (others < (largest.isMap() ? 2 : 1)) {
      return OptionalLong.empty();
    }
    long[] known =
        tasks.stream()
            .filter(run -> run.knowsLoad() && !run.id().equals(largest.id()))
            .mapToLong(AttemptRow::load)
            .sorted()
            .toArray();
    if (!largest.isMap() && known.length < others) {
      return OptionalLong.of(Math.max(0, size.shuffledRecords() - largest.load()) / others);
    }
    return others / 2 < known.length ? OptionalLong.of(known[others / 2]) : OptionalLong.empty();
  }

  private static String skewEvidence(AttemptRow run, long typical) {
    String task = capitalized(run.task());
    String read = count(input(run), "record");
    if (run.state() == RunState.RUN_SUCCEEDED) {
      return "%s read %s and worked for %s, where a typical one read %s."
          .formatted(task, read, duration(run.workedMs()), count(typical));
    }
    if (!run.knowsLoad()) {
      return "%s %s read %s without finishing, where a typical one has %s in all."
          .formatted(task, run.isRunning() ? "has" : "had", read, count(typical));
    }
    String load = count(run.load(), "record");
    return run.isRunning()
        ? "%s has %s to read, where a typical one has %s. It has read %s so far."
            .formatted(task, load, count(typical), count(input(run)))
        : "%s had %s to read, where a typical one had %s. It was stopped after %s."
            .formatted(task, load, count(typical), count(input(run)));
  }

  private Optional<Finding> stragglers() {
    long usualMs = median(runs, AttemptRow::workedMs);
    long usualInput = median(runs, JobAnalyzer::input);
    List<AttemptRow> slow =
        runs.stream()
            .filter(run -> isSlow(run, usualMs))
            .filter(run -> input(run) <= LIKE_INPUT_RATIO * usualInput)
            .toList();
    if (slow.isEmpty()) {
      return Optional.empty();
    }
    AttemptRow slowest = Collections.max(slow, Comparator.comparingLong(AttemptRow::workedMs));
    NodeId node = slowest.node();
    boolean blamesNode =
        slow.size() > 1
            && slow.stream().allMatch(run -> run.node().equals(node))
            && runs.stream().anyMatch(run -> !run.node().equals(node));
    return found(
        count(slow.size(), noun) + " straggled",
        "%s worked for %s on %s, where a typical one took %s over about as many records."
            .formatted(
                capitalized(slowest.task()), duration(slowest.workedMs()), node, duration(usualMs)),
        blamesNode
            ? "All of them ran on that node, so look at its disks and load."
            : "Look for records that are costly to process, or for a slow service that it calls.");
  }

  private Optional<Finding> overdue() {
    long usualMs = median(runs, AttemptRow::elapsedMs);
    List<AttemptRow> slow = running.stream().filter(run -> isSlow(run, usualMs)).toList();
    return slow.stream()
        .max(Comparator.comparingLong(AttemptRow::elapsedMs))
        .map(
            slowest ->
                new Finding(
                    count(slow.size(), noun) + " overdue",
                    "%s has run for %s on %s, where a typical one finished in %s."
                        .formatted(
                            capitalized(slowest.task()),
                            duration(slowest.elapsedMs()),
                            slowest.node(),
                            duration(usualMs)),
                    "Its bar on the timeline leads to its log."));
  }

  private static boolean isSlow(AttemptRow run, long usualMs) {
    return run.workedMs() >= STRAGGLER_RATIO * usualMs
        && run.workedMs() - usualMs >= LEAST_DELAY_MS;
  }

  private Optional<Finding> spills() {
    List<AttemptRow> respilled =
        runs.stream()
            .filter(run -> run.isMap() && run.figures().shuffledRecords() > 0)
            .filter(
                run ->
                    run.figures().spilledRecords()
                        >= RESPILL_RATIO * run.figures().shuffledRecords())
            .toList();
    if (respilled.isEmpty()) {
      return Optional.empty();
    }
    long written = sum(respilled, run -> run.figures().shuffledRecords());
    long spilled = sum(respilled, run -> run.figures().spilledRecords());
    return found(
        count(respilled.size(), noun) + " spilled needlessly",
        "%s went to disk for an output of %s, which is %s times as many."
            .formatted(
                count(spilled, "record"), count(written), decimal((double) spilled / written)),
        "Raise mapreduce.task.io.sort.mb, or make the splits smaller. The largest map emitted %s."
            .formatted(bytes(max(respilled, run -> run.figures().outputBytes()))));
  }

  private Optional<Finding> oversizedContainers() {
    List<AttemptRow> inWorkers = runs.stream().filter(run -> run.containerMb() > 0).toList();
    long containerMb = max(inWorkers, AttemptRow::containerMb);
    long peakBytes = max(inWorkers, run -> run.figures().peakBytes());
    long peakMb = peakBytes / Sizes.MEBIBYTE;
    long enoughMb = (2 * peakMb / SIZE_STEP_MB + 1) * SIZE_STEP_MB;
    // Some have run out of memory and grown, perhaps for a child process that no JVM's peak shows.
    boolean differ = inWorkers.stream().anyMatch(run -> run.containerMb() != containerMb);
    if (peakMb <= 0
        || differ
        || peakMb > LEAST_CONTAINER_USE * containerMb
        || containerMb - enoughMb < LEAST_SAVING_MB) {
      return Optional.empty();
    }
    return found(
        "The %ss' %s".formatted(noun, OVERSIZED),
        "Each has %s, and no %s's JVM used more than %s."
            .formatted(Sizes.ofMebibytes(containerMb), noun, bytes(peakBytes)),
        "Try mapreduce.%s.memory.mb=%d, plus what any child processes need, so that more run at once."
            .formatted(keyWord, enoughMb));
  }

  private Optional<Finding> garbageCollection() {
    long collectionMs = sum(runs, run -> run.figures().collectionMs());
    double share = DisplayFormats.fraction(collectionMs, sum(runs, AttemptRow::elapsedMs));
    if (share <= MOST_COLLECTION_SHARE || collectionMs < LEAST_DELAY_MS) {
      return Optional.empty();
    }
    return found(
        "The %ss are short of heap".formatted(noun),
        "Collecting garbage took %s, which is %s of their time."
            .formatted(duration(collectionMs), DisplayFormats.percent(share)),
        "Raise mapreduce.%s.memory.mb, or keep less in memory.".formatted(keyWord));
  }

  private static Optional<Finding> found(String title, String evidence, String advice) {
    return Optional.of(new Finding(title, evidence, advice));
  }

  private static long input(AttemptRow run) {
    return run.figures().inputRecords();
  }

  private static long median(List<AttemptRow> runs, ToLongFunction<AttemptRow> figure) {
    return runs.stream().mapToLong(figure).sorted().toArray()[(runs.size() - 1) / 2];
  }

  private static long sum(List<AttemptRow> runs, ToLongFunction<AttemptRow> figure) {
    return runs.stream().mapToLong(figure).sum();
  }

  private static long max(List<AttemptRow> runs, ToLongFunction<AttemptRow> figure) {
    return runs.stream().mapToLong(figure).max().orElse(0);
  }

  private static String capitalized(String text) {
    return Character.toUpperCase(text.charAt(0)) + text.substring(1);
  }
}
