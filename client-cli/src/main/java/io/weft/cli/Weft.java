package io.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import io.weft.cli.frame.CommonArguments;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.PassThroughCommand;
import io.weft.cli.frame.Terminal;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClassArchive;
import io.weft.cli.output.ContainerOutput;
import io.weft.common.config.WeftVersion;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.loop.ThreadFailures;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.text.PlainText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LongestCommonSubsequenceDistance;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.IHelpSectionRenderer;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code weft} command. */
@Command(
    name = "weft",
    description = "A cluster resource manager with a MapReduce engine. Try 'weft demo' first.")
public final class Weft {
  private static final String EXAMPLES = "examples";

  @Option(
      names = {"-h", "-help", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Print the version.")
  boolean version;

  private Weft() {}

  public static void main(String[] args) {
    ThreadFailures.exitOnError();
    try {
      ClassArchive.buildInBackgroundIfMissing();
      CommonArguments.warnings(List.of(args)).forEach(FailureHandler::say);
      Optional<Object> named =
          args.length == 0 ? Optional.empty() : CommandTable.commandNamed(args[0]);
      if (named.isPresent() && named.get() instanceof PassThroughCommand command) {
        command.run(Arrays.asList(args).subList(1, args.length));
      } else {
        // Libraries' threads too, since no user's program runs in this process.
        Thread.setDefaultUncaughtExceptionHandler(ThreadFailures::handle);
        // gRPC and picocli are each slow to start, and need nothing of each other.
        Thread loading = DaemonThreads.named("load").newThread(RpcChannel::loadLibraries);
        loading.start();
        // Parsing every command's annotations takes longer than most commands do.
        CommandLine parser = parser(named.map(List::of).orElseGet(CommandTable::allCommands));
        loading.join();
        System.exit(parser.execute(withHelpAsOption(args)));
      }
    } catch (Throwable failure) {
      System.exit(FailureHandler.report(failure));
    }
  }

  static CommandLine parser(List<Object> commands) {
    // Or picocli would open every jar in search of Groovy, and load JDBC.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java.sql.*");
    CommandLine parser = new CommandLine(new Weft());
    parser.getCommandSpec().versionProvider(() -> new String[] {"weft " + WeftVersion.version()});
    commands.forEach(parser::addSubcommand);
    Map<String, IHelpSectionRenderer> sections = new HashMap<>(parser.getHelpSectionMap());
    sections.put(EXAMPLES, help -> examplesSection(help.commandSpec().qualifiedName()));
    return parser
        .setHelpSectionKeys(
            Stream.concat(parser.getHelpSectionKeys().stream(), Stream.of(EXAMPLES)).toList())
        .setHelpSectionMap(sections)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(Terminal.showsColour() ? Ansi.ON : Ansi.OFF))
        .setParameterExceptionHandler(Weft::reportUsage)
        .setExecutionExceptionHandler(Weft::reportFailure);
  }

  /** {@code weft help node} is {@code weft node --help}. */
  private static String[] withHelpAsOption(String[] args) {
    if (args.length > 0 && !args[0].equals("help")) {
      return args;
    }
    return Stream.concat(Arrays.stream(args).skip(1), Stream.of("--help")).toArray(String[]::new);
  }

  private static int reportUsage(ParameterException mistake, String[] args) {
    CommandLine.Model.CommandSpec command = mistake.getCommandLine().getCommandSpec();
    String message =
        String.valueOf(mistake.getMessage())
            .replaceFirst("^Error: ", "")
            .replaceFirst("^Missing required argument \\(specify one.*", "name an action.");
    FailureHandler.say(unknownWord(mistake.getCommandLine()).orElse(message));
    System.err.println("See '" + command.qualifiedName() + " --help'.");
    return command.exitCodeOnInvalidInput();
  }

  /** Such as "'-lsit' is not an option of 'weft node'. Did you mean '-list'?" */
  static Optional<String> unknownWord(CommandLine parsed) {
    CommandLine.Model.CommandSpec command = parsed.getCommandSpec();
    List<String> unmatched = parsed.getUnmatchedArguments();
    if (command.parent() == null && !unmatched.isEmpty() && !unmatched.get(0).startsWith("-")) {
      var visible =
          Maps.filterValues(
              command.subcommands(), verb -> !verb.getCommandSpec().usageMessage().hidden());
      return Optional.of(suggesting(unmatched.get(0), "a command", visible.keySet()));
    }
    String kind = "an option of '" + command.qualifiedName() + "'";
    return unmatched.stream()
        .map(word -> word.split("=", 2)[0])
        .filter(word -> word.matches("(?!-D)--?[A-Za-z][\\w-]+"))
        .findFirst()
        .map(word -> suggesting(word, kind, command.optionsMap().keySet()));
  }

  private static String suggesting(String word, String kind, Set<String> known) {
    // By this measure two swapped letters are no worse than one wrong letter, which counts 2.
    var distance = new LongestCommonSubsequenceDistance();
    ToIntFunction<String> edits =
        name -> distance.apply(Ascii.toLowerCase(word), Ascii.toLowerCase(name));
    int mostEdits = 2 * Math.min(2, word.length() / 3);
    return "'%s' is not %s.".formatted(word, kind)
        + known.stream()
            .filter(name -> edits.applyAsInt(name) <= mostEdits || name.startsWith(word))
            .min(Comparator.comparingInt(edits))
            .map(name -> " Did you mean '" + name + "'?")
            .orElse("");
  }

  private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) {
    if (ContainerOutput.isBrokenPipe(failure)) {
      return ContainerOutput.exitCodeFor(failure);
    }
    FailureHandler.report(failure);
    if (!(failure instanceof YarnStyleFailure refusal)) {
      return command.getCommandSpec().exitCodeOnExecutionException();
    }
    boolean piped = !Terminal.showsStdout() && !parsed.originalArgs().contains("--json");
    if (piped && !refusal.answer().isEmpty()) {
      System.out.println(PlainText.indented(refusal.answer()));
    }
    return YarnStyleFailure.EXIT_CODE;
  }

  /** They end its help. Each is a line of comment, and then a line that starts with the command. */
  static List<String> examplesOf(String command) {
    try {
      String all = Resources.toString(Resources.getResource(Weft.class, "examples.txt"), UTF_8);
      return Splitter.on("\n\n")
          .trimResults()
          .splitToStream(all)
          .filter(example -> (example + " ").contains("\n" + command + " "))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String examplesSection(String command) {
    List<String> examples = command.equals("weft") ? List.of() : examplesOf(command);
    return examples.isEmpty() ? "" : "\nExamples:\n" + String.join("\n", examples).indent(2);
  }
}
