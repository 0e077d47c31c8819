package io.weft.nm.logs;

import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Sizes;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.files.LogFiles;
import io.weft.nm.files.UserFiles;
import io.weft.nm.health.DiskSet;
import io.weft.nm.state.ApplicationRecords;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.Folders;
import io.weft.proto.LocalApplicationRecord;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The logs on this node, in {@code APP/CONTAINER} on its log disks. They leave once they have been
 * aggregated. Those that are not stay until they expire, or take too much room.
 */
public final class LocalLogs {
  private static final Logger LOG = LoggerFactory.getLogger(LocalLogs.class);

  private final Map<String, CompletableFuture<Void>> sweeps = new HashMap<>();
  private final KeptLogs kept;
  private final long maxKeptMb;

  /** Negative is for ever. */
  private final long retentionMs;

  private final DiskSet disks;
  private final ApplicationRecords records;
  private final LogAggregation aggregation;
  private final LogRolling rolling;
  private final UserFiles files;
  private final BlockingThreads workers;
  private volatile boolean stopping;

  public LocalLogs(
      Settings settings,
      DiskSet disks,
      ApplicationRecords records,
      LogAggregation aggregation,
      LogRolling rolling,
      UserFiles files,
      BlockingThreads workers) {
    this.kept = new KeptLogs(settings.get(LogKeys.SWEEP_INTERVAL));
    this.maxKeptMb = settings.get(LogKeys.MAX_KEPT_MB);
    this.retentionMs =
        TimeUnit.SECONDS.toMillis(
            settings.get(
                aggregation.isEnabled()
                    ? LogKeys.AGGREGATED_RETENTION_SECONDS
                    : LogKeys.LOCAL_RETENTION_SECONDS));
    this.disks = disks;
    this.records = records;
    this.aggregation = aggregation;
    this.rolling = rolling;
    this.files = files;
    this.workers = workers;
  }

  /** Makes the container's log folder, unless an earlier run of the node has. */
  public Path open(ContainerPlan plan, UnixAccount account) throws IOException {
    records.arrived(plan);
    kept.remove(plan.id().application());
    return files.createFor(find(plan.id()).orElse(folder(disks.next(), plan.id())), account);
  }

  public void applicationFinished(ApplicationId application) throws IOException {
    records.finish(application);
  }

  /** Begins to move or remove what is due. Each user has a sweep, so none holds up another. */
  public synchronized void beginSweep() throws IOException {
    sweeps.values().removeIf(CompletableFuture::isDone);
    for (LocalApplicationRecord record : records.all()) {
      if ((record.getFinishedAtMs() != 0 || isToRoll(record))
          && !sweeps.containsKey(record.getUser())) {
        sweeps.put(
            record.getUser(), CompletableFuture.runAsync(() -> sweep(record.getUser()), workers));
      }
    }
  }

  /** For a node that is stopping: sweeps once more. */
  public CompletableFuture<Void> flush() {
    stopping = true;
    BlockingThreads.Task lastSweep =
        () -> {
          swept().join();
          beginSweep();
        };
    return workers.after(swept(), "move the last logs", lastSweep).thenCompose(begun -> swept());
  }

  LogRolling rolling() {
    return rolling;
  }

  boolean isAnothers(ApplicationId application, String user) {
    return records.isAnothers(application, user);
  }

  Optional<Path> find(ContainerId container) {
    return disks.all().stream()
        .map(disk -> folder(disk, container))
        .filter(Files::isDirectory)
        .findFirst();
  }

  /** Each is named for its container. */
  List<Path> containerFolders(ApplicationId application) throws IOException {
    List<Path> folders = new ArrayList<>();
    for (Path disk : disks.all()) {
      Path folder = disk.resolve(application.toString());
      if (Files.isDirectory(folder)) {
        folders.addAll(Folders.children(folder));
      }
    }
    return folders;
  }

  private synchronized CompletableFuture<Void> swept() {
    return CompletableFuture.allOf(sweeps.values().toArray(CompletableFuture<?>[]::new));
  }

  private void sweep(String user) {
    Set<ApplicationId> surplus = kept.surplus(maxKeptBytes());
    for (LocalApplicationRecord record : records.finished()) {
      ApplicationId application = ApplicationId.from(record.getId());
      try {
        if (record.getUser().equals(user)) {
          sweep(application, record, surplus.contains(application));
        }
      } catch (IOException | RuntimeException e) {
        BlockingThreads.attempt(
            "measure the logs of " + application, () -> keep(application, record));
        if (kept.failed(application)) {
          LOG.warn(
              "The logs of {} stay on this node for now: {}",
              application,
              FailureMessages.describe(e));
        }
      }
    }
    for (LocalApplicationRecord record : records.all()) {
      if (record.getUser().equals(user) && isToRoll(record)) {
        ApplicationId application = ApplicationId.from(record.getId());
        BlockingThreads.attempt(
            "roll the logs of " + application,
            () -> rolling.advance(record, containerFolders(application)));
      }
    }
  }

  private boolean isToRoll(LocalApplicationRecord record) {
    return !stopping && rolling.hasWork(record);
  }

  private void sweep(ApplicationId application, LocalApplicationRecord record, boolean isSurplus)
      throws IOException {
    boolean expired =
        retentionMs >= 0 && Clock.SYSTEM.wallMs() - record.getFinishedAtMs() >= retentionMs;
    if (isSurplus) {
      LOG.warn(
          "Removing the logs of {}, to stay within {}", application, LogKeys.MAX_KEPT_MB.name());
    }
    boolean dropped = isSurplus || expired;
    if (!dropped && !aggregation.isEnabled()) {
      keep(application, record);
    } else if (dropped || stopping || kept.isDue(application)) {
      moveOrDrop(application, record, dropped);
    }
  }

  private void keep(ApplicationId application, LocalApplicationRecord record) throws IOException {
    if (!kept.contains(application) && records.isCurrent(record)) {
      long bytes = 0;
      for (Path folder : containerFolders(application)) {

        bytes += LogFiles.list(folder).stream().mapToLong(LogFile::getSizeBytes).sum();
      }
      kept.add(record, bytes);
    }
  }

  private long maxKeptBytes() {
    long totalBytes = disks.all().stream().mapToLong(disk -> disk.toFile().getTotalSpace()).sum();
    // A disk that is away has no size, and that is no reason to remove anything.
    long usualBytes = totalBytes == 0 ? Long.MAX_VALUE : totalBytes / 4;
    return maxKeptMb < 0 ? usualBytes : maxKeptMb * Sizes.MEBIBYTE;
  }

  private void moveOrDrop(ApplicationId application, LocalApplicationRecord record, boolean dropped)
      throws IOException {
    List<Path> folders = containerFolders(application);
    if (!records.isCurrent(record)) {
      return;
    }
    LocalApplicationRecord latest = record;
    if (!dropped && !record.getLogsAggregated() && !folders.isEmpty()) {
      aggregation.write(record, folders);
      latest = records.markAggregated(record);
    }
    for (Path folder : folders) {
      files.remove(folder);
    }
    for (Path disk : disks.all()) {
      Path emptied = disk.resolve(application.toString());
      if (Files.isDirectory(emptied)) {
        Files.delete(emptied);
      }
    }
    records.forget(latest);
    rolling.applicationFinished(application);
    kept.remove(application);
  }

  private static Path folder(Path disk, ContainerId container) {
    return disk.resolve(container.application().toString()).resolve(container.toString());
  }
}
