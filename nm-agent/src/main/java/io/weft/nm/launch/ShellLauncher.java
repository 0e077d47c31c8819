package io.weft.nm.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.weft.common.config.Settings;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.core.Launcher;
import io.weft.nm.core.Workspace;
import io.weft.nm.files.UserFiles;
import io.weft.nm.isolation.Enclosure;
import io.weft.nm.isolation.Isolation;
import io.weft.nm.logs.LogCap;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.Folders;
import io.weft.nm.system.ProcessStatus;
import io.weft.nm.system.Workers;
import io.weft.proto.LocalContainerRecord;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts each container under a small shell parent. */
public final class ShellLauncher implements Launcher {
  private static final Logger LOG = LoggerFactory.getLogger(ShellLauncher.class);
  private static final String PARENT_SCRIPT = "parent.sh";

  private final Environments environments;
  private final LogCap logCap;
  private final Path records;
  private final Path parentScript;
  private final Isolation isolation;
  private final UserFiles files;
  private final Workers workers;

  public ShellLauncher(
      Settings settings, StateFolder state, Isolation isolation, UserFiles files, Workers workers)
      throws IOException {
    this.environments = new Environments(settings);
    this.logCap = LogCap.from(settings);
    this.records = state.containers();
    this.parentScript = state.file(PARENT_SCRIPT);
    this.isolation = isolation;
    this.files = files;
    this.workers = workers;
    // A new file, because a shell reads its script as it goes.
    Files.deleteIfExists(parentScript);
    Files.write(
        parentScript, Resources.toByteArray(Resources.getResource(getClass(), PARENT_SCRIPT)));
  }

  /** Ends the containers that an earlier run of the node left behind. */
  public static void endLeftovers(StateFolder state) throws IOException {
    for (Path folder : Folders.children(state.containers())) {
      LOG.warn("Ending {}, which an earlier run of this node left behind", folder.getFileName());
      LaunchRecord record = new LaunchRecord(folder);
      Workers.attempt("end " + folder.getFileName(), record::killProcesses);
      record.delete();
    }
  }

  @Override
  public CompletableFuture<Launched> launch(ContainerPlan plan, Workspace workspace) {
    return workers.supply(() -> start(plan, workspace));
  }

  private Launched start(ContainerPlan plan, Workspace workspace) throws IOException {
    LaunchRecord record = new LaunchRecord(records.resolve(plan.id().toString()));
    Enclosure enclosure = isolation.enclose(plan);
    try {
      record.create(describe(plan, workspace, enclosure));
      Process parent = startParent(record, enclosure, workspace);
      enclosure.entered(awaitLeader(parent, record), workspace.secrets());
      send(
          parent,
          LaunchScript.of(
              plan.spec(), workspace, environments.of(plan, workspace, enclosure.gpuIndexes())));
      return new RunningContainer(
          parent, record, enclosure, new FolderWatch(plan, workspace, logCap, files), workers);
    } catch (IOException | RuntimeException e) {
      enclosure.close();
      record.delete();
      throw e;
    }
  }

  private Process startParent(LaunchRecord record, Enclosure enclosure, Workspace workspace)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of("setsid", "/bin/sh", parentScript.toString(), record.folder().toString()));
    enclosure.entrances().forEach(entrance -> command.add(entrance.toString()));
    command.add("--");
    command.addAll(workspace.account().commandPrefix());
    command.addAll(List.of("/bin/sh", "-s"));
    ProcessBuilder builder = new ProcessBuilder(command).directory(new File("/"));
    builder.environment().keySet().retainAll(Set.of("PATH"));
    return builder.redirectErrorStream(true).start();
  }

  private static ProcessStatus awaitLeader(Process parent, LaunchRecord record) throws IOException {
    String line;
    try (BufferedReader output = parent.inputReader(ISO_8859_1)) {
      line = Objects.requireNonNullElse(output.readLine(), "");
    }
    Optional<ProcessStatus> leader = ProcessStatus.parse(line);
    if (leader.isEmpty()) {
      parent.getOutputStream().close();
      parent.onExit().join();
      throw new IOException(("The container could not start. " + line + record.errors()).strip());
    }
    return leader.get();
  }

  private static void send(Process parent, String script) {
    try (OutputStream input = parent.getOutputStream()) {
      input.write(script.getBytes(UTF_8));
    } catch (IOException e) {
      LOG.debug("The container ended before it read its script; its exit will say why", e);
    }
  }

  private static LocalContainerRecord describe(
      ContainerPlan plan, Workspace workspace, Enclosure enclosure) {
    return LocalContainerRecord.newBuilder()
        .setGrant(plan.grant())
        .setWorkFolder(workspace.work().toString())
        .setLogFolder(workspace.logs().toString())
        .setSecretsFolder(workspace.secrets().toString())
        .addAllGpus(enclosure.gpuIndexes())
        .build();
  }
}
