package io.weft.cli.demo;

import io.weft.cli.driver.JobProgress;
import io.weft.cli.driver.UsageErrors;
import io.weft.cli.frame.DistributionFiles;
import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.SettingOptions;
import io.weft.cli.local.EmbeddedCluster;
import io.weft.cli.output.JsonOption;
import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.logging.Logging;
import io.weft.mr.client.MapReduceOnWeft;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "demo",
    description = "Count words on an embedded cluster, and show the most frequent.")
public final class DemoCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "PATH",
      description = "A text file or a folder of them (default: weft's own docs).")
  private @Nullable Path path;

  @Mixin private SettingOptions overrides = new SettingOptions();
  @Mixin private JsonOption format = new JsonOption();

  @Override
  public Integer call() throws IOException, InterruptedException, ClassNotFoundException {
    Path input =
        (path == null ? DistributionFiles.file("docs") : path).toAbsolutePath().normalize();
    if (!Files.exists(input)) {
      throw WeftException.invalidRequest(
          "There is nothing at " + input + ". Name a text file, or a folder of them.");
    }
    FailureHandler.say("counting the words in " + input + " on an embedded cluster.");
    Logging.showOnlyErrorsOf("org.apache.hadoop");
    Path output = ExitHooks.temporaryFolder("weft-demo").resolve("counts");
    MapReduceOnWeft.install(
        () -> EmbeddedCluster.start(WeftHome.current()), JobProgress.onStderr());

    Configuration configuration = new Configuration();
    overrides.values().forEach(configuration::set);
    // The docs hold pictures too.
    var pattern =
        path == null ? new org.apache.hadoop.fs.Path(literally(input), "*.md") : literally(input);
    try {
      if (!WordCount.job(configuration, pattern, new org.apache.hadoop.fs.Path(output.toUri()))
          .waitForCompletion(false)) {
        return 1;
      }
    } catch (IOException e) {
      throw WeftException.invalidRequest(UsageErrors.explain(e).orElse(e.toString()));
    }
    TopWords words = TopWords.in(output);
    format.print(words::chart, words::summary);
    return 0;
  }

  /** Hadoop takes an input path as a pattern. */
  private static org.apache.hadoop.fs.Path literally(Path file) {
    return new org.apache.hadoop.fs.Path(
        "file", null, file.toString().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0"));
  }
}
