package io.weft.cli.config;

import io.weft.cli.frame.FailureHandler;
import io.weft.cli.output.JsonOption;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.text.PlainText;
import io.weft.common.web.DisplayFormats;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "config", description = "Check a configuration folder.")
public final class ConfigCommand {
  @Command(
      name = "check",
      description =
          "Print the queues that a folder describes, and what is wrong with it. It contacts no host.",
      footer = "%nExits with 1 if a daemon would refuse the folder.")
  int check(
      @Parameters(
              arity = "0..1",
              paramLabel = "DIR",
              description =
                  "Default: $WEFT_CONF_DIR, else $HADOOP_CONF_DIR, else the installation's conf/.")
          @Nullable Path folder,
      @Mixin JsonOption format) {
    if (folder != null && !Files.isDirectory(folder)) {
      throw WeftException.invalidRequest(
          folder + " is not a folder. Name the one that holds yarn-site.xml and the queue file.");
    }
    ConfigurationReview review =
        ConfigurationReview.of(
            folder == null ? SettingsFiles.current() : SettingsFiles.readFolder(folder));
    format.print(() -> text(review), () -> review);
    return review.errors().isEmpty() ? 0 : 1;
  }

  private static String text(ConfigurationReview review) {
    return section("Queues", review.queues())
        + section("Kerberos", review.principals())
        + section("YARN keys that weft ignores", review.ignored())
        + section("Warnings", review.warnings())
        + section("Errors", review.errors())
        + DisplayFormats.count(review.errors().size(), "error")
        + ", "
        + DisplayFormats.count(review.warnings().size(), "warning")
        + ".";
  }

  private static String section(String heading, List<String> lines) {
    return lines.isEmpty()
        ? ""
        : lines.stream()
            .map(PlainText::indented)
            .collect(Collectors.joining("\n  ", heading + ":\n  ", "\n\n"));
  }

  /**
   * Tells whoever starts a daemon of misspelt keys, which would otherwise do nothing in silence.
   * Takes a moment if the site files set anything, so call it once the daemon is up.
   */
  public static void warnOfMisspeltKeys() {
    Settings settings = SettingsFiles.current();
    if (!settings.entries().isEmpty()) {
      UndeclaredSettings.in(settings, DeclaredKeys.all().keySet())
          .suspects()
          .forEach(FailureHandler::say);
    }
  }
}
