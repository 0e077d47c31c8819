package io.weft.rm;

import static org.apache.hadoop.fs.Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.ObjectStores;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Makes what is missing of the {@link ClusterDirectory}, as another ResourceManager may be doing at
 * the same moment. What exists keeps its permissions.
 */
final class ClusterDirectoryCreator {
  private static final short READABLE_FOLDER = 0755;
  private static final short STICKY_FOLDER = 01777;
  private static final short READABLE_FILE = 0644;

  private ClusterDirectoryCreator() {}

  static URI prepare(Settings settings, WeftHome home, String clusterId) {
    URI root =
        settings
            .get(ClusterKeys.CLUSTER_DIR)
            .orElseGet(
                () ->
                    ClusterKeys.CLUSTER_DIR
                        .parser()
                        .apply(home.clusterDirectory().toString())
                        .orElseThrow());
    ClusterDirectory directory = ClusterDirectory.of(root.toString());
    try {
      if (root.getScheme().equals("file")) {
        prepareLocally(directory, clusterId);
      } else {
        prepareThroughHadoop(directory, clusterId, settings);
      }
    } catch (IOException | IllegalArgumentException e) {
      throw WeftException.invalidConfiguration(
          "Cannot prepare the cluster's folder %s (%s). Set %s to one that this account can write."
              .formatted(root, e, ClusterKeys.CLUSTER_DIR.name()));
    }
    return root;
  }

  /** Hadoop's local file system is slow to load, and forks chmod. */
  private static void prepareLocally(ClusterDirectory directory, String clusterId)
      throws IOException {
    Path root = Path.of(directory.root().toUri().getPath());
    Path users = root.resolve(directory.users().getName());
    Path marker = root.resolve(directory.marker(clusterId).getName());
    if (Files.exists(marker)) {
      requireFirstLayout(marker.toString(), Files.size(marker));
    }
    if (!Files.isDirectory(root)) {
      setMode(Files.createDirectories(root), READABLE_FOLDER);
    }
    if (!Files.isDirectory(users)) {
      setMode(Files.createDirectories(users), STICKY_FOLDER);
    }
    if (!Files.exists(marker)) {
      setMode(Files.write(marker, new byte[0]), READABLE_FILE);
    }
  }

  private static void requireFirstLayout(String marker, long markerBytes) {
    if (markerBytes > 0) {
      throw WeftException.invalidConfiguration(
          marker + " is not empty, so a newer weft has laid out that folder. Run the newer weft.");
    }
  }

  private static void setMode(Path path, int mode) throws IOException {
    Files.setAttribute(path, "unix:mode", mode);
  }

  private static void prepareThroughHadoop(
      ClusterDirectory directory, String clusterId, Settings settings) throws IOException {
    try (FileSystem files =
        FileSystem.newInstance(directory.root().toUri(), SettingsFiles.toHadoop(settings))) {
      var marker = directory.marker(clusterId);
      boolean marked = files.exists(marker);
      if (marked) {
        requireFirstLayout(marker.toString(), files.getFileStatus(marker).getLen());
      }
      if (!files.exists(directory.root())) {
        FileSystem.mkdirs(files, directory.root(), new FsPermission(READABLE_FOLDER));
      }
      if (!files.exists(directory.users())) {
        FileSystem.mkdirs(files, directory.users(), new FsPermission(STICKY_FOLDER));
      }
      if (!marked) {
        createMarker(files, marker);
      }
      if (ObjectStores.holds(files, marker)) {
        requireConditionalCreate(files, marker);
      }
    }
  }

  private static void createMarker(FileSystem files, org.apache.hadoop.fs.Path marker)
      throws IOException {
    try {
      FileSystem.create(files, marker, new FsPermission(READABLE_FILE)).close();
    } catch (IOException e) {
      // HDFS fails one of two who write a file at once.
      if (!files.exists(marker)) {
        throw e;
      }
    }
  }

  /** Some stores ignore the condition. The marker is empty, so writing over it does no harm. */
  private static void requireConditionalCreate(FileSystem files, org.apache.hadoop.fs.Path marker)
      throws IOException {
    if (!files.hasPathCapability(marker, FS_OPTION_CREATE_CONDITIONAL_OVERWRITE)
        || ObjectStores.createIfAbsent(files, marker, new byte[0])) {
      throw WeftException.invalidConfiguration(
          ("%s is on a store without conditional writes, so two ApplicationMasters could commit one"
                  + " job. Leave fs.s3a.create.conditional.enabled at true and use a store that"
                  + " honours If-None-Match, or set %s to a folder on HDFS or a shared mount.")
              .formatted(marker.getParent(), ClusterKeys.CLUSTER_DIR.name()));
    }
  }
}
