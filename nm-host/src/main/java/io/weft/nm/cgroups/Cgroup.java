package io.weft.nm.cgroups;

import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import io.weft.proto.CgroupRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A cgroup in one hierarchy, and the files through which each version sets and reads it.
 *
 * @param isUnified whether it is of version 2
 * @param top where that hierarchy is mounted
 */
public record Cgroup(boolean isUnified, Path top, Path folder, Set<CgroupController> controllers) {
  private static final long V1_SHARES_PER_VCORE = 1024;
  private static final long V1_MAX_SHARES = 262_144;
  private static final long V2_WEIGHT_PER_VCORE = 100;
  private static final long V2_MAX_WEIGHT = 10_000;

  public static Cgroup from(CgroupRecord record) {
    return new Cgroup(
        record.getUnified(),
        Path.of(record.getTop()),
        Path.of(record.getFolder()),
        record.getControllersList().stream()
            .map(CgroupController::valueOf)
            .collect(Collectors.toSet()));
  }

  public CgroupRecord toProto() {
    return CgroupRecord.newBuilder()
        .setUnified(isUnified)
        .setTop(top.toString())
        .setFolder(folder.toString())
        .addAllControllers(controllers.stream().map(CgroupController::name).toList())
        .build();
  }

  public boolean has(CgroupController controller) {
    return controllers.contains(controller);
  }

  /**
   * A single-threaded process joins the cgroup by writing 0 here. Version 1's "tasks" takes no lock
   * that makes the writer wait for every processor.
   */
  Path joinFile() {
    return file(isUnified ? "cgroup.procs" : "tasks");
  }

  /** Allows no swap. */
  public void limitMemory(long bytes) throws IOException {
    if (isUnified) {
      write("memory.max", bytes);
      KernelFiles.writeIfPresent(file("memory.swap.max"), 0);
      KernelFiles.writeIfPresent(file("memory.oom.group"), 1);
      return;
    }
    write("memory.limit_in_bytes", bytes);
    KernelFiles.writeIfPresent(file("memory.memsw.limit_in_bytes"), bytes);
    write("memory.swappiness", 0);
    // The setting is inherited. Without the killer, a container at its limit would hang.
    if (KernelFiles.field(file("memory.oom_control"), "oom_kill_disable").orElse(0L) != 0) {
      write("memory.oom_control", 0);
    }
  }

  /** Below what is in use, version 1 refuses and version 2 kills. */
  public void changeMemoryLimit(long bytes) throws IOException {
    if (!isUnified && memoryLimitBytes().orElse(bytes) < bytes) {
      // The limit on memory may at no time be above the one on memory and swap together.
      KernelFiles.writeIfPresent(file("memory.memsw.limit_in_bytes"), bytes);
    }
    limitMemory(bytes);
  }

  Optional<Long> memoryLimitBytes() {
    return KernelFiles.number(file(isUnified ? "memory.max" : "memory.limit_in_bytes"));
  }

  /** Without the page cache, which the kernel takes back before it kills anything. */
  public Optional<Long> memoryBytes() {
    return isUnified
        ? KernelFiles.field(file("memory.stat"), "anon", "shmem")
        : KernelFiles.field(file("memory.stat"), "total_rss", "total_shmem");
  }

  /** With the page cache. */
  public Optional<Long> chargedMemoryBytes() {
    return KernelFiles.number(file(isUnified ? "memory.current" : "memory.usage_in_bytes"));
  }

  /** With the page cache. */
  public Optional<Long> peakMemoryBytes() {
    return KernelFiles.number(file(isUnified ? "memory.peak" : "memory.max_usage_in_bytes"));
  }

  public boolean hasKilledForMemory() {
    Path events = file(isUnified ? "memory.events" : "memory.oom_control");
    return KernelFiles.field(events, "oom_kill").orElse(0L) > 0;
  }

  public void weighCpu(long vcores) throws IOException {
    if (isUnified) {
      write("cpu.weight", Math.min(V2_MAX_WEIGHT, Math.max(1, vcores) * V2_WEIGHT_PER_VCORE));
    } else {
      write("cpu.shares", Math.min(V1_MAX_SHARES, Math.max(1, vcores) * V1_SHARES_PER_VCORE));
    }
  }

  public void capCpu(long quotaMicros, long periodMicros) throws IOException {
    if (isUnified) {
      write("cpu.max", quotaMicros + " " + periodMicros);
    } else {
      write("cpu.cfs_period_us", periodMicros);
      write("cpu.cfs_quota_us", quotaMicros);
    }
  }

  public Optional<Long> cpuMs() {
    return isUnified
        ? KernelFiles.field(file("cpu.stat"), "usage_usec").map(micros -> micros / 1000)
        : KernelFiles.number(file("cpuacct.usage")).map(nanos -> nanos / 1_000_000);
  }

  public void limitProcesses(int count) throws IOException {
    write("pids.max", count);
  }

  /** Character devices, which its processes can then neither open nor make. Needs root. */
  public void denyDevices(int major, List<Integer> minors) throws IOException {
    if (isUnified) {
      DeviceFilter.deny(folder, major, minors);
      return;
    }
    for (int minor : minors) {
      write("devices.deny", "c " + major + ":" + minor + " rwm");
    }
  }

  /** The disk is named as major:minor. */
  public void throttleDisk(String disk, long bytesPerSecond) throws IOException {
    if (isUnified) {
      write("io.max", disk + " rbps=" + bytesPerSecond + " wbps=" + bytesPerSecond);
    } else {
      write("blkio.throttle.read_bps_device", disk + " " + bytesPerSecond);
      write("blkio.throttle.write_bps_device", disk + " " + bytesPerSecond);
    }
  }

  /** On version 1, recent kernels count only on a disk that has a rule. Zero is no limit. */
  public void countDisk(String disk) throws IOException {
    if (!isUnified) {
      throttleDisk(disk, 0);
    }
  }

  public long diskReadBytes() {
    return diskBytes(isUnified ? "rbytes=" : "Read ");
  }

  public long diskWrittenBytes() {
    return diskBytes(isUnified ? "wbytes=" : "Write ");
  }

  /** Over lines such as "8:0 Read 4096" on version 1, and "8:0 rbytes=4096 ..." on version 2. */
  private long diskBytes(String label) {
    Path counts = file(isUnified ? "io.stat" : "blkio.throttle.io_service_bytes");
    return Pattern.compile(" " + label + "(\\d+)")
        .matcher(KernelFiles.read(counts))
        .results()
        .mapToLong(count -> Long.parseLong(count.group(1)))
        .sum();
  }

  private void write(String name, Object value) throws IOException {
    KernelFiles.write(file(name), value);
  }

  private Path file(String name) {
    return folder.resolve(name);
  }

  Cgroup child(String name) {
    return new Cgroup(isUnified, top, folder.resolve(name), controllers);
  }

  static Set<Long> processesIn(Path folder) {
    Set<Long> processes = new HashSet<>();
    KernelFiles.words(KernelFiles.read(folder.resolve("cgroup.procs")))
        .forEach(pid -> processes.add(Long.valueOf(pid)));
    return processes;
  }

  /** Fails while any process is left. */
  static void remove(Path folder) throws IOException {
    for (Path child : children(folder)) {
      remove(child);
    }
    Files.deleteIfExists(folder);
  }

  static List<Path> children(Path folder) throws IOException {
    // A folder with none inside has two links, which spares a look at each of its many files.
    if (!Files.exists(folder) || Files.getAttribute(folder, "unix:nlink").equals(2)) {
      return List.of();
    }
    return Folders.children(folder).stream().filter(Files::isDirectory).toList();
  }
}
