package io.weft.sdk.files;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ClusterReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.LocalResource;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;

/** Where an application's files wait for its nodes, inside its user's private folder. */
public final class StagingFolder {
  private static final FsPermission PRIVATE = FsPermission.createImmutable((short) 0700);
  private static final short PASSABLE = 0710;

  private final FileSystem files;
  private final Path path;
  private int staged;

  private StagingFolder(FileSystem files, Path path) {
    this.files = files;
    this.path = path;
  }

  /** Names the folder. Nothing is read or written yet. */
  public static StagingFolder of(
      Configuration configuration, String clusterDir, String user, ApplicationId application)
      throws IOException {
    Path path = new Path(ClusterDirectory.of(clusterDir).staging(user), application.toString());
    return new StagingFolder(withoutChecksumFiles(path.getFileSystem(configuration)), path);
  }

  public static StagingFolder create(
      Configuration configuration, ClusterReport cluster, ApplicationId application)
      throws IOException {
    prepareHome(configuration, cluster);
    StagingFolder folder =
        of(configuration, cluster.getClusterDir(), cluster.getUser(), application);
    folder.files.mkdirs(folder.path);
    return folder;
  }

  /**
   * Makes the caller's private folder if it is missing, and checks that it is theirs alone.
   *
   * @return the folder in it that holds their staging folders
   */
  public static Path prepareHome(Configuration configuration, ClusterReport cluster)
      throws IOException {
    DelegationTokens.enableKerberosIfIn(configuration);
    ClusterDirectory directory = ClusterDirectory.of(cluster.getClusterDir());
    FileSystem files = directory.root().getFileSystem(configuration);
    if (!files.exists(directory.marker(cluster.getClusterId()))) {
      throw WeftException.invalidConfiguration(
          "The cluster's folder "
              + directory.root()
              + " is not visible from this machine. Mount it here, or set weft.cluster.dir to a"
              + " file system that all machines share.");
    }
    Path home = directory.home(cluster.getUser());
    if (!files.exists(home)) {
      files.mkdirs(home, PRIVATE);
    }
    FileStatus status = files.getFileStatus(home);
    // On a local file system, what a gateway makes for another user is still its own.
    UserGroupInformation current = UserGroupInformation.getCurrentUser();
    String account = Objects.requireNonNullElse(current.getRealUser(), current).getShortUserName();
    if (!List.of(account, cluster.getUser()).contains(status.getOwner())) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          home + " belongs to " + status.getOwner() + ". Ask an administrator to remove it.");
    }
    // Under Kerberos an ACL may let the ResourceManager pass through, which shows as the group's x.
    boolean hasPassage =
        !cluster.getTokenRenewer().isEmpty()
            && status.hasAcl()
            && status.getPermission().toShort() == PASSABLE;
    if (!status.getPermission().equals(PRIVATE) && !hasPassage) {
      files.setPermission(home, PRIVATE);
    }
    return directory.staging(cluster.getUser());
  }

  public Path path() {
    return path;
  }

  /** Copies a file, or a folder with all that is in it, from this machine. */
  public LocalResource.Builder stage(File source, String linkName) throws IOException {
    // A folder each, since names may repeat, and an archive is unpacked by its name.
    Path folder = new Path(path, Integer.toString(staged++));
    // HDFS allows no colon in a name.
    Path copy = new Path(folder, child(folder, source).getName().replace(':', '_'));
    copy(source, copy);
    return LocalResources.describe(files.getFileStatus(copy), linkName);
  }

  public void delete() throws IOException {
    files.delete(path, true);
  }

  private void copy(File source, Path target) throws IOException {
    if (source.isDirectory()) {
      files.mkdirs(target);
      for (File entry : FileUtil.listFiles(source)) {
        copy(entry, child(target, entry));
      }
    } else {
      try (OutputStream out = files.create(target, false)) {
        Files.copy(source.toPath(), out);
      }
    }
  }

  /** Joined as text, or a colon in the name would pass as the end of a scheme. */
  private static Path child(Path folder, File namesake) {
    return new Path(folder + "/" + namesake.toPath().toAbsolutePath().normalize().getFileName());
  }

  private static FileSystem withoutChecksumFiles(FileSystem files) {
    return files instanceof LocalFileSystem local ? local.getRaw() : files;
  }
}
