package io.weft.cli.config;

import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.logging.PlainText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "config",
    description = "Check a configuration folder.",
    subcommands = ConfigCommand.Check.class)
public final class ConfigCommand {
  @Command(
      name = "check",
      description =
          "Print the queues that a folder describes, and what is wrong with it. It contacts no host.",
      footer = "%nExits with 1 if a daemon would refuse the folder.")
  static final class Check implements Callable<Integer> {
    @Parameters(
        arity = "0..1",
        paramLabel = "DIR",
        description =
            "Default: $WEFT_CONF_DIR, else $HADOOP_CONF_DIR, else the installation's conf/.")
    private @Nullable Path folder;

    @Override
    public Integer call() {
      if (folder != null && !Files.isDirectory(folder)) {
        throw WeftException.invalidRequest(
            folder + " is not a folder. Name the one that holds yarn-site.xml and the queue file.");
      }
      Review review =
          Review.of(folder == null ? SettingsFiles.current() : SettingsFiles.readFolder(folder));
      print("Queues", review.queues());
      print("YARN keys that weft ignores", review.ignored());
      print("Warnings", review.warnings());
      print("Errors", review.errors());
      System.out.println(
          counted(review.errors(), "error") + ", " + counted(review.warnings(), "warning") + ".");
      return review.errors().isEmpty() ? 0 : 1;
    }

    private static void print(String heading, List<String> lines) {
      if (!lines.isEmpty()) {
        System.out.println(heading + ":");
        lines.forEach(line -> System.out.println("  " + PlainText.indented(line)));
        System.out.println();
      }
    }

    private static String counted(List<String> findings, String noun) {
      return findings.size() + " " + noun + (findings.size() == 1 ? "" : "s");
    }
  }
}
