package io.weft.mr.master.commit;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;

/**
 * The new files that one master's commit moves into the output folder, under algorithm 1 of {@link
 * FileOutputCommitter}. The list is stored before the commit, so that it can be finished or undone.
 *
 * @param paths each begins with its task's folder
 */
public record CommitFiles(int master, List<String> paths) {
  /** No file's name has this in it. */
  private static final String SEPARATOR = "\0";

  static CommitFiles list(FileSystem files, Path folder, int master) throws IOException {
    Map<Path, String> pathsByTarget = new LinkedHashMap<>();
    Deque<String> unlisted = new ArrayDeque<>();
    Path tasks = pending(folder, master);
    if (files.exists(tasks)) {
      for (FileStatus task : files.listStatus(tasks, path -> path.getName().startsWith("task_"))) {
        unlisted.add(task.getPath().getName());
      }
    }
    while (!unlisted.isEmpty()) {
      String parent = unlisted.remove();
      for (FileStatus child : files.listStatus(below(tasks, parent))) {
        String path = parent + "/" + child.getPath().getName();
        if (child.isDirectory()) {
          unlisted.add(path);
        } else if (!files.exists(target(folder, path))) {
          pathsByTarget.putIfAbsent(target(folder, path), path);
        }
      }
    }
    return new CommitFiles(master, List.copyOf(pathsByTarget.values()));
  }

  static CommitFiles from(int master, CommitClaim claim) {
    return new CommitFiles(
        master, Splitter.on(SEPARATOR).omitEmptyStrings().splitToList(claim.text()));
  }

  CommitClaim toClaim() {
    return new CommitClaim(CommitClaim.Purpose.COMMIT, String.join(SEPARATOR, paths));
  }

  /**
   * Unlike Hadoop's merge, this deletes no target first. So a master that wakes in the middle of it
   * cannot harm what its successor has moved meanwhile.
   */
  void move(FileSystem files, Path folder) throws IOException {
    Set<Path> parents = new HashSet<>(Set.of(folder));
    for (String path : paths) {
      Path source = below(pending(folder, master), path);
      Path target = target(folder, path);
      if (parents.add(target.getParent())) {
        files.mkdirs(target.getParent());
      }
      try {
        rename(files, source, target);
      } catch (IOException e) {
        if (!files.exists(target) || files.getFileStatus(target).isDirectory()) {
          throw e;
        }
      }
    }
  }

  /**
   * Takes the unmoved files away first, so that a master that is still committing must fail. If
   * there are none, it may yet mark the output as complete, so this removes nothing.
   *
   * @return whether it removed the files
   */
  boolean undo(FileSystem files, Path folder) throws IOException {
    Path tasks = pending(folder, master);
    Path withdrawn = tasks.suffix("-undone");
    if (!paths.isEmpty() && files.exists(tasks) && !files.exists(withdrawn)) {
      rename(files, tasks, withdrawn);
    }
    List<Path> moved = new ArrayList<>();
    for (String path : paths) {
      if (!files.exists(below(withdrawn, path))) {
        moved.add(target(folder, path));
      }
    }
    if (moved.size() == paths.size()) {
      return false;
    }
    for (Path target : moved) {
      files.delete(target, false);
    }
    return true;
  }

  private static void rename(FileSystem files, Path source, Path target) throws IOException {
    if (!files.rename(source, target)) {
      throw new IOException("Cannot rename " + source + " to " + target);
    }
  }

  private static Path pending(Path folder, int master) {
    return new Path(folder, FileOutputCommitter.PENDING_DIR_NAME + "/" + master);
  }

  private static Path target(Path folder, String path) {
    return below(folder, path.substring(path.indexOf('/') + 1));
  }

  /** A name with a colon would otherwise be taken for a URI. */
  private static Path below(Path parent, String path) {
    return new Path(parent, new Path(null, null, path));
  }
}
