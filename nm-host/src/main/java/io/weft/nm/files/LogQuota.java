package io.weft.nm.files;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.config.Settings;
import io.weft.common.resources.Sizes;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Bounds one user's logs in the cluster's folder. Nobody may look into another's folder, so the
 * bound on all logs is kept by giving each user an equal part of it.
 */
record LogQuota(Settings settings, StorageClient store, ClusterDirectory cluster, String user) {
  private static final long MAX_RESERVE_BYTES = 1024 * Sizes.MEBIBYTE;

  private record Application(StorageClient.Entry folder, long bytes, long modifiedAtMs) {}

  /** Logs never take the last tenth of the file system, or its last GiB, which jobs need. */
  void requireFree(long bytes) throws IOException {
    StorageClient.Space space = store.space(cluster.users().toUri());
    long reserveBytes = Math.min(MAX_RESERVE_BYTES, space.totalBytes() / 10);
    if (space.freeBytes() - bytes < reserveBytes) {
      throw new IOException(
          "they need %s, and the cluster's folder has %s free, of which %s is left to jobs"
              .formatted(
                  Sizes.ofBytes(bytes),
                  Sizes.ofBytes(space.freeBytes()),
                  Sizes.ofBytes(reserveBytes)));
    }
  }

  /**
   * Removes the user's oldest logs until an application can add these bytes. It removes nothing if
   * they can never fit.
   *
   * @return the room that is left besides
   */
  long makeRoom(String application, long bytes) throws IOException {
    long shareBytes = shareBytes();
    List<Application> others = new ArrayList<>();
    long ownBytes = bytes;
    for (Application kept : applications()) {
      if (kept.folder().name().equals(application)) {
        ownBytes += kept.bytes();
      } else {
        others.add(kept);
      }
    }
    if (ownBytes > shareBytes) {
      throw new IOException(
          "they hold %s, and '%s' may keep %s in the cluster's folder (%s and %s)"
              .formatted(
                  Sizes.ofBytes(ownBytes),
                  user,
                  Sizes.ofBytes(shareBytes),
                  FileKeys.MAX_USER_LOGS_MB.name(),
                  FileKeys.MAX_TOTAL_LOGS_MB.name()));
    }
    return shrink(others, shareBytes - ownBytes);
  }

  /** A user's part gets smaller as others join, or as the limits are lowered. */
  void enforce() throws IOException {
    shrink(applications(), shareBytes());
  }

  private long shrink(List<Application> oldestFirst, long limitBytes) throws IOException {
    long roomBytes = limitBytes - oldestFirst.stream().mapToLong(Application::bytes).sum();
    // A little more than is needed, or each later application would have to count all over again.
    long wantedBytes = roomBytes < 0 ? limitBytes / 20 : 0;
    for (Application application : oldestFirst) {
      if (roomBytes < wantedBytes) {
        store.deleteTree(application.folder().uri());
        roomBytes += application.bytes();
      }
    }
    return roomBytes;
  }

  private long shareBytes() throws IOException {
    URI users = cluster.users().toUri();
    long totalMb = settings.get(FileKeys.MAX_TOTAL_LOGS_MB);
    long totalBytes = totalMb < 0 ? store.space(users).totalBytes() / 4 : totalMb * Sizes.MEBIBYTE;
    // Anyone can make folders there, and must not shrink the others' parts by that.
    Map<String, String> owners = store.owners(users);
    long homes =
        owners.entrySet().stream()
            .filter(
                home ->
                    home.getValue().equals(home.getKey())
                        || home.getValue().equals(owners.get(user)))
            .count();
    return Math.min(
        settings.get(FileKeys.MAX_USER_LOGS_MB) * Sizes.MEBIBYTE, totalBytes / Math.max(1, homes));
  }

  /** Oldest first. */
  private List<Application> applications() throws IOException {
    List<Application> applications = new ArrayList<>();
    for (StorageClient.Entry folder : store.list(cluster.logs(user).toUri())) {
      if (folder.isFolder() && folder.name().startsWith("application_")) {
        List<StorageClient.Entry> archives = store.list(folder.uri());
        long bytes = archives.stream().mapToLong(StorageClient.Entry::sizeBytes).sum();
        archives.stream()
            .mapToLong(StorageClient.Entry::modifiedAtMs)
            .max()
            .ifPresent(latestMs -> applications.add(new Application(folder, bytes, latestMs)));
      }
    }
    applications.sort(Comparator.comparingLong(Application::modifiedAtMs));
    return applications;
  }
}
