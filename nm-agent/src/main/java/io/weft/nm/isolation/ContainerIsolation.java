package io.weft.nm.isolation;

import io.weft.common.config.Settings;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.nm.cgroups.Cgroup;
import io.weft.nm.cgroups.CgroupController;
import io.weft.nm.cgroups.Cgroups;
import io.weft.nm.cgroups.NodeCgroups;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.gpus.Gpu;
import io.weft.nm.gpus.GpuAllocator;
import io.weft.nm.gpus.GpuFence;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import io.weft.proto.Enforcement;
import io.weft.proto.LaunchDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Holds each container to its resources, with whatever means this machine has. */
public final class ContainerIsolation implements AutoCloseable {
  private static final long CPU_PERIOD_MICROS = 100_000;
  private static final long LEAST_CPU_QUOTA_MICROS = 1_000;

  private final boolean capCpu;
  private final int maxProcesses;
  private final long cpuPercentage;
  private final Optional<Double> virtualMemoryRatio;
  private final long nodeVcores;
  private final GpuAllocator gpus;
  private final GpuFence gpuFence;
  private final List<String> disks;
  private final NodeCgroups node;

  /** Absent if traffic is neither counted nor limited, and then the obstacle says why. */
  private Optional<TrafficShaper> network = Optional.empty();

  private String networkObstacle = "";

  /**
   * Makes the node's own cgroups.
   *
   * @param name unique to this node on its machine
   * @param localFolders where containers' files are
   */
  public ContainerIsolation(
      Settings settings, String name, long nodeVcores, GpuAllocator gpus, List<Path> localFolders)
      throws IOException {
    this.capCpu = settings.get(IsolationKeys.CAP_CPU);
    this.maxProcesses = settings.get(IsolationKeys.MAX_PROCESSES);
    this.cpuPercentage = settings.get(IsolationKeys.CPU_PERCENTAGE);
    this.virtualMemoryRatio =
        Optional.of(settings.get(IsolationKeys.VIRTUAL_MEMORY_RATIO))
            .filter(ratio -> settings.get(IsolationKeys.CHECK_VIRTUAL_MEMORY));
    this.nodeVcores = nodeVcores;
    this.gpus = gpus;
    this.disks = disksBehind(localFolders);
    Optional<String> device = settings.get(IsolationKeys.NETWORK_INTERFACE);
    this.node =
        settings.get(IsolationKeys.USE_CGROUPS)
            ? NodeCgroups.create(name, settings.get(IsolationKeys.CGROUP_ROOT), device.isPresent())
            : NodeCgroups.none(IsolationKeys.USE_CGROUPS.name() + " is false");
    this.gpuFence = GpuFence.of(gpus, node);
    openNetwork(device);
    BlockingThreads.attempt("set up the node's own cgroups", this::limitNode);
  }

  public List<Path> cgroupFolders() {
    return node.folders();
  }

  /** The files to which a container's parent writes 0, before it starts the container. */
  public List<Path> parentJoinFiles() {
    return node.parentJoinFiles();
  }

  /** Removes the cgroups and network rules of earlier runs, but for those of these containers. */
  public void inherit(List<Path> formerCgroups, Set<ContainerId> containers) throws IOException {
    Set<String> names = containers.stream().map(ContainerId::toString).collect(Collectors.toSet());
    node.inherit(formerCgroups, names);
    if (network.isPresent()) {
      network.get().detachAllBut(names);
    }
  }

  /** For each resource, whether containers are held to it, and by what means or why not. */
  public List<Enforcement> enforcement() {
    return new EnforcementReport(node, networkObstacle, capCpu, !disks.isEmpty(), gpuFence).lines();
  }

  public ContainerProcesses isolate(ContainerPlan plan) throws IOException {
    Resources resources = plan.resources();
    List<Gpu> granted = gpus.take(resources.get(Resources.GPU));
    Cgroups cgroups = node.cgroups().child(plan.id().toString());
    ContainerProcesses containerProcesses = containerProcesses(cgroups, resources, granted);
    try {
      cgroups.create();
      for (Cgroup cgroup : cgroups.all()) {
        limit(cgroup, resources);
      }
      gpuFence.enclose(cgroups, granted);
      if (network.isPresent()) {
        network.get().attach(cgroups, resources.get(Resources.NETWORK));
      }
    } catch (IOException e) {
      containerProcesses.close();
      throw e;
    }
    return containerProcesses;
  }

  /** The hold that an earlier run of the node had on its processes, whatever its settings were. */
  public ContainerProcesses isolateAgain(LaunchDescription launch) {
    Cgroups cgroups = new Cgroups(launch.getCgroupsList().stream().map(Cgroup::from).toList());
    BlockingThreads.attempt(
        "fence an adopted container's GPUs", () -> gpuFence.encloseAgain(cgroups, launch));
    return containerProcesses(
        cgroups, Resources.from(launch.getResources()), gpus.takeAgain(launch));
  }

  @Override
  public void close() throws IOException {
    try (node) {
      if (network.isPresent()) {
        network.get().close();
      }
    }
  }

  private ContainerProcesses containerProcesses(
      Cgroups cgroups, Resources resources, List<Gpu> granted) {
    return new ContainerProcesses(
        cgroups,
        this::resize,
        new MemoryMonitor(cgroups, resources.memoryMb() * Sizes.MEBIBYTE, virtualMemoryRatio),
        network.filter(shaper -> cgroups.unified().isPresent()),
        granted,
        gpuFence,
        () -> gpus.busy(granted),
        () -> gpus.giveBack(granted));
  }

  private void openNetwork(Optional<String> device) {
    if (device.isEmpty()) {
      networkObstacle = IsolationKeys.NETWORK_INTERFACE.name() + " names no interface";
    } else if (node.cgroups().unified().isEmpty()) {
      networkObstacle = "the node has no cgroup in the unified hierarchy";
    } else {
      try {
        network = Optional.of(TrafficShaper.on(device.get(), node.cgroups()));
      } catch (IOException e) {
        networkObstacle = FailureMessages.describe(e).lines().findFirst().orElse("it failed");
      }
    }
  }

  private void limitNode() throws IOException {
    for (Cgroup cgroup : node.cgroups().all()) {
      if (cgroup.has(CgroupController.CPU)) {
        cgroup.weighCpu(nodeVcores);
        if (cpuPercentage < 100) {
          capCpu(cgroup, nodeVcores);
        }
      }
      if (cgroup.has(CgroupController.DISK_IO)) {
        for (String disk : disks) {
          cgroup.countDisk(disk);
        }
      }
    }
  }

  private void limit(Cgroup cgroup, Resources resources) throws IOException {
    if (cgroup.has(CgroupController.MEMORY)) {
      cgroup.limitMemory(resources.memoryMb() * Sizes.MEBIBYTE);
    }
    limitCpu(cgroup, resources);
    if (cgroup.has(CgroupController.PROCESSES)) {
      cgroup.limitProcesses(maxProcesses);
    }
    long diskRate = resources.get(Resources.DISK_IO) * Sizes.MEBIBYTE;
    if (cgroup.has(CgroupController.DISK_IO) && diskRate > 0) {
      for (String disk : disks) {
        cgroup.throttleDisk(disk, diskRate);
      }
    }
  }

  /** The cgroup is gone if the machine has restarted since the launch. */
  private void resize(Cgroup cgroup, Resources resources) throws IOException {
    if (!Files.exists(cgroup.folder())) {
      return;
    }
    if (cgroup.has(CgroupController.MEMORY)) {
      cgroup.changeMemoryLimit(resources.memoryMb() * Sizes.MEBIBYTE);
    }
    limitCpu(cgroup, resources);
  }

  private void limitCpu(Cgroup cgroup, Resources resources) throws IOException {
    if (cgroup.has(CgroupController.CPU)) {
      cgroup.weighCpu(resources.vcores());
      if (capCpu) {
        capCpu(cgroup, Math.max(1, resources.vcores()));
      }
    }
  }

  private void capCpu(Cgroup cgroup, long vcores) throws IOException {
    long nodeQuotaMicros =
        CPU_PERIOD_MICROS * Runtime.getRuntime().availableProcessors() * cpuPercentage / 100;
    long quotaMicros = nodeQuotaMicros * Math.min(vcores, nodeVcores) / nodeVcores;
    cgroup.capCpu(Math.max(LEAST_CPU_QUOTA_MICROS, quotaMicros), CPU_PERIOD_MICROS);
  }

  /**
   * Each as major:minor. The kernel throttles whole disks, never partitions. A folder in memory or
   * on the network has none.
   */
  private static List<String> disksBehind(List<Path> folders) throws IOException {
    Set<String> disks = new TreeSet<>();
    for (Path folder : folders) {
      if (!Files.exists(folder)) {
        continue;
      }
      Path device =
          Path.of("/sys/dev/block", deviceName((long) Files.getAttribute(folder, "unix:dev")));
      if (Files.exists(device)) {
        boolean partition = Files.exists(device.resolve("partition"));
        Path disk = partition ? Folders.parent(device.toRealPath()) : device;
        disks.add(KernelFiles.read(disk.resolve("dev")).strip());
      }
    }
    return List.copyOf(disks);
  }

  /** Takes a device number apart, as major(3) and minor(3) do. */
  private static String deviceName(long device) {
    return ((device >> 8) & 0xfff) + ":" + ((device & 0xff) | ((device >> 12) & 0xfff00));
  }
}
