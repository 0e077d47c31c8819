package io.weft.nm.isolation;

import io.weft.common.containers.ContainerVariables;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.nm.cgroups.Cgroup;
import io.weft.nm.cgroups.CgroupController;
import io.weft.nm.cgroups.Cgroups;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.core.Launcher.Inspection;
import io.weft.nm.gpus.Gpu;
import io.weft.nm.gpus.GpuFence;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.nm.system.Processes;
import io.weft.proto.LaunchDescription;
import io.weft.proto.SampledUsageRecord;
import io.weft.proto.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds one container's processes: finds them, measures them and ends them. Every call blocks. */
public final class ContainerProcesses implements AutoCloseable {
  /** Sets the limits of one of the container's cgroups anew. */
  interface Resizer {
    void resize(Cgroup cgroup, Resources size) throws IOException;
  }

  /** Starts a process that writes 0 to these files. */
  public interface Entrant<T> {
    T start(List<Path> joinFiles) throws IOException;
  }

  private final Cgroups cgroups;
  private final Resizer resizer;
  private final MemoryMonitor memory;
  private final Optional<TrafficShaper> network;
  private final List<Gpu> gpus;
  private final GpuFence gpuFence;
  private final Supplier<OptionalDouble> busyGpus;
  private final Runnable onClose;
  private final TimeIntegral memoryMbMs = new TimeIntegral(Clock.SYSTEM);
  private final TimeIntegral gpuMs = new TimeIntegral(Clock.SYSTEM);
  private @Nullable ProcessTree tree;
  private long cpuMsSeen;
  private boolean closed;

  private boolean commandHasEnded;

  /** Once its command has ended and no process is left, only {@link #admit} can add one. */
  private boolean emptied;

  ContainerProcesses(
      Cgroups cgroups,
      Resizer resizer,
      MemoryMonitor memory,
      Optional<TrafficShaper> network,
      List<Gpu> gpus,
      GpuFence gpuFence,
      Supplier<OptionalDouble> busyGpus,
      Runnable onClose) {
    this.cgroups = cgroups;
    this.resizer = resizer;
    this.memory = memory;
    this.network = network;
    this.gpus = gpus;
    this.gpuFence = gpuFence;
    this.busyGpus = busyGpus;
    this.onClose = onClose;
  }

  /** The files to which the container's first process writes 0, before it runs anything. */
  public List<Path> joinFiles() {
    return cgroups.joinFiles();
  }

  public List<Gpu> gpus() {
    return gpus;
  }

  public Map<String, String> gpuVariables() {
    return gpuFence.variables(gpus);
  }

  /** Adds what {@link ContainerIsolation#isolateAgain} needs. */
  public void describe(LaunchDescription.Builder launch) {
    gpus.forEach(gpu -> launch.addGpus(gpu.index()).addGpuMinors(gpu.minor()));
    launch.setGpusFenced(gpuFence.works());
    launch.setGpusNamedByUuid(gpus.stream().allMatch(gpu -> gpu.uuid().isPresent()));
    cgroups.all().forEach(cgroup -> launch.addCgroups(cgroup.toProto()));
  }

  public synchronized void entered(ProcessStatus leader, Path secretsFolder) {
    noteMemory(0);
    if (cgroups.all().isEmpty()) {
      tree =
          new ProcessTree(leader, leader.isAlive(), ContainerVariables.SECRETS_DIR, secretsFolder);
    }
  }

  /** Samples only the memory. Returns false, having done nothing, where that is not cheap. */
  public synchronized boolean sampleMemory() {
    Optional<Long> bytes = closed ? Optional.empty() : memory.sampleCgroup();
    bytes.ifPresent(this::noteMemory);
    return bytes.isPresent();
  }

  /**
   * Ends the sampling.
   *
   * @param waitedForCpuMs of the processes that their parents have waited for, which samples miss
   */
  public synchronized void ended(long agoMs, long waitedForCpuMs) {
    commandHasEnded = true;
    memoryMbMs.end(agoMs);
    gpuMs.end(agoMs);
    if (cgroups.with(CgroupController.CPU_ACCOUNTING).isEmpty()) {
      cpuMsSeen = Math.max(cpuMsSeen, waitedForCpuMs);
    }
  }

  public synchronized SampledUsageRecord sampled() {
    SampledUsageRecord.Builder record =
        SampledUsageRecord.newBuilder()
            .setMemory(memoryMbMs.toProto())
            .setGpus(gpuMs.toProto())
            .setCpuMs(cpuMsSeen);
    memory.describe(record);
    return record.build();
  }

  /** Goes on from what an earlier run of the node had {@link #sampled}. */
  public synchronized void resume(SampledUsageRecord record) {
    memoryMbMs.resume(record.getMemory());
    gpuMs.resume(record.getGpus());
    cpuMsSeen = record.getCpuMs();
    memory.resume(record);
  }

  /** Starts a further process, which must have joined the cgroups by the time that it returns. */
  public synchronized <T> T admit(Entrant<T> entrant) throws IOException {
    if (closed) {
      throw new IOException("the container has ended");
    }
    emptied = false;
    return entrant.start(joinFiles());
  }

  public synchronized Inspection inspect() throws IOException {
    if (closed) {
      throw new IOException("the container has ended");
    }
    Set<Long> processes = processes();
    Usage.Builder usage = Usage.newBuilder().setCpuMs(cpuMs(processes));
    Optional<ExitCause> breach = memory.inspect(processes, usage);
    if (!processes.isEmpty()) {
      noteMemory(usage.getMemoryBytes());
      busyGpus.get().ifPresent(gpuMs::sample);
    }
    memoryMbMs.sum().ifPresent(usage::setMemoryMbMs);
    gpuMs.sum().ifPresent(usage::setGpuMs);
    cgroups
        .with(CgroupController.DISK_IO)
        .ifPresent(
            io ->
                usage
                    .setDiskReadBytes(io.diskReadBytes())
                    .setDiskWrittenBytes(io.diskWrittenBytes()));
    network.flatMap(shaper -> shaper.sentBytes(cgroups)).ifPresent(usage::setNetworkSentBytes);
    return new Inspection(usage.build(), breach);
  }

  /** By its processes and the children that they have waited for, to files, pipes and sockets. */
  public synchronized long writtenBytes() throws IOException {
    return closed
        ? 0
        : processes().stream()
            .mapToLong(pid -> KernelFiles.field(ProcessStatus.file(pid, "io"), "wchar:").orElse(0L))
            .sum();
  }

  public synchronized void resize(Resources size) throws IOException {
    if (!closed) {
      memory.setLimit(size.memoryMb() * Sizes.MEBIBYTE);
      for (Cgroup cgroup : cgroups.all()) {
        resizer.resize(cgroup, size);
      }
    }
  }

  public synchronized void terminate() throws IOException {
    if (!closed) {
      Processes.terminate(processes());
    }
  }

  public synchronized void dumpThreads() throws IOException {
    if (!closed) {
      Processes.dumpThreads(processes());
    }
  }

  /** Returns once no process is left. */
  public synchronized void empty() throws IOException {
    if (closed || emptied) {
      return;
    }
    if (tree == null) {
      Cgroups.empty(cgroups.folders());
    } else {
      Processes.killAll(tree::processes);
    }
    emptied = commandHasEnded;
  }

  @Override
  public synchronized void close() {
    BlockingThreads.attempt("end a container's processes", this::empty);
    network.ifPresent(
        shaper ->
            BlockingThreads.attempt(
                "remove a container's network rules", () -> shaper.detach(cgroups)));
    BlockingThreads.attempt(
        "remove a container's cgroups", () -> Cgroups.destroy(cgroups.folders()));
    closed = true;
    onClose.run();
  }

  private void noteMemory(long bytes) {
    memoryMbMs.sample((double) bytes / Sizes.MEBIBYTE);
  }

  private Set<Long> processes() throws IOException {
    if (emptied) {
      return Set.of();
    }
    return tree == null ? cgroups.processes() : tree.processes();
  }

  private long cpuMs(Set<Long> processes) {
    long now =
        cgroups
            .with(CgroupController.CPU_ACCOUNTING)
            .flatMap(Cgroup::cpuMs)
            .orElseGet(
                () ->
                    processes.stream()
                        .flatMap(pid -> ProcessStatus.of(pid).stream())
                        .mapToLong(process -> process.cpuTicks() * ProcessStatus.MS_PER_TICK)
                        .sum());
    cpuMsSeen = Math.max(cpuMsSeen, now);
    return cpuMsSeen;
  }
}
