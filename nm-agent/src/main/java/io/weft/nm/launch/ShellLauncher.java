package io.weft.nm.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.config.Settings;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.core.Launcher;
import io.weft.nm.core.Launcher.Launched;
import io.weft.nm.files.UserFiles;
import io.weft.nm.isolation.ContainerIsolation;
import io.weft.nm.isolation.ContainerProcesses;
import io.weft.nm.logs.LogCap;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.BootId;
import io.weft.nm.system.ProcessStatus;
import io.weft.proto.LaunchDescription;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  private final Map<ContainerId, LaunchRecovery.Survivor> survivors = new HashMap<>();
  private final SharedDiskUse sharedScratch = new SharedDiskUse();
  private final ContainerEnvironment environments;
  private final LogCap logCap;
  private final Path records;
  private final Path tmpLinks;
  private final Path parentScript;
  private final LeaseFile lease;
  private final ContainerIsolation isolation;
  private final UserFiles files;
  private final BlockingThreads workers;

  public ShellLauncher(
      Settings settings,
      StateFolder state,
      ContainerIsolation isolation,
      UserFiles files,
      BlockingThreads workers)
      throws IOException {
    this.environments = new ContainerEnvironment(settings);
    this.logCap = LogCap.from(settings);
    this.records = state.folder("launches");
    this.tmpLinks = settings.get(LaunchKeys.TMP_LINKS_FOLDER);
    this.parentScript = state.file(PARENT_SCRIPT);
    this.lease = new LeaseFile(state.file("lease"));
    this.isolation = isolation;
    this.files = files;
    this.workers = workers;
    // A new file, because a shell reads its script as it goes.
    Files.deleteIfExists(parentScript);
    try (InputStream script = ShellLauncher.class.getResourceAsStream(PARENT_SCRIPT)) {
      Files.copy(Objects.requireNonNull(script), parentScript);
    }
  }

  /**
   * Prepares to adopt those of these containers that an earlier run of the node has launched, and
   * returns them. It ends every other that it finds. Blocks.
   */
  public Set<ContainerId> inherit(Set<ContainerId> unfinished) throws IOException {
    survivors.putAll(LaunchRecovery.sortOut(records, unfinished, isolation));
    return Set.copyOf(survivors.keySet());
  }

  /** Whether any that has yet to be adopted still runs, or has left an exit code. */
  public boolean hasWorkToAdopt() {
    return survivors.values().stream()
        .anyMatch(
            each ->
                (each.parent() instanceof ParentShell.Orphan parent && parent.isAlive())
                    || each.record().exitCode().isPresent());
  }

  @Override
  public CompletableFuture<Launched> launch(ContainerPlan plan, ContainerFolders workspace) {
    return workers.supply(() -> start(plan, workspace));
  }

  @Override
  public Optional<Launched> adopt(ContainerId container) {
    return Optional.ofNullable(survivors.remove(container))
        .map(survivor -> watch(container, survivor));
  }

  @Override
  public void forget(ContainerId container) {
    workers.start("remove the record of a launch", recordOf(container)::delete);
  }

  @Override
  public void renewLease(long untilMs) {
    lease.renew(untilMs);
    workers.start("write down the node's lease", lease::flush);
  }

  private LaunchRecord recordOf(ContainerId container) {
    return new LaunchRecord(records.resolve(container.toString()));
  }

  private Launched watch(ContainerId id, LaunchRecovery.Survivor survivor) {
    LaunchDescription launch = survivor.description();
    ContainerFolders workspace =
        new ContainerFolders(
            UnixAccount.from(launch.getAccount()),
            Path.of(launch.getWorkFolder()),
            Path.of(launch.getSecretsFolder()),
            Path.of(launch.getLogFolder()),
            launch.getSharedFoldersList().stream().map(Path::of).toList());
    SharedDiskUse.Tab tab =
        sharedScratch.open(id.application(), survivor.containerProcesses()::writtenBytes);
    DiskUseMonitor folders =
        new DiskUseMonitor(
            id, Resources.from(launch.getResources()), workspace, tab, logCap, files);
    return closing(
        tab,
        new RunningContainer(
            survivor.parent(), survivor.record(), survivor.containerProcesses(), folders, workers));
  }

  private static Launched closing(SharedDiskUse.Tab tab, Launched container) {
    var unused = container.exit().whenComplete((exit, failure) -> tab.close());
    return container;
  }

  private Launched start(ContainerPlan plan, ContainerFolders workspace) throws IOException {
    LaunchRecord record = recordOf(plan.id());
    ContainerProcesses containerProcesses = isolation.enclose(plan);
    SharedDiskUse.Tab tab =
        sharedScratch.open(plan.id().application(), containerProcesses::writtenBytes);
    try {
      DiskUseMonitor folders =
          new DiskUseMonitor(plan.id(), plan.resources(), workspace, tab, logCap, files);
      folders.takeStock();
      record.create(describe(plan, workspace, containerProcesses));
      Path tmp = record.tmpLink().create(tmpLinks, workspace.work().resolve("tmp"));
      Optional<Path> leaseFile = plan.spec().getLeased() ? lease.current() : Optional.empty();
      if (leaseFile.isPresent()) {
        record.bindToLease(leaseFile.get());
      }
      Process parent = startParent(record, containerProcesses, workspace);
      containerProcesses.entered(awaitLeader(parent, record), workspace.secrets());
      send(
          parent,
          LaunchScript.of(
              plan.spec(),
              workspace,
              environments.of(plan, workspace, tmp, containerProcesses.gpuIndexes())));
      return closing(
          tab,
          new RunningContainer(
              new ParentShell.Child(parent), record, containerProcesses, folders, workers));
    } catch (IOException | RuntimeException e) {
      tab.close();
      containerProcesses.close();
      record.delete();
      throw e;
    }
  }

  private Process startParent(
      LaunchRecord record, ContainerProcesses containerProcesses, ContainerFolders workspace)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of("setsid", "/bin/sh", parentScript.toString(), record.folder().toString()));
    isolation.parentEntrances().forEach(entrance -> command.add(entrance.toString()));
    command.add("--");
    containerProcesses.entrances().forEach(entrance -> command.add(entrance.toString()));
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

  private static LaunchDescription describe(
      ContainerPlan plan, ContainerFolders workspace, ContainerProcesses containerProcesses) {
    LaunchDescription.Builder launch =
        LaunchDescription.newBuilder()
            .setBoot(BootId.CURRENT)
            .setResources(plan.grant().getResources())
            .setAccount(workspace.account().toProto())
            .setWorkFolder(workspace.work().toString())
            .setLogFolder(workspace.logs().toString())
            .setSecretsFolder(workspace.secrets().toString())
            .addAllSharedFolders(workspace.shared().stream().map(Path::toString).toList());
    containerProcesses.describe(launch);
    return launch.build();
  }
}
