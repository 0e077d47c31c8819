package io.weft.system.spine;

import io.weft.system.cluster.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Seeded text in several files, with the count of every word in it. */
record Corpus(Path folder, Map<String, Integer> counts) {
  private static final int WORDS_PER_LINE = 12;

  static Corpus write(Workspace workspace, int files, int wordsPerFile) {
    Path folder = workspace.newPath("corpus");
    Random random = new Random(1);
    Map<String, Integer> counts = new TreeMap<>();
    for (int file = 0; file < files; file++) {
      StringBuilder text = new StringBuilder();
      for (int i = 1; i <= wordsPerFile; i++) {
        // A few words are common and most are rare, as in real text.
        String word = "w" + Integer.toString(random.nextInt(1 << random.nextInt(1, 24)), 36);
        counts.merge(word, 1, Integer::sum);
        text.append(word).append(i % WORDS_PER_LINE == 0 ? '\n' : ' ');
      }
      workspace.write(folder.resolve(file + ".txt"), text.toString());
    }
    return new Corpus(folder, counts);
  }

  /** What a word count must write, in any order of parts. */
  List<String> expectedLines() {
    return counts.entrySet().stream().map(word -> word.getKey() + "\t" + word.getValue()).toList();
  }
}
