package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Configurations.capacity;
import static io.weft.rm.scheduler.Configurations.fair;
import static io.weft.rm.scheduler.Configurations.fifo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.weft.common.resources.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Repeats the runs of yarn-shares.txt, which holds what real YARN made of them. */
class YarnSharesTest {
  private static final int TURNOVERS = 300;

  /** docs/reference/scheduler.md gives the reason for each. */
  private static final Map<String, List<Integer>> WHERE_WEFT_DIFFERS =
      Map.of(
          "a minimum user limit", List.of(30, 30, 30, 10),
          "user weights", List.of(50, 25, 25),
          "preemption for user limits", List.of(50, 50),
          "preemption stops at the user limit", List.of(70, 30),
          "a first master above the user's limit", List.of(1, 1),
          "an included file", List.of(25, 75));

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicTest> steadyStateSharesAreYarnsToWithinAContainer() throws IOException {
    try (InputStream file = getClass().getResourceAsStream("/yarn-shares.txt")) {
      return Splitter.on("\n\n")
          .splitToStream(new String(file.readAllBytes(), StandardCharsets.UTF_8))
          .filter(block -> block.startsWith("layout"))
          .map(block -> block.lines().toList())
          .map(lines -> DynamicTest.dynamicTest(lines.get(0), () -> compare(lines)));
    }
  }

  private void compare(List<String> lines) throws IOException {
    List<String> layout = Splitter.on(' ').limit(6).splitToList(lines.get(0));
    Rig rig = new Rig(configuration(layout.get(1), lines));
    addNodes(rig, layout);
    addLabels(rig, layout, lines);
    List<Integer> onYarn = new ArrayList<>();
    List<List<Job>> jobsByLine = new ArrayList<>();
    List<Integer> tolerances = new ArrayList<>();
    for (String line : lines) {
      List<String> words = Splitter.on(' ').splitToList(line);
      if (words.get(0).matches("job|masters")) {
        jobsByLine.add(
            words.get(0).equals("job") ? submitJob(rig, words) : submitMasters(rig, words));
        onYarn.add(Integer.parseInt(Iterables.getLast(words)));
        tolerances.add(words.get(0).equals("job") ? 1 : 0);
      }
    }
    if (lines.stream().anyMatch(line -> line.startsWith("preempt"))) {
      rig.runSeconds(TURNOVERS);
    } else if (!rest(lines, "job").isEmpty()) {
      turnOver(rig);
    }

    List<Integer> held =
        jobsByLine.stream()
            .map(jobs -> jobs.stream().mapToInt(job -> job.held.size()).sum())
            .toList();
    if (WHERE_WEFT_DIFFERS.containsKey(layout.get(5))) {
      assertThat(held).isEqualTo(WHERE_WEFT_DIFFERS.get(layout.get(5)));
      return;
    }
    for (int job = 0; job < held.size(); job++) {
      assertThat(held.get(job))
          .as("%s against %s", held, onYarn)
          .isCloseTo(onYarn.get(job), within(tolerances.get(job)));
    }
  }

  private static void addNodes(Rig rig, List<String> layout) {
    for (int i = 0; i < Integer.parseInt(layout.get(2)); i++) {
      rig.node("/rack0", "", resources(layout, 3));
    }
  }

  private static void addLabels(Rig rig, List<String> layout, List<String> lines) {
    List<String> shared = new ArrayList<>();
    for (String line : rest(lines, "label")) {
      List<String> label = Splitter.on(' ').splitToList(line);
      for (int i = 0; i < Integer.parseInt(label.get(1)); i++) {
        rig.node("/rack0", label.get(0), resources(layout, 3));
      }
      if (label.get(2).equals("shared")) {
        shared.add(label.get(0));
      }
    }
    rig.scheduler.setSharedLabels(shared);
  }

  private static List<Job> submitJob(Rig rig, List<String> words) {
    Job job = rig.submit(words.get(1), words.get(2));
    rig.scheduler.setPriority(job.id, Integer.parseInt(option(words, "priority=", "0")));
    job.wantsLabelled(
        Integer.parseInt(words.get(3)), resources(words, 4), option(words, "label=", ""));
    rig.settle();
    return List.of(job);
  }

  private static List<Job> submitMasters(Rig rig, List<String> words) {
    List<Job> jobs = new ArrayList<>();
    for (int i = 0; i < Integer.parseInt(words.get(3)); i++) {
      jobs.add(
          rig.submit(words.get(1), words.get(2), Resources.of(Long.parseLong(words.get(4)), 1)));
      rig.settle();
    }
    return jobs;
  }

  private static String option(List<String> words, String prefix, String otherwise) {
    return words.stream()
        .filter(word -> word.startsWith(prefix))
        .map(word -> word.substring(prefix.length()))
        .findFirst()
        .orElse(otherwise);
  }

  private static void turnOver(Rig rig) {
    for (int i = 0; i < TURNOVERS; i++) {
      Allocation oldest =
          rig.jobs.values().stream()
              .flatMap(job -> job.running().stream().limit(1))
              .min(Comparator.comparingLong(allocation -> allocation.container().number()))
              .orElseThrow();
      rig.jobs.get(oldest.container().application()).lose(oldest.container());
      rig.settle();
    }
  }

  private SchedulerConfiguration configuration(String policy, List<String> lines)
      throws IOException {
    List<String> settings = new ArrayList<>(rest(lines, "set"));
    if (lines.stream().anyMatch(line -> line.startsWith("preempt"))) {
      settings.add(Configurations.CAPACITY_PREEMPTION);
      for (String setting :
          Splitter.on(' ').omitEmptyStrings().split(String.join(" ", rest(lines, "preempt")))) {
        settings.add(Configurations.MONITOR + setting);
      }
    }
    List<String> xml = new ArrayList<>(rest(lines, "xml"));
    for (String included : rest(lines, "include")) {
      xml.add(
          "<xi:include href='%s'/>"
              .formatted(Files.writeString(folder.resolve("included.xml"), included)));
    }
    return switch (policy) {
      case "capacity" -> capacity(String.join(" ", settings));
      case "fair" -> fair(String.join("", xml));
      default -> fifo();
    };
  }

  private static List<String> rest(List<String> lines, String keyword) {
    return lines.stream()
        .filter(line -> line.startsWith(keyword + " "))
        .map(line -> line.substring(keyword.length() + 1))
        .toList();
  }

  private static Resources resources(List<String> words, int from) {
    return Resources.of(Long.parseLong(words.get(from)), Long.parseLong(words.get(from + 1)));
  }
}
