package io.weft.system.mapreduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.junit.jupiter.api.Test;

/** The jobs in examples/ do what their README says. */
class ExampleJobsTest {
  private static final Path EXAMPLES = Distribution.CHECKOUT.resolve("examples");

  private final Workspace workspace = TestCluster.shared().workspace();
  private final Path output = workspace.newPath("output");

  @Test
  void theJavaJobIndexesWordsByFile() {
    Path classes = workspace.newPath("classes");
    Path jar = Path.of(classes + ".jar");
    Path source = EXAMPLES.resolve("inverted-index/src/main/java/example/InvertedIndex.java");
    String hadoop = JobJar.sourceOf(Job.class) + ":" + JobJar.sourceOf(Text.class);
    runTool("javac", "-proc:none", "-cp", hadoop, "-d", classes, source);
    runTool("jar", "--create", "--file", jar, "-C", classes, ".");
    Path input = workspace.newPath("input");
    workspace.write(input.resolve("one"), "Warp and weft, and warp.\n");
    workspace.write(input.resolve("two"), "The weft crosses\n");

    Outcome job =
        workspace.weft(
            "jar", jar, "example.InvertedIndex", "-D", "index.shortest-word=4", input, output);

    assertThat(job.succeeded().counter("Short words")).isEqualTo(3);
    assertThat(JobOutput.lines(output))
        .containsExactly("crosses\ttwo", "warp\tone", "weft\tone two");
  }

  @Test
  void thePythonJobPrintsWhatTheReadmeShows() throws IOException {
    ProcessBuilder command =
        workspace.command(
            "streaming",
            "-files",
            "mapper.py,reducer.py",
            "-mapper",
            "mapper.py",
            "-reducer",
            "reducer.py",
            "-input",
            "access.log",
            "-output",
            output);

    Outcome job =
        workspace.start(command.directory(EXAMPLES.resolve("status-counts").toFile())).awaitExit();

    assertThat(job.succeeded().counter("Malformed lines")).isEqualTo(1);
    assertThat(Files.readString(EXAMPLES.resolve("README.md")))
        .contains("```\n" + String.join("\n", JobOutput.lines(output)) + "\n```");
  }

  private static void runTool(String name, Object... arguments) {
    String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, words))
        .as("the exit status of " + name)
        .isZero();
  }
}
