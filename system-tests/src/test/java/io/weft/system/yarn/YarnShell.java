package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.ids.ApplicationId;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A user's shell after {@code eval "$(weft env)"}. */
public final class YarnShell {
  static final List<String> QUICK_JVM = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  /** What frameworks' own launchers open on Java 17. */
  static final List<String> OPENS =
      Stream.of(
              "lang",
              "net",
              "io",
              "nio",
              "time",
              "util",
              "util.concurrent",
              "util.concurrent.atomic",
              "util.regex")
          .map(name -> "--add-opens=java.base/java." + name + "=ALL-UNNAMED")
          .toList();

  static final String CONTAINER_JVM = String.join(" ", QUICK_JVM) + " " + String.join(" ", OPENS);

  private final Workspace workspace;
  private final Path ownFolder;
  private final Function<ProcessBuilder, RunningCommand> account;
  private final Map<String, String> environment;

  YarnShell(Workspace workspace) {
    this(workspace, Distribution.LAUNCHER, workspace.root(), workspace::start);
  }

  /**
   * @param ownFolder any that belongs to the user
   * @param account starts a command as the user, who must be able to run that launcher
   */
  public YarnShell(
      Workspace workspace,
      Path launcher,
      Path ownFolder,
      Function<ProcessBuilder, RunningCommand> account) {
    this.workspace = workspace;
    this.ownFolder = ownFolder;
    this.account = account;
    String script = "settings=$(\"$0\" env) && eval \"$settings\" && env -0";
    ProcessBuilder shell = workspace.command().command("sh", "-c", script, launcher.toString());
    this.environment =
        Splitter.on('\0')
            .omitEmptyStrings()
            .withKeyValueSeparator(Splitter.on('=').limit(2))
            .split(account.apply(shell).awaitExit().succeeded().stdout());
  }

  Workspace workspace() {
    return workspace;
  }

  /** Makes a folder, below the working folder, that belongs to the shell's user. */
  @CanIgnoreReturnValue
  Path createFolder(Path folder) throws IOException {
    return Files.setOwner(Files.createDirectory(folder), Files.getOwner(ownFolder));
  }

  Path newFolder(String purpose) throws IOException {
    return createFolder(workspace.newPath(purpose));
  }

  void awaitSuccess(ApplicationId id) {
    String report =
        Patience.await()
            .pollInterval(Duration.ofSeconds(1))
            .until(
                () -> weft("application", "-status", id).awaitExit().succeeded().stdout(),
                status -> !status.contains("Final-State : UNDEFINED"));
    assertThat(report).contains("Final-State : SUCCEEDED");
  }

  ApplicationId latestApplication() {
    return run(
            "\"$1\" application -list -appStates ALL | grep -o 'application_[0-9_]*' | sort -r",
            Distribution.LAUNCHER)
        .application();
  }

  /** Keeps the latest application's logs with the commands' output, and kills it if it runs. */
  void endApplication() {
    ApplicationId id = latestApplication();
    weft("logs", id).awaitExit();
    weft("application", "-kill", id).awaitExit();
  }

  RunningCommand weft(Object... arguments) {
    return start(workspace.command(arguments));
  }

  RunningCommand hadoop(Map<String, String> variables, List<?> arguments) {
    List<String> words = new ArrayList<>(List.of("hadoop"));
    arguments.forEach(argument -> words.add(String.valueOf(argument)));
    return start(workspace.command().command(words), variables);
  }

  /** Runs a script with {@code sh -e}. The arguments are its $1 and so on. */
  Outcome run(String script, Object... arguments) {
    List<String> words = new ArrayList<>(List.of("sh", "-ec", script, "sh"));
    Stream.of(arguments).map(String::valueOf).forEach(words::add);
    return start(workspace.command().command(words)).awaitExit();
  }

  /** As Hadoop's and Spark's launchers do, it puts HADOOP_CONF_DIR before the class path. */
  RunningCommand java(String classPath, List<?> arguments) {
    return java(Map.of(), classPath, arguments);
  }

  /** With further variables. */
  RunningCommand java(Map<String, String> variables, String classPath, List<?> arguments) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(QUICK_JVM);
    words.addAll(List.of("-cp", environment.get("HADOOP_CONF_DIR") + ":" + classPath));
    arguments.forEach(argument -> words.add(String.valueOf(argument)));
    return start(workspace.command().command(words), variables);
  }

  private RunningCommand start(ProcessBuilder command) {
    return start(command, Map.of());
  }

  private RunningCommand start(ProcessBuilder command, Map<String, String> variables) {
    command.environment().clear();
    command.environment().putAll(environment);
    command.environment().putAll(variables);
    return account.apply(command);
  }
}
