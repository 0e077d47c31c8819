package io.weft.nm.logs;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.nm.files.LogFiles;
import io.weft.nm.files.UserFiles;
import io.weft.nm.state.ApplicationRecords;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.FileTask;
import io.weft.proto.LocalApplicationRecord;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Aggregates the logs of applications that still run. One sweep renames the logs that are due, and
 * the next uploads them. So each has a name of its own, by which a copy that was uploaded twice is
 * known, and whatever a failure or a restart leaves behind goes with the next roll.
 */
public final class LogRolling {
  private final Set<ApplicationId> toUpload = ConcurrentHashMap.newKeySet();

  /** Held while an application's logs are renamed or listed, so that a list misses none. */
  private final Interner<ApplicationId> locks = Interners.newWeakInterner();

  /** Zero is never. */
  private final long intervalMs;

  private final ApplicationRecords records;
  private final LogAggregation aggregation;
  private final UserFiles files;
  private final Predicate<ContainerId> isRunning;

  /** {@code isRunning} may block. */
  public LogRolling(
      Settings settings,
      ApplicationRecords records,
      LogAggregation aggregation,
      UserFiles files,
      Predicate<ContainerId> isRunning) {
    long seconds = settings.get(LogKeys.ROLL_INTERVAL_SECONDS);
    this.intervalMs =
        seconds > 0 && aggregation.isEnabled()
            ? TimeUnit.SECONDS.toMillis(
                Math.max(seconds, settings.get(LogKeys.MIN_ROLL_INTERVAL_SECONDS)))
            : 0;
    this.records = records;
    this.aggregation = aggregation;
    this.files = files;
    this.isRunning = isRunning;
  }

  boolean hasWork(LocalApplicationRecord record) {
    return record.getFinishedAtMs() == 0
        && (isDue(record) || toUpload.contains(ApplicationId.from(record.getId())));
  }

  /** Takes the next step. Only one thread at a time may work on an application. */
  void advance(LocalApplicationRecord record, List<Path> containerFolders) {
    ApplicationId id = ApplicationId.from(record.getId());
    Map<Boolean, List<Path>> byRunning =
        containerFolders.stream()
            .collect(
                Collectors.partitioningBy(
                    folder -> isRunning.test(ContainerId.parse(folder.getFileName().toString()))));
    List<Path> running = byRunning.getOrDefault(true, List.of());
    if (toUpload.remove(id)) {
      BlockingThreads.attempt(
          "upload the rolled logs of " + id + ", which stay on this node for now",
          () -> upload(record, running, byRunning.getOrDefault(false, List.of())));
    }
    if (isDue(record)) {
      toUpload.add(id);
      BlockingThreads.attempt("roll the logs of " + id, () -> roll(record, running));
    }
  }

  void applicationFinished(ApplicationId application) {
    toUpload.remove(application);
  }

  /** Empty unless the application is on this node, and has asked for its logs to be rolled. */
  Optional<Long> latestRollMs(ApplicationId application) {
    return records
        .find(application)
        .filter(LogChoice::asksToRoll)
        .map(LocalApplicationRecord::getRolledAtMs);
  }

  /** A container's logs on this node. Each that may yet be rolled says which roll it follows. */
  List<LogFile> list(ApplicationId application, Path containerFolder) throws IOException {
    synchronized (locks.intern(application)) {
      Optional<Long> rollMs = latestRollMs(application);
      List<LogFile> logs = new ArrayList<>();
      for (LogFile log : LogFiles.list(containerFolder)) {
        logs.add(
            rollMs.isPresent() && LogChoice.canRoll(log.getName())
                ? log.toBuilder().setAfterRollMs(rollMs.get()).build()
                : log);
      }
      return logs;
    }
  }

  private boolean isDue(LocalApplicationRecord record) {
    return intervalMs > 0
        && LogChoice.asksToRoll(record)
        && Clock.SYSTEM.wallMs() - record.getRolledAtMs() >= intervalMs;
  }

  private void roll(LocalApplicationRecord record, List<Path> running) throws IOException {
    ApplicationId id = ApplicationId.from(record.getId());
    FileTask.RollLogs.Builder roll =
        FileTask.RollLogs.newBuilder()
            .setAtMs(Math.max(Clock.SYSTEM.wallMs(), record.getRolledAtMs() + 1))
            .addAllContainerFolders(running.stream().map(Path::toString).toList());
    try {
      roll.addAllNames(new LogChoice(record).toRoll(running));
    } catch (IOException e) {
      // Or the patterns would be tried again at every sweep.
      records.markRolled(id, roll.getAtMs());
      throw e;
    }
    synchronized (locks.intern(id)) {
      records.markRolled(id, roll.getAtMs());
      if (roll.getNamesCount() > 0) {
        files.performFor(record.getUser(), FileTask.newBuilder().setRollLogs(roll));
      }
    }
  }

  private void upload(LocalApplicationRecord record, List<Path> running, List<Path> ended)
      throws IOException {
    aggregation.writeRolled(record, ended, running);
    for (Path folder : ended) {
      if (LogFiles.list(folder).isEmpty()) {
        files.remove(folder);
      }
    }
  }
}
