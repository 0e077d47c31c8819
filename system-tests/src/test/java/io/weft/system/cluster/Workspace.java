package io.weft.system.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.xml.XmlEscapers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.cluster.WeftHome;
import io.weft.nm.NodeShutdown;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A user's shell: a working folder, a WEFT_HOME and a configuration folder, all new. Closing it
 * stops what was started in it. The commands' output stays in target/system-logs.
 */
public final class Workspace implements AutoCloseable {
  private final Path root;
  private final Path logs;
  private final List<String> entrance;
  private final Map<String, String> exported = new ConcurrentHashMap<>();
  private final AtomicInteger names = new AtomicInteger();
  private final ConcurrentLinkedDeque<RunningCommand> started = new ConcurrentLinkedDeque<>();

  /** Each NodeManager that was started, with the command that stops it for good. */
  private final Map<RunningCommand, ProcessBuilder> nodes = new ConcurrentHashMap<>();

  public Workspace() {
    this("test", List.of());
  }

  /** On another host, which a command enters if these words go before it. */
  public Workspace(String name, List<String> entrance) {
    this.entrance = List.copyOf(entrance);
    try {
      root = Files.createTempDirectory("weft-" + name + "-");
      // Containers may run as other accounts.
      Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));
      Files.createDirectories(conf());
      logs =
          Files.createDirectories(
              Distribution.CHECKOUT
                  .resolve("system-tests/target/system-logs")
                  .resolve(root.getFileName()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path root() {
    return root;
  }

  public WeftHome home() {
    return new WeftHome(root.resolve("home"));
  }

  /** Where the commands' output goes. */
  public Path logs() {
    return logs;
  }

  /** Sets a variable for the commands to come. */
  public void export(String name, String value) {
    exported.put(name, value);
  }

  public Path conf() {
    return root.resolve("conf");
  }

  /** A path that does not exist yet, such as a job's output. */
  public Path newPath(String purpose) {
    return root.resolve(purpose + "-" + names.incrementAndGet());
  }

  /** Writes a file, with its folders. A relative path is taken from the working folder. */
  @CanIgnoreReturnValue
  public Path write(Path file, String content) {
    try {
      Files.createDirectories(root.resolve(file).getParent());
      return Files.writeString(root.resolve(file), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a file in Hadoop's format into the configuration folder. */
  public void configure(String fileName, Map<String, String> values) {
    StringBuilder xml = new StringBuilder("<configuration>\n");
    values.forEach(
        (name, value) ->
            xml.append(
                "<property><name>%s</name><value>%s</value></property>\n"
                    .formatted(name, XmlEscapers.xmlContentEscaper().escape(value))));
    write(conf().resolve(fileName), xml + "</configuration>\n");
  }

  /** Runs {@code weft} to its end. Arguments are taken as text. */
  @CanIgnoreReturnValue
  public Outcome weft(Object... arguments) {
    return start(arguments).awaitExit();
  }

  public RunningCommand start(Object... arguments) {
    return start(command(arguments));
  }

  public RunningCommand start(ProcessBuilder command) {
    List<String> words = command.command();
    String verb = words.get(Math.min(1, words.size() - 1)).replaceAll("\\W", "");
    ProcessBuilder stop = new ProcessBuilder(new ArrayList<>(words)).directory(command.directory());
    stop.environment().clear();
    stop.environment().putAll(command.environment());
    stop.command().add("--stop");
    if (!entrance.isEmpty()) {
      // Entering a mount namespace moves a process to its root folder.
      Object folder = Objects.requireNonNullElse(command.directory(), root);
      List<String> entering = new ArrayList<>(entrance);
      entering.addAll(List.of("env", "--chdir=" + folder));
      entering.addAll(words);
      command.command(entering);
    }
    RunningCommand running =
        new RunningCommand(command, logs.resolve(names.incrementAndGet() + "-" + verb));
    started.push(running);
    if (words.contains("nodemanager")) {
      nodes.put(running, stop);
    }
    return running;
  }

  /** A {@code weft} command, for a test to adjust before it starts it. */
  public ProcessBuilder command(Object... arguments) {
    List<String> words = new ArrayList<>(List.of(Distribution.LAUNCHER.toString()));
    Arrays.stream(arguments).map(String::valueOf).forEach(words::add);
    ProcessBuilder command = new ProcessBuilder(words).directory(root.toFile());
    Map<String, String> environment = command.environment();
    environment.keySet().removeIf(name -> name.startsWith("WEFT_") || name.startsWith("HADOOP_"));
    environment.put("WEFT_HOME", home().root().toString());
    environment.put("WEFT_CONF_DIR", conf().toString());
    environment.put("WEFT_CLASS_ARCHIVE", Distribution.CLASS_ARCHIVE);
    environment.putAll(exported);
    return command;
  }

  /** The live processes that were started from here, directly or as containers. */
  public List<ProcessHandle> processes() {
    return ProcessHandle.allProcesses()
        .filter(process -> environment(process).contains(root + "/"))
        .toList();
  }

  /** Those of them that have this variable, as a container's do. */
  public Stream<ProcessHandle> processesWith(String variable, Object value) {
    return processes().stream()
        .filter(process -> environment(process).contains(variable + "=" + value + "\0"));
  }

  private void stop(RunningCommand command) {
    if (nodes.containsKey(command)) {
      command.interrupt();
    } else {
      command.close();
    }
  }

  /** A node that was killed, or got SIGTERM, has left containers and cgroups to a successor. */
  private void retireLeftovers(ProcessBuilder stop) {
    if (NodeShutdown.isNeeded(new WeftHome(Path.of(stop.environment().get("WEFT_HOME"))))) {
      start(stop).awaitExit();
    }
  }

  private static String environment(ProcessHandle process) {
    try {
      return new String(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ")), UTF_8);
    } catch (IOException goneOrNotOurs) {
      return "";
    }
  }

  @Override
  public void close() {
    try {
      started.forEach(this::stop);
      List.copyOf(nodes.values()).forEach(this::retireLeftovers);
    } finally {
      processes().forEach(ProcessHandle::destroyForcibly);
    }
    Patience.await()
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(
            () -> MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE));
  }
}
