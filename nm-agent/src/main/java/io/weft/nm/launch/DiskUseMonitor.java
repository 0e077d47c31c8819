package io.weft.nm.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.files.LogFiles;
import io.weft.nm.files.UserFiles;
import io.weft.nm.logs.LogCap;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.ExitReason;
import io.weft.proto.FileTask;
import io.weft.proto.LaunchDescription;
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

/** Holds one container to its limits on logs and disk space, and notices if it loses output. */
final class DiskUseMonitor {
  private static final int MAX_LOGS_SEARCHED = 100;
  private static final int TAIL_BYTES = 2048;

  /** File systems refuse writes a little before their last block. */
  private static final long FULL_BELOW_BYTES = Sizes.MEBIBYTE / 2;

  private final ContainerId id;
  private final LaunchDescription launch;
  private final UnixAccount account;
  private final Path logs;
  private final long limitBytes;
  private final SharedDiskUse.Share shared;
  private final LogCap logCap;
  private final UserFiles files;
  private volatile boolean logsAreCapped = true;
  private int lastLogsHash;
  private boolean diskWasFull;
  private Optional<String> loss = Optional.empty();

  DiskUseMonitor(
      ContainerId id,
      LaunchDescription launch,
      SharedDiskUse.Share shared,
      LogCap logCap,
      UserFiles files) {
    this.id = id;
    this.launch = launch;
    this.account = UnixAccount.from(launch.getAccount());
    this.logs = Path.of(launch.getLogFolder());
    this.limitBytes =
        Resources.from(launch.getResources()).get(Resources.DISK_SPACE) * Sizes.MEBIBYTE;
    this.shared = shared;
    this.logCap = logCap;
    this.files = files;
  }

  /** The last trim may meet an inspection's, and the two must not cut at once. */
  synchronized void trimLogs() {
    BlockingThreads.attempt(
        "trim the logs of " + id,
        () -> {
          LogFiles found = scanLogs();
          // Before the logs are cut, which frees room.
          lookForLoss(found.logs().hashCode());
          logsAreCapped = !found.isExcessive();
          logCap.enforce(found, logs);
        });
  }

  /**
   * A container writes to its logs directly, and many programs ignore a write that fails. But even
   * such a write changes the file's time, so the sign is a log that changed while its disk was
   * full.
   */
  private void lookForLoss(int logsHash) {
    boolean diskIsFull =
        logs.toFile().getUsableSpace() < FULL_BELOW_BYTES && logs.toFile().getTotalSpace() > 0;
    if (loss.isEmpty() && !Files.isWritable(logs)) {
      loss = Optional.of("its log folder " + logs + " was removed or cannot be written");
    } else if (loss.isEmpty() && (diskIsFull || diskWasFull) && logsHash != lastLogsHash) {
      loss = Optional.of("the disk of " + logs + " was full when it wrote");
    }
    lastLogsHash = logsHash;
    diskWasFull = diskIsFull;
  }

  /** A log that its owner has locked could be neither cut nor kept. */
  private LogFiles scanLogs() throws IOException {
    try {
      LogFiles found = LogFiles.scan(logs);
      if (!found.hasLocked()) {
        return found;
      }
    } catch (AccessDeniedException folderIsLocked) {
      // It is unlocked like anything in it.
    }
    UserFiles.unlock(logs, account);
    return LogFiles.scan(logs);
  }

  /** Returns why some of the container's output may be missing. */
  synchronized Optional<String> finishLogs() {
    trimLogs();
    BlockingThreads.attempt("mark the logs of " + id, () -> LogCap.noteLosses(logs, loss));
    return loss;
  }

  boolean logsAreGone() {
    return !Files.exists(logs);
  }

  /** Before the command begins, so that it pays for all that it writes and nothing older. */
  void measureBaseline() throws IOException {
    if (limitBytes > 0) {
      shared.charge(() -> measure(launch.getSharedFoldersList()));
    }
  }

  Optional<ExitCause> breach() throws IOException {
    if (!logsAreCapped) {
      return Optional.of(
          new ExitCause(
              ExitReason.DISK_LIMIT, "The container was killed, since " + LogCap.EXCESS + "."));
    }
    if (limitBytes == 0) {
      return Optional.empty();
    }
    long ownBytes = measure(List.of(launch.getWorkFolder()));
    long sharedBytes = shared.charge(() -> measure(launch.getSharedFoldersList()));
    if (ownBytes + sharedBytes <= limitBytes) {
      return Optional.empty();
    }
    return Optional.of(
        new ExitCause(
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
    try (Stream<Path> entries = Files.list(logs)) {
      Stream<String> others =
          entries
              .limit(MAX_LOGS_SEARCHED)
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

  void close() {
    shared.close();
  }

  private String endOf(String log) {
    try (FileChannel stderr = OwnedFiles.openToRead(logs, LogFiles.pathOf(log))) {
      stderr.position(Math.max(0, stderr.size() - TAIL_BYTES));
      return new String(Channels.newInputStream(stderr).readNBytes(TAIL_BYTES), UTF_8).strip();
    } catch (IOException unreadable) {
      return "";
    }
  }

  private long measure(List<String> folders) throws IOException {
    long bytes = 0;
    for (String folder : folders) {
      FileTask.Builder task = FileTask.newBuilder().setMeasure(folder);
      bytes += files.perform(account, task).getSizeBytes();
    }
    return bytes;
  }
}
