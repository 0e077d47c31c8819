package io.weft.mr.worker;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The process's working folder and its {@code tmp}, as they were before a task ran. A JVM cannot
 * change its folder, so the next task gets the same one, put back as it was.
 */
final class WorkingFolder {
  private final Path root;
  private final Map<Path, Object> before;

  WorkingFolder(Path root) throws IOException {
    this.root = root;
    this.before = list();
  }

  /** Deletes what is new. If it cannot be as it was, says why. */
  Optional<String> restore() {
    try {
      Map<Path, Object> after = list();
      for (Map.Entry<Path, Object> entry : before.entrySet()) {
        if (!entry.getValue().equals(after.remove(entry.getKey()))) {
          return Optional.of("a task removed or replaced " + root.relativize(entry.getKey()));
        }
      }
      for (Path added : after.keySet()) {
        MoreFiles.deleteRecursively(added, RecursiveDeleteOption.ALLOW_INSECURE);
      }
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("a task's files cannot be removed: " + e);
    }
  }

  /** Each entry with what identifies it: a link's target, or else the inode. */
  private Map<Path, Object> list() throws IOException {
    Map<Path, Object> entries = new HashMap<>();
    for (Path folder : List.of(root, root.resolve("tmp"))) {
      if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
        continue;
      }
      try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
        for (Path child : children) {
          BasicFileAttributes file =
              Files.readAttributes(child, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
          entries.put(
              child, file.isSymbolicLink() ? Files.readSymbolicLink(child) : file.fileKey());
        }
      }
    }
    return entries;
  }
}
