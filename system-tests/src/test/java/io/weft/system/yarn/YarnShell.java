package io.weft.system.yarn;

import com.google.common.base.Splitter;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A user's shell after {@code eval "$(weft env)"}. */
final class YarnShell {
  static final List<String> QUICK_JVM = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private final Workspace workspace;
  private final Map<String, String> environment;

  YarnShell(Workspace workspace) {
    this.workspace = workspace;
    String script = "settings=$(\"$0\" env) && eval \"$settings\" && env -0";
    ProcessBuilder shell =
        workspace.command().command("sh", "-c", script, Distribution.LAUNCHER.toString());
    this.environment =
        Splitter.on('\0')
            .omitEmptyStrings()
            .withKeyValueSeparator(Splitter.on('=').limit(2))
            .split(workspace.start(shell).awaitExit().succeeded().stdout());
  }

  Workspace workspace() {
    return workspace;
  }

  RunningCommand weft(Object... arguments) {
    return start(workspace.command(arguments));
  }

  /** Runs a script with {@code sh -e}. The arguments are its $1 and so on. */
  Outcome run(String script, Object... arguments) {
    List<String> words = new ArrayList<>(List.of("sh", "-ec", script, "sh"));
    Stream.of(arguments).map(String::valueOf).forEach(words::add);
    return start(workspace.command().command(words)).awaitExit();
  }

  /** As Hadoop's and Spark's launchers do, it puts HADOOP_CONF_DIR before the class path. */
  RunningCommand java(String classPath, List<?> arguments) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(QUICK_JVM);
    words.addAll(List.of("-cp", environment.get("HADOOP_CONF_DIR") + ":" + classPath));
    arguments.forEach(argument -> words.add(String.valueOf(argument)));
    return start(workspace.command().command(words));
  }

  private RunningCommand start(ProcessBuilder command) {
    command.environment().clear();
    command.environment().putAll(environment);
    return workspace.start(command);
  }
}
