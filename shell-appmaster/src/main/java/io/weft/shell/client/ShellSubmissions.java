package io.weft.shell.client;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;
import io.weft.proto.ClusterReport;
import io.weft.proto.MemorySettings;
import io.weft.proto.SizedKind;
import io.weft.proto.Sizing;
import io.weft.proto.Submission;
import io.weft.proto.shell.ShellJob;
import io.weft.sdk.container.JavaCommand;
import io.weft.shell.MemberIndexes;
import io.weft.shell.master.ShellMasterMain;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a job into an application. */
public final class ShellSubmissions {
  public static final String TYPE = "SHELL";

  /** Bounds the ApplicationMaster's memory, which holds a note of every run. */
  private static final long MAX_RUNS = 1_000_000;

  /** Keeps $WEFT_HOSTS below the kernel's 128 KiB for one variable. */
  private static final int MAX_GANG = 2000;

  /** So that a job which runs for weeks outlasts more masters than one that cannot start. */
  private static final Duration FAILURES_COUNT_FOR = Duration.ofHours(1);

  private static final long BASE_HEAP_MB = 96;
  private static final long RUNS_PER_HEAP_MB = 1000;
  private static final long BESIDES_HEAP_MB = 160;

  private ShellSubmissions() {}

  /** The caller adds name, queue, priority and tags. */
  public static Submission.Builder of(ApplicationId id, ShellJob job) {
    check(job);
    long heapMb = BASE_HEAP_MB + mostRuns(job) / RUNS_PER_HEAP_MB;
    long memoryMb = heapMb + BESIDES_HEAP_MB;
    List<String> options =
        List.of(
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+UseSerialGC",
            "-Xms64m",
            "-XX:TieredStopAtLevel=1");
    return Submission.newBuilder()
        .setId(id.toProto())
        .setType(TYPE)
        .setWorkersUseImages(job.getLaunch().hasImage())
        .setKeepContainersAcrossAttempts(true)
        .setSizing(
            Sizing.newBuilder()
                .addKinds(
                    SizedKind.newBuilder()
                        .setName("members")
                        .addPriorities(0)
                        .setAskedMb(job.getResources().getMemoryMb())
                        .setOption("--memory {}m or --memory auto")))
        .setReplaceSilentMaster(true)
        .setLeasesContainers(job.getRetries() > 0)
        .setAttemptFailuresValidityMs(FAILURES_COUNT_FOR.toMillis())
        .setMasterResources(Resources.of(memoryMb, 1).toProto())
        .setMasterMemory(MemorySettings.newBuilder().setGrows(true))
        .setMaster(
            JavaCommand.launchWithHeap(
                    Math.round(100.0 * heapMb / memoryMb), options, ShellMasterMain.class.getName())
                .putSecrets(ShellMasterMain.JOB_SECRET, job.toByteString()));
  }

  /** What the ApplicationMaster needs of the site's files to reach the cluster's folder. */
  public static Map<String, String> fileSystemSettings(
      ClusterReport cluster, Supplier<Settings> site) {
    if (cluster.getClusterDir().startsWith("file:")) {
      return Map.of();
    }
    return site.get().entries().entrySet().stream()
        .filter(
            entry ->
                Stream.of("weft.", "yarn.", "mapreduce.").noneMatch(entry.getKey()::startsWith))
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().value()));
  }

  /** Refuses a job that makes no sense on any cluster. */
  public static void check(ShellJob job) {
    require(job.getCount() >= 1, "-n must be at least 1.");
    require(job.getRetries() >= 0, "--retries cannot be negative.");
    require(job.getMaxParallel() >= 0, "--max-parallel cannot be negative.");
    require(job.getResources().getMemoryMb() >= 1, "--memory must be at least 1m.");
    require(job.getResources().getVcores() >= 1, "--vcores must be at least 1.");
    require(
        mostRuns(job) <= MAX_RUNS,
        "A job may have "
            + MAX_RUNS
            + " runs, retries included, and this could have "
            + mostRuns(job)
            + ". Give each member more of the work.");
    if (job.getGang()) {
      require(job.getCount() <= MAX_GANG, "A gang may have " + MAX_GANG + " members.");
      require(
          job.getOnly().isEmpty() && job.getMaxParallel() == 0,
          "All of a gang's members run together, so --gang takes neither --only nor"
              + " --max-parallel.");
    }
    var unused = MemberIndexes.of(job);
  }

  private static long mostRuns(ShellJob job) {
    return job.getCount() * (job.getRetries() + 1L);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw WeftException.invalidRequest(otherwise);
    }
  }
}
