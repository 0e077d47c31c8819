package io.weft.cli.demo;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;

/** The most frequent words in a word count's output, of which it holds no more than it shows. */
final class TopWords {
  private static final int SHOWN = 10;
  private static final int BAR_WIDTH = 40;

  record Count(String word, @JsonProperty("count") long times) {}

  record Summary(long words, long distinct, List<Count> top) {}

  private static final Comparator<Count> RAREST_FIRST =
      Comparator.comparingLong(Count::times).thenComparing(Count::word, Comparator.reverseOrder());

  private final PriorityQueue<Count> top = new PriorityQueue<>(RAREST_FIRST);
  private long distinct;
  private long total;

  private TopWords() {}

  static TopWords in(Path output) throws IOException {
    TopWords words = new TopWords();
    try (DirectoryStream<Path> parts = Files.newDirectoryStream(output, "part-*")) {
      for (Path part : parts) {
        try (BufferedReader reader = Files.newBufferedReader(part)) {
          reader.lines().forEach(words::add);
        }
      }
    }
    return words;
  }

  private void add(String line) {
    int tab = line.lastIndexOf('\t');
    Count count = new Count(line.substring(0, tab), Long.parseLong(line.substring(tab + 1)));
    distinct++;
    total += count.times();
    top.add(count);
    if (top.size() > SHOWN) {
      top.remove();
    }
  }

  String chart() {
    List<Count> counts = commonestFirst();
    StringBuilder chart =
        new StringBuilder(String.format(Locale.ROOT, "%,d words, %,d distinct", total, distinct));
    for (Count count : counts) {
      String bar = "#".repeat((int) Math.max(1, count.times() * BAR_WIDTH / counts.get(0).times()));
      chart.append(
          String.format(Locale.ROOT, "%n  %-12s %,11d  %s", count.word(), count.times(), bar));
    }
    return chart.toString();
  }

  Summary summary() {
    return new Summary(total, distinct, commonestFirst());
  }

  private List<Count> commonestFirst() {
    return top.stream().sorted(RAREST_FIRST.reversed()).toList();
  }
}
