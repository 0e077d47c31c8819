package io.weft.nm.files;

import io.weft.common.ids.ContainerId;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Says what counts as a log: a regular file of the folder's owner, directly in the log folder. */
public final class LogFiles {
  private static final int MAX_FILES = 1_000;

  private LogFiles() {}

  public static List<LogFile> list(ContainerId container, Path folder) throws IOException {
    List<LogFile> logs = new ArrayList<>();
    try (Stream<Path> children = Files.list(folder)) {
      UserPrincipal owner = Files.getOwner(folder);
      Stream<Path> standard = Stream.of("stdout", "stderr").map(folder::resolve);
      for (Path file :
          Stream.concat(standard, children.filter(LogFiles::hasUsableName))
              .distinct()
              .limit(MAX_FILES)
              .sorted()
              .toList()) {
        addIfLog(container, file, owner, logs);
      }
    } catch (NoSuchFileException removed) {
      return List.of();
    }
    return logs;
  }

  /** A name that is not text in this process's encoding could be listed, but never opened. */
  private static boolean hasUsableName(Path file) {
    return !file.getFileName().toString().contains("\uFFFD");
  }

  private static void addIfLog(
      ContainerId container, Path file, UserPrincipal owner, List<LogFile> logs)
      throws IOException {
    PosixFileAttributes seen;
    try {
      seen = Files.readAttributes(file, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    } catch (NoSuchFileException removed) {
      return;
    }
    if (seen.isRegularFile()
        && seen.owner().equals(owner)
        && seen.permissions().contains(PosixFilePermission.OWNER_READ)) {
      logs.add(
          LogFile.newBuilder()
              .setContainer(container.toProto())
              .setName(file.getFileName().toString())
              .setSizeBytes(seen.size())
              .setModifiedAtMs(seen.lastModifiedTime().toMillis())
              .build());
    }
  }
}
