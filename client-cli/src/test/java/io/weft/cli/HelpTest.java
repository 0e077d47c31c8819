package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.collect.Iterables;
import io.weft.cli.frame.PassThroughCommand;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

class HelpTest {
  private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|\\S+");

  @Test
  void everyCommandHasExamplesAndEachOfThemParses() {
    Weft.parser(CommandTable.allCommands()).getSubcommands().values().stream()
        .distinct()
        .filter(command -> !command.getCommandSpec().usageMessage().hidden())
        .forEach(HelpTest::checkExamples);
  }

  @Test
  void everyCommandThatReportsSomethingTakesJson() {
    List<String> daemons =
        List.of("dev", "embedded-cluster", "resourcemanager", "nodemanager", "zookeeper");
    List<String> printingOthersText =
        List.of("jar", "streaming", "distcp", "class", "fs", "exec", "completion");

    assertThat(leaves(Weft.parser(CommandTable.allCommands())))
        .filteredOn(command -> command.findOption("--json") == null)
        .map(command -> command.qualifiedName().substring("weft ".length()))
        .containsExactlyInAnyOrderElementsOf(Iterables.concat(daemons, printingOthersText));
  }

  @ParameterizedTest
  @CsvSource({
    "aplication -list, application",
    "jbo, job",
    "resource, resourcemanager",
    "run --memroy 1g ls -la, --memory",
    "credentials user ada --amdin, --admin",
    "queue -staus a, -status",
    "node -lsit, -list",
    "application -list -appstates ALL, -appStates",
    "logs 7 --jsno, --json"
  })
  void aTypoDrawsASuggestion(String line, String meant) {
    CommandLine weft = Weft.parser(CommandTable.allCommands());
    ParameterException mistake =
        catchThrowableOfType(ParameterException.class, () -> weft.parseArgs(line.split(" ")));

    assertThat(Weft.unknownWord(mistake.getCommandLine()).orElseThrow())
        .endsWith("Did you mean '" + meant + "'?");
  }

  private static Stream<CommandSpec> leaves(CommandLine command) {
    return command.getSubcommands().isEmpty()
        ? Stream.of(command.getCommandSpec())
        : command.getSubcommands().values().stream().distinct().flatMap(HelpTest::leaves);
  }

  private static void checkExamples(CommandLine command) {
    List<String> examples = Weft.examplesOf(command.getCommandSpec().qualifiedName());
    assertThat(examples).as("examples of %s", command.getCommandName()).isNotEmpty();
    assertThat(command.getUsageMessage()).contains("Examples:");
    if (command.getCommand() instanceof PassThroughCommand) {
      return;
    }
    for (String example : examples) {
      String line = example.substring(example.indexOf("\nweft ") + "\nweft ".length());
      String[] words =
          WORD.matcher(line)
              .results()
              .map(MatchResult::group)
              .takeWhile(word -> !word.matches("[|>]"))
              .toArray(String[]::new);
      assertThat(
              Weft.parser(CommandTable.allCommands())
                  .parseArgs(words)
                  .subcommand()
                  .commandSpec()
                  .name())
          .isEqualTo(command.getCommandName());
    }
  }
}
