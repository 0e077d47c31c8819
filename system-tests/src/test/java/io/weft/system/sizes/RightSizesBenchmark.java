package io.weft.system.sizes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.sizes.holder.Holder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Runs one batch twice on one node: as it asks, and then with right sizes. Each container asks for
 * four times what it uses. It runs only when named. See docs/reference/performance.md.
 */
class RightSizesBenchmark {
  private static final int ASKED_MB = 2048;
  private static final int USED_MB = 500;

  /** The rest is the JVM's own. */
  private static final int HEAP_HELD_MB = 290;

  private static final int SECONDS = Integer.getInteger("weft.seconds", 15);
  private static final int CONTAINERS_PER_JOB = 12;
  private static final List<String> COMMANDS = List.of("extract", "convert");

  @Test
  @Timeout(1800)
  void measure() {
    Map<String, String> node =
        Map.of(
            "yarn.nodemanager.resource.memory-mb", "9728",
            "yarn.nodemanager.resource.cpu-vcores", "32");
    try (TestCluster cluster = TestCluster.start(1, node)) {
      Workspace shell = cluster.workspace();
      Path jar = JobJar.build(shell, Holder.class);
      // So that the first batch does not pay for the node's first launch.
      shell.weft("run", "--", "true").succeeded();

      Duration asAsked = batch(shell, jar, "2027-01-01");
      shell.weft("queue", "-update", "root.default:right-size=true").succeeded();
      Duration rightSized = batch(shell, jar, "2027-01-02");

      double gain = (double) asAsked.toMillis() / rightSized.toMillis();
      System.out.printf(
          "As asked: %d s. With right sizes: %d s, which is %.2f times as fast.%n",
          asAsked.toSeconds(), rightSized.toSeconds(), gain);
      assertThat(gain).isGreaterThanOrEqualTo(2);
    }
  }

  private static Duration batch(Workspace shell, Path jar, String date) {
    Stopwatch elapsed = Stopwatch.createStarted();
    List<RunningCommand> jobs = new ArrayList<>();
    jobs.add(
        shell.start(
            "jar",
            jar,
            "-Dmapreduce.map.memory.mb=" + ASKED_MB,
            "-Dyarn.app.mapreduce.am.resource.mb=512",
            "-Dmapreduce.job.reduces=0",
            "enrich " + date,
            shell.write(
                shell.newPath("input"),
                (HEAP_HELD_MB + " " + SECONDS + "\n").repeat(CONTAINERS_PER_JOB)),
            shell.newPath("output")));
    for (String name : COMMANDS) {
      jobs.add(
          shell.start(
              "run",
              "--name",
              name + " " + date,
              "-n",
              CONTAINERS_PER_JOB,
              "--memory",
              ASKED_MB,
              "--",
              "perl",
              "-e",
              "$held = 'x'; $held x= %d << 20; sleep %d".formatted(USED_MB, SECONDS)));
    }
    for (RunningCommand job : jobs) {
      Outcome outcome = job.awaitExit(Duration.ofMinutes(15)).succeeded();
      assertThat(outcome.stderr()).doesNotContain("killed for memory", "out of heap");
      outcome
          .stderr()
          .lines()
          .filter(line -> line.contains("right size"))
          .forEach(System.out::println);
    }
    return elapsed.elapsed();
  }
}
