package io.weft.nm.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.ids.ContainerId;
import io.weft.common.resources.ResourceNames;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.Launcher.Verdict;
import io.weft.nm.files.LogFiles;
import io.weft.nm.files.UserFiles;
import io.weft.nm.logs.LogCap;
import io.weft.nm.logs.LogDiskMonitor;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.ExitReason;
import io.weft.proto.FileTask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps an eye on what one container writes. */
final class DiskUseMonitor {
  private static final int MAX_LOGS_SEARCHED = 100;
  private static final int TAIL_BYTES = 2048;

  private final ContainerId id;
  private final long limitBytes;
  private final ContainerFolders workspace;
  private final SharedDiskUse.Tab shared;
  private final LogCap logCap;
  private final LogDiskMonitor logDisk;
  private final UserFiles files;
  private volatile boolean logsAreCapped = true;

  DiskUseMonitor(
      ContainerId id,
      Resources resources,
      ContainerFolders workspace,
      SharedDiskUse.Tab shared,
      LogCap logCap,
      UserFiles files) {
    this.id = id;
    this.limitBytes = resources.get(ResourceNames.DISK_SPACE) * Sizes.MEBIBYTE;
    this.workspace = workspace;
    this.shared = shared;
    this.logCap = logCap;
    this.logDisk = new LogDiskMonitor(workspace.logs());
    this.files = files;
  }

  void trimLogs() {
    BlockingThreads.attempt(
        "trim the logs of " + id,
        () -> {
          boolean full = logDisk.isDiskFull();
          LogFiles found = scanLogs();
          logDisk.inspected(full, found.logs());
          logsAreCapped = !found.isExcessive();
          logCap.enforce(found, workspace.logs());
        });
  }

  /** A log that its owner has locked could be neither cut nor kept. */
  private LogFiles scanLogs() throws IOException {
    try {
      LogFiles found = LogFiles.scan(id, workspace.logs());
      if (!found.hasLocked()) {
        return found;
      }
    } catch (AccessDeniedException folderIsLocked) {
      // It is unlocked like anything in it.
    }
    UserFiles.unlock(workspace.logs(), workspace.account());
    return LogFiles.scan(id, workspace.logs());
  }

  /** Returns why some of the container's output may be missing. */
  Optional<String> finishLogs() {
    trimLogs();
    BlockingThreads.attempt(
        "mark the logs of " + id, () -> LogCap.noteLosses(id, workspace.logs(), logDisk.loss()));
    return logDisk.loss();
  }

  boolean logsAreGone() {
    return !Files.exists(workspace.logs());
  }

  /** Before the command begins, so that it pays for all that it writes and nothing older. */
  void takeStock() throws IOException {
    if (limitBytes > 0) {
      shared.charge(() -> measure(workspace.shared()));
    }
  }

  Optional<Verdict> scratchBreach() throws IOException {
    if (!logsAreCapped) {
      return Optional.of(
          new Verdict(
              ExitReason.DISK_LIMIT, "The container was killed, since " + LogCap.EXCESS + "."));
    }
    if (limitBytes == 0) {
      return Optional.empty();
    }
    long ownBytes = measure(List.of(workspace.work()));
    long sharedBytes = shared.charge(() -> measure(workspace.shared()));
    if (ownBytes + sharedBytes <= limitBytes) {
      return Optional.empty();
    }
    return Optional.of(
        new Verdict(
            ExitReason.DISK_LIMIT,
            ("The container was killed for disk space: its limit is %s, its working folder held %s,"
                    + " and its part of $LOCAL_DIRS %s.")
                .formatted(
                    Sizes.ofBytes(limitBytes),
                    Sizes.ofBytes(ownBytes),
                    Sizes.ofBytes(sharedBytes))));
  }

  /** YARN's applications send theirs to files of their own, such as AppMaster.stderr. */
  String endOfStderr() {
    try (Stream<Path> logs = Files.list(workspace.logs())) {
      Stream<String> others =
          logs.limit(MAX_LOGS_SEARCHED)
              .map(log -> log.getFileName().toString())
              .filter(name -> name.contains("stderr"));
      return Stream.concat(Stream.of("stderr"), others)
          .map(this::endOf)
          .filter(end -> !end.isEmpty())
          .findFirst()
          .orElse("");
    } catch (IOException | UncheckedIOException unreadable) {
      return "";
    }
  }

  private String endOf(String log) {
    try (FileChannel stderr = OwnedFiles.openToRead(workspace.logs(), LogFiles.pathOf(log))) {
      stderr.position(Math.max(0, stderr.size() - TAIL_BYTES));
      return new String(Channels.newInputStream(stderr).readNBytes(TAIL_BYTES), UTF_8).strip();
    } catch (IOException unreadable) {
      return "";
    }
  }

  private long measure(List<Path> folders) throws IOException {
    long bytes = 0;
    for (Path folder : folders) {
      FileTask.Builder task = FileTask.newBuilder().setMeasure(folder.toString());
      bytes += files.perform(workspace.account(), task).getSizeBytes();
    }
    return bytes;
  }
}
