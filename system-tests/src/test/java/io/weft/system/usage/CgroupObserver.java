package io.weft.system.usage;

import io.weft.common.loop.Clock;
import io.weft.common.resources.Sizes;
import io.weft.common.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Counts what all of a node's containers use, from the cgroup above theirs and with none of the
 * node's code.
 */
final class CgroupObserver implements AutoCloseable {
  private static final long INTERVAL_MS = 10;

  private final List<Path> cgroups;
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private long sampledAtMs = Clock.SYSTEM.monotonicMs();
  private double memoryMb;
  private double memoryMbMs;

  /** Takes the node's cgroup in each hierarchy. */
  CgroupObserver(List<Path> cgroups) {
    this.cgroups = cgroups;
    Prerequisites.require(read("memory.stat").findAny().isPresent(), "a memory cgroup");
    var unused = thread.scheduleWithFixedDelay(this::sample, 0, INTERVAL_MS, TimeUnit.MILLISECONDS);
  }

  /** The kernel keeps what removed cgroups have used in their parent's count. */
  double cpuHours() {
    return Stream.concat(
                read("cpuacct.usage").map(nanos -> Long.parseLong(nanos) / 1e6),
                field("cpu.stat", "usage_usec").map(micros -> micros / 1e3))
            .findFirst()
            .orElseThrow()
        / Duration.ofHours(1).toMillis();
  }

  synchronized double gibHours() {
    return memoryMbMs / 1024 / Duration.ofHours(1).toMillis();
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private synchronized void sample() {
    boolean isVersion1 = read("memory.limit_in_bytes").findAny().isPresent();
    Stream<Long> parts =
        isVersion1
            ? field("memory.stat", "total_rss", "total_shmem")
            : field("memory.stat", "anon", "shmem");
    double latestMb = (double) parts.reduce(0L, Long::sum) / Sizes.MEBIBYTE;
    long nowMs = Clock.SYSTEM.monotonicMs();
    memoryMbMs += (memoryMb + latestMb) / 2 * (double) (nowMs - sampledAtMs);
    memoryMb = latestMb;
    sampledAtMs = nowMs;
  }

  private Stream<Long> field(String file, String... names) {
    return read(file)
        .map(line -> line.split(" ", -1))
        .filter(words -> List.of(names).contains(words[0]))
        .map(words -> Long.valueOf(words[1]));
  }

  private Stream<String> read(String name) {
    for (Path cgroup : cgroups) {
      try {
        return Files.readAllLines(cgroup.resolve(name)).stream();
      } catch (IOException inAnotherHierarchy) {
        // The next one may have it.
      }
    }
    return Stream.empty();
  }
}
