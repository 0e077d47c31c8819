package io.weft.cli;

import io.weft.cli.frame.Failures;
import io.weft.cli.frame.PassThroughCommand;
import io.weft.cli.local.ClassArchive;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code weft} command. */
@Command(
    name = "weft",
    description = "A cluster resource manager with a MapReduce engine. Try 'weft demo' first.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Weft.Version.class)
public final class Weft {
  private static final int USAGE_ERROR = 2;

  private Weft() {}

  public static void main(String[] args) {
    try {
      ClassArchive.buildInBackgroundIfMissing();
      Optional<Object> named = args.length == 0 ? Optional.empty() : Verbs.commandNamed(args[0]);
      if (named.isPresent() && named.get() instanceof PassThroughCommand command) {
        command.run(Arrays.asList(args).subList(1, args.length));
      } else {
        // Parsing every command's annotations takes longer than most commands do.
        System.exit(parseAndRun(named.map(List::of).orElseGet(Verbs::allCommands), args));
      }
    } catch (Throwable failure) {
      System.exit(Failures.report(failure));
    }
  }

  private static int parseAndRun(List<Object> commands, String[] args) {
    CommandLine parser = new CommandLine(new Weft());
    commands.forEach(parser::addSubcommand);
    parser
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((mistake, unused) -> reportUsage(mistake))
        .setExecutionExceptionHandler((failure, command, parsed) -> Failures.report(failure));
    boolean wantsHelp = args.length == 0 || args[0].equals("help");
    return parser.execute(wantsHelp ? new String[] {"--help"} : args);
  }

  private static int reportUsage(ParameterException mistake) {
    Failures.say(String.valueOf(mistake.getMessage()));
    UnmatchedArgumentException.printSuggestions(mistake, System.err);
    System.err.println(
        "See '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
    return USAGE_ERROR;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"weft " + Weft.class.getPackage().getImplementationVersion()};
    }
  }
}
