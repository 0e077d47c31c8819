package io.weft.nm.isolation;

import io.weft.common.resources.Sizes;
import io.weft.nm.cgroups.Cgroup;
import io.weft.nm.cgroups.CgroupController;
import io.weft.nm.cgroups.Cgroups;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.proto.ExitReason;
import io.weft.proto.SampledUsageRecord;
import io.weft.proto.Usage;
import java.util.Optional;
import java.util.Set;

/** Measures one container's memory, from its cgroup or else its processes, and judges it. */
final class MemoryMonitor {
  private final Optional<Cgroup> cgroup;
  private final Optional<Double> virtualRatio;
  private long limitBytes;
  private long peakBytes;
  private long kernelsPeakBytes;
  private long cacheBytes;

  MemoryMonitor(Cgroups cgroups, long limitBytes, Optional<Double> virtualRatio) {
    this.cgroup = cgroups.with(CgroupController.MEMORY);
    this.limitBytes = limitBytes;
    this.virtualRatio = virtualRatio;
  }

  void setLimit(long bytes) {
    limitBytes = bytes;
  }

  /** Empty without a cgroup. */
  Optional<Long> sampleCgroup() {
    Optional<Long> bytes = cgroup.flatMap(Cgroup::memoryBytes);
    peakBytes = Math.max(peakBytes, bytes.orElse(0L));
    return bytes;
  }

  void describe(SampledUsageRecord.Builder record) {
    record.setPeakBytes(peakBytes).setKernelsPeakBytes(kernelsPeakBytes);
  }

  void resume(SampledUsageRecord record) {
    peakBytes = record.getPeakBytes();
    kernelsPeakBytes = record.getKernelsPeakBytes();
  }

  /** Fills in the usage, and says which limit is broken, if any. */
  Optional<ExitCause> inspect(Set<Long> processes, Usage.Builder usage) {
    long chargedBefore = cgroup.flatMap(Cgroup::chargedMemoryBytes).orElse(0L);
    long bytes =
        cgroup
            .flatMap(Cgroup::memoryBytes)
            .orElseGet(() -> processes.stream().mapToLong(MemoryMonitor::residentBytes).sum());
    boolean killed = cgroup.filter(Cgroup::hasKilledForMemory).isPresent();
    if (killed) {
      peakBytes = cgroup.flatMap(Cgroup::peakMemoryBytes).orElse(limitBytes);
    }
    peakBytes = Math.max(peakBytes, bytes);
    cgroup.ifPresent(its -> notePeakBetweenSamples(its, chargedBefore, bytes));
    usage.setMemoryBytes(bytes);
    if (peakBytes > 0) {
      usage.setPeakMemoryBytes(peakBytes);
    }
    if (killed || (cgroup.isEmpty() && bytes > limitBytes)) {
      return Optional.of(physicalBreach());
    }
    return virtualRatio.flatMap(ratio -> virtualBreach(processes, (long) (ratio * limitBytes)));
  }

  /**
   * The kernel's own peak misses nothing, but includes the page cache. If it has risen since the
   * last sample, the cache at that moment is taken to be the larger of then and now.
   */
  private void notePeakBetweenSamples(Cgroup cgroup, long chargedBefore, long bytes) {
    long latestPeak = cgroup.peakMemoryBytes().orElse(0L);
    // What a process takes or frees between the readings must not pass for cache.
    long charged = Math.min(chargedBefore, cgroup.chargedMemoryBytes().orElse(0L));
    long latestCache = Math.max(0, charged - bytes);
    if (latestPeak > kernelsPeakBytes) {
      peakBytes = Math.max(peakBytes, latestPeak - Math.max(cacheBytes, latestCache));
    }
    kernelsPeakBytes = latestPeak;
    cacheBytes = latestCache;
  }

  private ExitCause physicalBreach() {
    boolean ownFault = peakBytes >= limitBytes - limitBytes / 10;
    return new ExitCause(
        ExitReason.MEMORY_LIMIT,
        "The container was killed for memory: its limit is %s, and its peak was %s. %s"
            .formatted(
                Sizes.ofBytes(limitBytes),
                Sizes.ofBytes(peakBytes),
                ownFault
                    ? "All of its processes count, with their memory outside the heap. Ask for"
                        + " more memory, or use less."
                    : "It was within its limit, so the node itself ran out of memory."));
  }

  private static Optional<ExitCause> virtualBreach(Set<Long> processes, long allowedBytes) {
    long mappedBytes =
        processes.stream()
            .flatMap(pid -> ProcessStatus.of(pid).stream())
            .mapToLong(ProcessStatus::virtualBytes)
            .sum();
    if (mappedBytes <= allowedBytes) {
      return Optional.empty();
    }
    return Optional.of(
        new ExitCause(
            ExitReason.VIRTUAL_MEMORY_LIMIT,
            "The container was killed for virtual memory: it mapped %s, and %s allows %s."
                .formatted(
                    Sizes.ofBytes(mappedBytes),
                    IsolationKeys.VIRTUAL_MEMORY_RATIO.name(),
                    Sizes.ofBytes(allowedBytes))));
  }

  /** Proportional sizes count a page once, however many forks share it. */
  private static long residentBytes(long pid) {
    return 1024
        * KernelFiles.field(ProcessStatus.file(pid, "smaps_rollup"), "Pss_Anon:", "Pss_Shmem:")
            .or(() -> KernelFiles.field(ProcessStatus.file(pid, "status"), "RssAnon:", "RssShmem:"))
            .orElse(0L);
  }
}
