package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.system.cluster.Patience;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One run of the tests' streaming job on two TaskManagers. It counts until it is told to end. */
final class FlinkJob {
  /** A recovery starts up to three JVMs, one after another. */
  private static final Duration LONGEST_RECOVERY = Duration.ofMinutes(5);

  private final YarnShell shell;
  private final Path folder;
  private final ApplicationId id;

  FlinkJob(YarnShell shell, Map<String, String> settings) throws IOException {
    this.shell = shell;
    this.folder = shell.newFolder("flink");
    Map<String, String> all = new HashMap<>(settings);
    all.put("parallelism.default", "2");
    all.put("yarn.staging-directory", folder.resolve("staging").toUri().toString());
    all.put("high-availability.storageDir", folder.resolve("ha").toUri().toString());
    all.put("execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString());
    all.put("execution.checkpointing.interval", "1 s");
    this.id =
        Flink.runApplication(shell, all, folder)
            .awaitExit(LONGEST_RECOVERY)
            .succeeded()
            .application();
  }

  ApplicationId id() {
    return id;
  }

  Path output() {
    return folder.resolve("counts");
  }

  /** Returns once a checkpoint has committed numbers that came after all that is there now. */
  void awaitProgress() throws IOException {
    // A checkpoint that was complete just before a failure is committed just after it.
    int wanted = counts().size() + 500;
    Patience.await()
        .atMost(LONGEST_RECOVERY)
        .pollInterval(Duration.ofMillis(250))
        .until(() -> counts().size() >= wanted);
  }

  /** Lets it run to its end, when each number must be there once, with the right count. */
  void finish() throws IOException {
    Files.createFile(folder.resolve("may-end"));
    shell.awaitSuccess(id);
    List<String> counts = counts();
    assertThat(counts.size()).isPositive().matches(size -> size % 100 == 0, "whole hundreds");
    assertThat(counts.stream().sorted().toList())
        .isEqualTo(
            LongStream.rangeClosed(1, counts.size())
                .mapToObj(number -> number + " " + (number + 6) / 7)
                .sorted()
                .toList());
  }

  /** The lines that have been committed. The others are in hidden files. */
  private List<String> counts() throws IOException {
    List<String> lines = new ArrayList<>();
    if (Files.exists(output())) {
      try (Stream<Path> files = Files.list(output())) {
        for (Path file : files.toList()) {
          if (file.getFileName().toString().startsWith("part-")) {
            lines.addAll(Files.readAllLines(file));
          }
        }
      }
    }
    return lines;
  }
}
