package io.weft.mr.history;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.ObjectStores;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Removes one user's old histories, and the staging folders that their jobs left behind. Clients do
 * this as they submit, since only they add to the history. Nodes expire that of idle users.
 */
public final class HistoryRetention {
  private static final Pattern JOB_FOLDER = Pattern.compile("job_\\d+_\\d+");

  private record Folder(Path path, long modifiedAtMs) {}

  private final FileSystem files;
  private final Path history;
  private final Path staging;
  private final Duration maxAge;
  private final int maxJobs;
  private final Duration sweepInterval;

  public HistoryRetention(ClusterDirectory cluster, String user, Configuration configuration)
      throws IOException {
    this.history = cluster.history(user);
    this.staging = cluster.staging(user);
    this.files = history.getFileSystem(configuration);
    this.maxAge = read(ClusterKeys.HISTORY_MAX_AGE, configuration);
    this.maxJobs = read(HistoryKeys.MAX_JOBS, configuration);
    this.sweepInterval = read(HistoryKeys.SWEEP_INTERVAL, configuration);
  }

  /**
   * Sweeps unless that was done lately.
   *
   * @param unfinishedJobs the ids of the jobs whose folders must stay, however old
   */
  public void sweepIfDue(long nowMs, Supplier<Set<String>> unfinishedJobs) throws IOException {
    Path lastSweep = new Path(history, "last-sweep");
    if (files.exists(lastSweep) && nowMs - lastChangeMs(lastSweep) < sweepInterval.toMillis()) {
      return;
    }
    // Listed first, so that a job submitted meanwhile is either unlisted or known to be running.
    List<Folder> histories = jobFolders(history);
    List<Folder> staged = jobFolders(staging);
    Set<String> unfinished = unfinishedJobs.get();
    long cutoffMs = nowMs - maxAge.toMillis();
    sweep(histories, unfinished, cutoffMs, maxJobs);
    sweep(staged, unfinished, cutoffMs, Integer.MAX_VALUE);
    // Last, because the client may exit at any moment.
    files.create(lastSweep, true).close();
  }

  private void sweep(List<Folder> newestFirst, Set<String> unfinished, long cutoffMs, int most)
      throws IOException {
    int kept = 0;
    for (Folder folder : newestFirst) {
      if (unfinished.contains(folder.path().getName())) {
        continue;
      }
      boolean expired = folder.modifiedAtMs() < cutoffMs && lastChangeMs(folder.path()) < cutoffMs;
      if (expired || kept >= most) {
        files.delete(folder.path(), true);
      } else {
        kept++;
      }
    }
  }

  private List<Folder> jobFolders(Path parent) throws IOException {
    boolean foldersHaveTimes = !ObjectStores.holds(files, parent);
    List<Folder> folders = new ArrayList<>();
    for (FileStatus status : list(parent).toList()) {
      Path path = status.getPath();
      if (JOB_FOLDER.matcher(path.getName()).matches()) {
        folders.add(
            new Folder(path, foldersHaveTimes ? status.getModificationTime() : lastChangeMs(path)));
      }
    }
    folders.sort(Comparator.comparingLong(Folder::modifiedAtMs).reversed());
    return folders;
  }

  /** Of a file, or of the files in a folder: a long job's journal is far newer than its folder. */
  private long lastChangeMs(Path path) throws IOException {
    return list(path)
        .filter(FileStatus::isFile)
        .mapToLong(FileStatus::getModificationTime)
        .max()
        .orElse(0);
  }

  private Stream<FileStatus> list(Path path) throws IOException {
    try {
      return Stream.of(files.listStatus(path));
    } catch (FileNotFoundException e) {
      return Stream.empty();
    }
  }

  private static <T> T read(Key<T> key, Configuration configuration) {
    return Settings.of(Map.of(key.name(), configuration.get(key.name(), ""))).get(key);
  }
}
