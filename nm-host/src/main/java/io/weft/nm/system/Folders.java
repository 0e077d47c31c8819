package io.weft.nm.system;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Everyday work on folders. */
public final class Folders {
  private Folders() {}

  /** In order of name. A folder that does not exist has none. */
  public static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.sorted().toList();
    } catch (NoSuchFileException absent) {
      return List.of();
    }
  }

  /** Makes a folder, and missing parents, that everyone may pass through and only we may list. */
  public static Path createTraversable(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      if (folder.getParent() != null) {
        createTraversable(folder.getParent());
      }
      setMode(Files.createDirectories(folder), "rwx--x--x");
    }
    return folder;
  }

  /** Fails unless a file can be written there. Several threads may try at once. */
  public static void probe(Path folder) throws IOException {
    Path probe = folder.resolve(".probe");
    try {
      Files.write(probe, new byte[1]);
    } catch (FileSystemException named) {
      throw named;
    } catch (IOException e) {
      throw new FileSystemException(folder.toString(), null, e.getMessage());
    } finally {
      Files.deleteIfExists(probe);
    }
  }

  /** Whether a folder above this path lets none but its owner pass. */
  public static boolean isClosedToOthers(Path path) throws IOException {
    for (Path above = path.toAbsolutePath().getParent(); above != null; above = above.getParent()) {
      if (Files.exists(above) && ((int) Files.getAttribute(above, "unix:mode") & 0011) == 0) {
        return true;
      }
    }
    return false;
  }

  /** Of a path that is known to have one. */
  public static Path parent(Path path) {
    return Objects.requireNonNull(path.getParent());
  }

  public static void setMode(Path path, String mode) throws IOException {
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }
}
