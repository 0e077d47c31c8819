package io.weft.nm.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.weft.common.containers.RolledLog;
import io.weft.nm.system.Folders;
import io.weft.proto.FileTask;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes logs from containers that run, with their owner's rights. A log is first renamed, so that
 * nothing opens it again, and is deleted only once an archive has it. Each step can be repeated.
 */
final class RolledLogFiles {
  private static final int MAX_WAITING = LogFiles.MAX_ENTRIES / 4;

  private RolledLogFiles() {}

  static void roll(FileTask.RollLogs task) throws IOException {
    Set<Path> open = openToWrite();
    Set<String> names = Set.copyOf(task.getNamesList());
    for (String name : task.getContainerFoldersList()) {
      Path folder = Path.of(name);
      List<LogFile> logs = LogFiles.list(folder);
      // While uploads fail, rolled logs pile up, and must not get their container killed.
      if (logs.stream().filter(log -> RolledLog.isRolled(log.getName())).count() >= MAX_WAITING) {
        continue;
      }
      Path rolled = folder.resolve(RolledLog.folder(task.getAtMs()));
      for (LogFile log : logs) {
        if (names.contains(log.getName()) && log.getSizeBytes() > 0 && !isIn(open, folder, log)) {
          move(folder.resolve(LogFiles.pathOf(log.getName())), rolled);
        }
      }
    }
  }

  /** Adds the rolled logs in these folders, but for any that was opened just as it was renamed. */
  static void addClosed(List<String> containerFolders, Map<LogFile, Path> folders)
      throws IOException {
    Set<Path> open = containerFolders.isEmpty() ? Set.of() : openToWrite();
    for (String name : containerFolders) {
      Path folder = Path.of(name);
      for (LogFile log : LogFiles.list(folder)) {
        if (RolledLog.isRolled(log.getName()) && !isIn(open, folder, log)) {
          folders.put(log, folder);
        }
      }
    }
  }

  static void delete(LogFile log, Path containerFolder) throws IOException {
    Path file = containerFolder.resolve(LogFiles.pathOf(log.getName()));
    Files.deleteIfExists(file);
    try {
      if (RolledLog.isRolled(log.getName())) {
        Files.deleteIfExists(Folders.parent(file));
      }
    } catch (DirectoryNotEmptyException notTheLast) {
      // It goes with the last log of its roll.
    }
  }

  private static void move(Path file, Path folder) throws IOException {
    Files.createDirectories(folder);
    try {
      Files.move(file, folder.resolve(file.getFileName()));
    } catch (NoSuchFileException rotatedByItsContainer) {
      // The next roll finds it under its new name.
    }
  }

  private static boolean isIn(Set<Path> open, Path folder, LogFile log) throws IOException {
    return open.contains(folder.toRealPath().resolve(LogFiles.pathOf(log.getName())));
  }

  /** By any process that this account may inspect, which includes its containers'. */
  private static Set<Path> openToWrite() throws IOException {
    Set<Path> open = new HashSet<>();
    for (Path process : Folders.children(Path.of("/proc"))) {
      if (Character.isDigit(process.getFileName().toString().charAt(0))) {
        try {
          Folders.children(process.resolve("fd")).forEach(link -> addIfWritable(link, open));
        } catch (IOException | UncheckedIOException endedOrAnothers) {
          // Then it does not write this account's logs.
        }
      }
    }
    return open;
  }

  private static void addIfWritable(Path descriptor, Set<Path> open) {
    try {
      // The link's own mode says how the file was opened.
      if (Files.getPosixFilePermissions(descriptor, NOFOLLOW_LINKS)
          .contains(PosixFilePermission.OWNER_WRITE)) {
        open.add(Files.readSymbolicLink(descriptor));
      }
    } catch (IOException closed) {
      // Then it is not open.
    }
  }
}
