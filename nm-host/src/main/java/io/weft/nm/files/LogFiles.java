package io.weft.nm.files;

import io.weft.common.ids.ContainerId;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Says what counts as a log: a regular file of the folder's owner, anywhere below the log folder.
 * No link is followed.
 */
public final class LogFiles {
  public static final int MAX_ENTRIES = 10_000;
  public static final int MAX_DEPTH = 16;

  private static final List<String> STANDARD = List.of("stdout", "stderr");

  /** What Java shows for bytes that are not text. In a log's name, it has the role of a URI's %. */
  private static final char ESCAPE = '\uFFFD';

  private static final Path ROOT = Path.of("/");

  private final SortedMap<String, LogFile> logs = new TreeMap<>();
  private final ContainerId container;
  private int entries;
  private boolean excessive;
  private boolean locked;
  private @Nullable Path unreadable;

  private LogFiles(ContainerId container) {
    this.container = container;
  }

  public static List<LogFile> list(Path folder) throws IOException {
    return scan(folder).logs();
  }

  /** The folder is named for its container. */
  public static LogFiles scan(Path folder) throws IOException {
    LogFiles found = new LogFiles(ContainerId.parse(folder.getFileName().toString()));
    try (DirectoryStream<Path> opened = Files.newDirectoryStream(folder)) {
      SecureDirectoryStream<Path> top = (SecureDirectoryStream<Path>) opened;
      PosixFileAttributes seen = Files.readAttributes(folder, PosixFileAttributes.class);
      UserPrincipal owner = seen.owner();
      found.locked = !isReadable(seen);
      // First, so that no crowd of other files can push them out.
      for (String name : STANDARD) {
        found.visit(top, Path.of(name), owner);
      }
      found.entries = 0;
      found.visitAll(top, Path.of(""), owner);
    } catch (NoSuchFileException removed) {
      // Then it has none.
    }
    return found;
  }

  /** Where the log of this name lies, below its folder. */
  public static Path pathOf(String name) throws NoSuchFileException {
    try {
      // Only a URI can carry any bytes into a path.
      return name.indexOf(ESCAPE) < 0
          ? Path.of(name)
          : ROOT.relativize(Path.of(URI.create("file:///" + name.replace(ESCAPE, '%'))));
    } catch (IllegalArgumentException impossible) {
      throw new NoSuchFileException(name);
    }
  }

  private static String nameOf(Path path) {
    String text = path.toString();
    return text.indexOf(ESCAPE) < 0
        ? text
        : ROOT.resolve(path).toUri().getRawPath().substring(1).replace('%', ESCAPE);
  }

  /** In order of name. */
  public List<LogFile> logs() {
    return List.copyOf(logs.values());
  }

  /**
   * Whether the folder passes {@link #MAX_ENTRIES} or {@link #MAX_DEPTH}, so some were left out.
   */
  public boolean isExcessive() {
    return excessive;
  }

  /** Whether the owner has taken away a right of its own that is needed to read or cut a log. */
  public boolean hasLocked() {
    return locked;
  }

  /** One of the files and folders that were left out for their owner or mode. */
  public Optional<Path> unreadable() {
    return Optional.ofNullable(unreadable);
  }

  private void visitAll(SecureDirectoryStream<Path> folder, Path path, UserPrincipal owner)
      throws IOException {
    for (Path entry : folder) {
      if (++entries > MAX_ENTRIES) {
        excessive = true;
        return;
      }
      visit(folder, path.resolve(entry.getFileName()), owner);
    }
  }

  private void visit(SecureDirectoryStream<Path> folder, Path path, UserPrincipal owner)
      throws IOException {
    try {
      PosixFileAttributes seen = OwnedFiles.attributes(folder, path.getFileName());
      boolean isOwn = seen.owner().equals(owner);
      boolean isReadOnly =
          seen.isRegularFile() && !seen.permissions().contains(PosixFilePermission.OWNER_WRITE);
      locked |= isOwn && (isReadOnly || !isReadable(seen));
      if (!isOwn || !isReadable(seen)) {
        unreadable = path;
      } else if (seen.isRegularFile()) {
        logs.put(nameOf(path), describe(path, seen));
      } else if (seen.isDirectory() && path.getNameCount() >= MAX_DEPTH) {
        excessive = true;
      } else if (seen.isDirectory()) {
        try (SecureDirectoryStream<Path> inner =
            OwnedFiles.enter(folder, path.getFileName(), seen)) {
          visitAll(inner, path, owner);
        }
      }
    } catch (NoSuchFileException | NotDirectoryException | AccessDeniedException changed) {
      // Its owner has just removed, replaced or locked it.
    }
  }

  private static boolean isReadable(PosixFileAttributes seen) {
    return seen.permissions().contains(PosixFilePermission.OWNER_READ)
        && (!seen.isDirectory() || seen.permissions().contains(PosixFilePermission.OWNER_EXECUTE));
  }

  private LogFile describe(Path path, PosixFileAttributes seen) {
    return LogFile.newBuilder()
        .setContainer(container.toProto())
        .setName(nameOf(path))
        .setSizeBytes(seen.size())
        .setModifiedAtMs(seen.lastModifiedTime().toMillis())
        .build();
  }
}
