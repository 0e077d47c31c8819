package io.weft.nm.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.isolation.ProcessTree;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.nm.system.Processes;
import io.weft.nm.system.SystemPrograms;
import io.weft.proto.InputPosition;
import io.weft.proto.LaunchDescription;
import io.weft.proto.StartCommandRequest;
import io.weft.proto.TerminalSize;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** A further command in a running container, with all that it starts. Every call blocks. */
public final class ExecProcess {
  /** Marks its processes, and holds the name of its file in the launch's record. */
  private static final String MARK = "WEFT_EXEC_ID";

  private static final String FILE_PREFIX = "exec-";
  private static final Duration RESIZE_LIMIT = Duration.ofSeconds(10);

  /**
   * The part that needs the node's rights. It takes its file, the join files, "--" and the rest.
   */
  private static final String JOIN =
      """
      read -r self </proc/self/stat
      printf '%s\\n' "$self" >"$1" || exit
      shift
      while [ "$1" != -- ]; do echo 0 >"$1" || exit; shift; done
      shift
      echo
      # Another account may then open /dev/stdout. No path leads to the pipes but through its /proc.
      chmod a+rw /proc/self/fd/0 /proc/self/fd/1 /proc/self/fd/2
      # Ctrl-C must work even if the node was started in the background.
      ! env --default-signal true 2>/dev/null || set -- env --default-signal "$@"
      exec "$@"
      """;

  private final Process process;
  private final Path file;
  private final ProcessTree tree;
  private final UnixAccount account;
  private TerminalSize size;

  private ExecProcess(Process process, Path file, UnixAccount account, TerminalSize size)
      throws IOException {
    this.process = process;
    this.file = file;
    this.tree = treeOf(file, true).orElseThrow(() -> new IOException("cannot read " + file));
    this.account = account;
    this.size = size;
  }

  /** Returns once it is in the container's cgroups. */
  static ExecProcess start(
      StartCommandRequest request,
      ContainerRuntime runtime,
      LaunchRecord record,
      LaunchDescription launch,
      List<Path> joinFiles)
      throws IOException {
    String name = FILE_PREFIX + UUID.randomUUID();
    Path file = record.folder().resolve(name);
    UnixAccount account = UnixAccount.from(launch.getAccount());
    Map<String, String> variables =
        request.hasTerminal()
            ? Map.of(MARK, name, "TERM", request.getTerminalType())
            : Map.of(MARK, name);
    long leader = record.leader().orElseThrow(() -> new IOException("it has ended")).pid();
    List<String> command = runtime.enter(launch, leader, request.getArgumentsList(), variables);
    List<String> words = new ArrayList<>(List.of("setsid", "/bin/sh", "-c", JOIN, "weft"));
    words.add(file.toString());
    joinFiles.forEach(joinFile -> words.add(joinFile.toString()));
    words.add("--");
    words.addAll(account.commandPrefix());
    words.addAll(request.hasTerminal() ? onTerminal(command, request.getTerminal()) : command);

    ProcessBuilder builder = new ProcessBuilder(words).directory(new File("/"));
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().putAll(variables);
    builder.environment().put("SHELL", "/bin/sh");
    Process process = builder.start();
    if (process.getInputStream().read() < 0) {
      Files.deleteIfExists(file);
      throw new IOException(
          new String(process.getErrorStream().readAllBytes(), ISO_8859_1).strip());
    }
    return new ExecProcess(process, file, account, request.getTerminal());
  }

  /** Those of an earlier run of the node, whose clients have lost them. */
  static void killAllOf(LaunchRecord record) throws IOException {
    for (Path file : Folders.children(record.folder())) {
      if (file.getFileName().toString().startsWith(FILE_PREFIX)) {
        Optional<ProcessTree> tree = treeOf(file, false);
        if (tree.isPresent()) {
          Processes.killAll(tree.get()::processes);
        }
        Files.delete(file);
      }
    }
  }

  /** To be called once. */
  public ResumableInput stdin(BlockingThreads workers) {
    return new ResumableInput(new Stdin(process.getOutputStream()), workers);
  }

  public InputStream stdout() {
    return process.getInputStream();
  }

  public InputStream stderr() {
    return process.getErrorStream();
  }

  /** Gives its exit code, once nothing that it started is left. */
  public int awaitEnd() throws IOException, InterruptedException {
    int code = process.waitFor();
    kill();
    return code;
  }

  public void terminate() {
    Processes.terminate(tree.processes());
  }

  public void kill() throws IOException {
    Processes.killAll(tree::processes);
    Files.deleteIfExists(file);
  }

  /** The kernel then sends SIGWINCH. It does nothing until the terminal exists. */
  public synchronized void resize(TerminalSize wanted) throws IOException {
    if (wanted.equals(size)) {
      return;
    }
    Optional<Path> terminal =
        process
            .children()
            .flatMap(child -> ProcessStatus.of(child.pid()).stream())
            .flatMap(child -> child.pseudoTerminal().stream())
            .findFirst();
    if (terminal.isPresent()) {
      List<String> stty = new ArrayList<>(account.commandPrefix());
      stty.addAll(List.of("/bin/sh", "-c", stty(wanted) + " -F " + terminal.get()));
      if (SystemPrograms.run(stty, RESIZE_LIMIT).exitCode() == 0) {
        size = wanted;
      }
    }
  }

  /** Java cannot make a pseudo-terminal, and util-linux's script can. */
  private static List<String> onTerminal(List<String> command, TerminalSize size) {
    String line = stty(size) + "; exec " + LaunchScript.words(command);
    return List.of("script", "--quiet", "--return", "--command", line, "/dev/null");
  }

  private static String stty(TerminalSize size) {
    return "stty rows " + size.getRows() + " columns " + size.getColumns();
  }

  private static Optional<ProcessTree> treeOf(Path file, boolean isOurChild) {
    return ProcessStatus.parse(KernelFiles.read(file))
        .map(
            first ->
                new ProcessTree(first, isOurChild || first.isAlive(), MARK, file.getFileName()));
  }

  private static final class Stdin implements ResumableInput.Pipe {
    private final OutputStream stream;
    private final InputPosition.Builder position = InputPosition.newBuilder();

    Stdin(OutputStream stream) {
      this.stream = stream;
    }

    @Override
    public InputPosition position() {
      return position.build();
    }

    @Override
    public void write(ByteString data) {
      try {
        data.writeTo(stream);
        stream.flush();
        position.setOffset(position.getOffset() + data.size());
      } catch (IOException nobodyReads) {
        position.setClosed(true);
      }
    }

    @Override
    public void end() throws IOException {
      position.setClosed(true);
      stream.close();
    }
  }
}
