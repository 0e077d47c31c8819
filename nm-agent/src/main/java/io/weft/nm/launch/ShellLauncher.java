package io.weft.nm.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.config.Settings;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.core.Launcher;
import io.weft.nm.core.Launcher.LaunchedContainer;
import io.weft.nm.files.UserFiles;
import io.weft.nm.isolation.ContainerIsolation;
import io.weft.nm.isolation.ContainerProcesses;
import io.weft.nm.logs.LogCap;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.nm.system.Processes;
import io.weft.proto.LaunchDescription;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts each container under a small shell parent, and finds it again after a restart. */
public final class ShellLauncher implements Launcher {
  private static final Logger LOG = LoggerFactory.getLogger(ShellLauncher.class);
  private static final String PARENT_SCRIPT = "parent.sh";

  /** A shell that has its script, or has lost the node that was to send it, needs a moment. */
  private static final Duration TIME_TO_SETTLE = Duration.ofSeconds(2);

  /** An earlier run's launch whose command has begun. It may have ended since. */
  private record Adoptable(
      LaunchRecord record,
      LaunchDescription launch,
      ParentShell.Orphan parent,
      ContainerProcesses processes) {}

  private final Map<ContainerId, Adoptable> adoptable = new HashMap<>();
  private final Map<ContainerId, ContainerAccess> running = new ConcurrentHashMap<>();
  private final SharedDiskUse sharedDiskUse = new SharedDiskUse();
  private final LaunchScript launchScript;
  private final LogCap logCap;
  private final Path records;
  private final Path tmpLinks;
  private final Duration stdinTimeout;
  private final Path parentScript;
  private final LeaseFile lease;
  private final ContainerIsolation isolation;
  private final ImageRuntime images;
  private final UserFiles files;
  private final BlockingThreads workers;

  public ShellLauncher(
      Settings settings,
      StateFolder state,
      ContainerIsolation isolation,
      ImageRuntime images,
      UserFiles files,
      Supplier<Map<String, String>> serviceVariables,
      BlockingThreads workers)
      throws IOException {
    this.launchScript = new LaunchScript(settings, serviceVariables);
    this.logCap = LogCap.from(settings);
    this.records = state.folder("launches");
    this.tmpLinks = settings.get(LaunchKeys.TMP_LINKS_FOLDER);
    this.stdinTimeout = settings.get(LaunchKeys.STDIN_TIMEOUT);
    this.parentScript = state.file(PARENT_SCRIPT);
    this.lease = new LeaseFile(state.file("lease"));
    this.isolation = isolation;
    this.images = images;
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
    long settledByMs = Clock.SYSTEM.monotonicMs() + TIME_TO_SETTLE.toMillis();
    for (Path folder : Folders.children(records)) {
      ContainerId id = ContainerId.parse(folder.getFileName().toString());
      Optional<Adoptable> found = recover(recordOf(id), unfinished.contains(id), settledByMs);
      if (found.isPresent()) {
        adoptable.put(id, found.get());
      } else {
        LOG.info("Removed what was left of the launch of {}", id);
        recordOf(id).delete();
      }
    }
    return Set.copyOf(adoptable.keySet());
  }

  public void forEachAdoptable(BiConsumer<ContainerId, LaunchDescription> action) {
    adoptable.forEach((id, found) -> action.accept(id, found.launch()));
  }

  /** Whether any that has yet to be adopted still runs, or has left an exit code. */
  public boolean hasWorkToAdopt() {
    return adoptable.values().stream()
        .anyMatch(each -> each.parent().isAlive() || each.record().exitCode().isPresent());
  }

  @Override
  public CompletableFuture<LaunchedContainer> launch(
      ContainerPlan plan, ContainerFolders workspace) {
    return workers.supply(() -> start(plan, workspace));
  }

  @Override
  public Optional<LaunchedContainer> adopt(ContainerId container) {
    Adoptable found = adoptable.remove(container);
    if (found == null) {
      return Optional.empty();
    }
    DiskUseMonitor disk = monitorDisk(container, found.launch(), found.processes());
    return Optional.of(watch(container, found.parent(), found.launch(), found.processes(), disk));
  }

  /** Empty before its launch and after its end. Any thread may ask. */
  public Optional<ContainerAccess> access(ContainerId container) {
    return Optional.ofNullable(running.get(container));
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

  ContainerRuntime runtimeOf(LaunchDescription launch) {
    return launch.getInImage() ? images : new ProcessRuntime();
  }

  private LaunchRecord recordOf(ContainerId container) {
    return new LaunchRecord(records.resolve(container.toString()));
  }

  private Optional<Adoptable> recover(LaunchRecord record, boolean wanted, long settledByMs)
      throws IOException {
    LaunchDescription description = record.description().orElse(null);
    if (description == null) {
      return Optional.empty();
    }
    // After a reboot, the recorded process ids are those of strangers.
    boolean sameBoot = description.getBoot().equals(KernelFiles.BOOT_ID);
    ParentShell.Orphan parent = new ParentShell.Orphan(record.parent().filter(unused -> sameBoot));
    ContainerProcesses processes = isolation.isolateAgain(description);
    Processes.await(
        () -> record.hasBegun() || !parent.isAlive() || Clock.SYSTEM.monotonicMs() > settledByMs);
    record
        .leader()
        .filter(unused -> sameBoot)
        .ifPresent(leader -> processes.entered(leader, Path.of(description.getSecretsFolder())));
    record.sampled().ifPresent(processes::resume);
    if (!wanted || !record.hasBegun()) {
      parent.kill();
      processes.empty();
    }
    // Asked again, since only now is it too late for the command to begin.
    if (wanted && record.hasBegun()) {
      if (sameBoot) {
        BlockingThreads.attempt(
            "end the commands of weft exec", () -> ExecProcess.killAllOf(record));
      }
      return Optional.of(new Adoptable(record, description, parent, processes));
    }
    processes.close();
    return Optional.empty();
  }

  private DiskUseMonitor monitorDisk(
      ContainerId id, LaunchDescription launch, ContainerProcesses processes) {
    SharedDiskUse.Share share = sharedDiskUse.open(id.application(), processes::writtenBytes);
    return new DiskUseMonitor(id, launch, share, logCap, files);
  }

  private LaunchedContainer start(ContainerPlan plan, ContainerFolders workspace)
      throws IOException {
    LaunchRecord record = recordOf(plan.id());
    ContainerProcesses processes = isolation.isolate(plan);
    LaunchDescription launch = describe(plan, workspace, processes);
    DiskUseMonitor disk = monitorDisk(plan.id(), launch, processes);
    try {
      disk.measureBaseline();
      record.create(launch);
      Path tmp = record.createTmpLink(tmpLinks, workspace.work().resolve("tmp"));
      Optional<Path> leaseFile = plan.spec().getLeased() ? lease.current() : Optional.empty();
      if (leaseFile.isPresent()) {
        record.bindToLease(leaseFile.get());
      }
      CommandInvocation plain =
          launchScript.invocation(plan, workspace, tmp, processes.gpuVariables());
      CommandInvocation invocation =
          runtimeOf(launch).prepare(plain, plan, workspace, processes.gpus());
      if (launch.getStdin()) {
        StdinRelay.request(record);
      }
      Process parent = startParent(record, processes, workspace);
      processes.entered(awaitLeader(parent, record), workspace.secrets());
      send(parent, LaunchScript.of(invocation, workspace, launch.getStdin()));
      return watch(plan.id(), new ParentShell.Child(parent), launch, processes, disk);
    } catch (IOException | RuntimeException e) {
      disk.close();
      processes.close();
      record.delete();
      throw e;
    }
  }

  private RunningContainer watch(
      ContainerId id,
      ParentShell parent,
      LaunchDescription launch,
      ContainerProcesses processes,
      DiskUseMonitor disk) {
    LaunchRecord record = recordOf(id);
    ContainerAccess access =
        new ContainerAccess(record, launch, processes, runtimeOf(launch), stdinTimeout, workers);
    running.put(id, access);
    RunningContainer container =
        new RunningContainer(parent, record, processes, disk, access, workers);
    var unused =
        container
            .exit()
            .whenComplete(
                (end, failure) -> {
                  running.remove(id);
                  access.close();
                });
    return container;
  }

  private Process startParent(
      LaunchRecord record, ContainerProcesses processes, ContainerFolders workspace)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of("setsid", "/bin/sh", parentScript.toString(), record.folder().toString()));
    isolation.parentJoinFiles().forEach(joinFile -> command.add(joinFile.toString()));
    command.add("--");
    processes.joinFiles().forEach(joinFile -> command.add(joinFile.toString()));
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
      ContainerPlan plan, ContainerFolders workspace, ContainerProcesses processes) {
    LaunchDescription.Builder launch =
        LaunchDescription.newBuilder()
            .setBoot(KernelFiles.BOOT_ID)
            .setStdin(plan.spec().getStdin())
            .setResources(plan.grant().getResources())
            .setAccount(workspace.account().toProto())
            .setWorkFolder(workspace.work().toString())
            .setLogFolder(workspace.logs().toString())
            .setSecretsFolder(workspace.secrets().toString())
            .addAllSharedFolders(workspace.shared().stream().map(Path::toString).toList());
    plan.tokenFileName()
        .ifPresent(name -> launch.setTokenFile(workspace.secrets().resolve(name).toString()));
    launch.setInImage(plan.spec().hasImage());
    processes.describe(launch);
    return launch.build();
  }
}
