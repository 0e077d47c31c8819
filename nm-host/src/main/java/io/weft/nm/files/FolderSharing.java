package io.weft.nm.files;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.ids.ApplicationId;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import org.apache.hadoop.fs.Path;

/**
 * Lets the ResourceManager into a user's logs and history on a secured HDFS, so that they can be
 * read and removed once the user's tokens have gone. It may only pass through the user's folder.
 *
 * @param reader the ResourceManager's name there, or empty if it needs no such right
 */
record FolderSharing(StorageClient store, ClusterDirectory cluster, String user, String reader) {
  private static final String PASSAGE = "user::rwx,user:%1$s:--x,group::---,other::---";
  private static final String FILE = "user::rw-,user:%1$s:r--,group::---,other::---";
  private static final String FOLDER =
      "user::rwx,user:%1$s:rwx,group::---,other::---,"
          + "default:user::rwx,default:user:%1$s:rwx,default:group::---,default:other::---";

  /** Before the archives are written, which then inherit the right. */
  void shareLogs(URI applicationFolder) throws IOException {
    if (!reader.isEmpty()) {
      shareWay(cluster.logs(user), applicationFolder);
    }
  }

  void shareHistory(ApplicationId application) throws IOException {
    if (reader.isEmpty()) {
      return;
    }
    URI folder = cluster.history(user, application).toUri();
    try {
      store.describe(folder);
    } catch (NoSuchFileException hasNone) {
      return;
    }
    shareWay(cluster.history(user), folder);
    for (StorageClient.Entry file : store.list(folder)) {
      share(file.uri(), file.isFolder() ? FOLDER : FILE);
    }
  }

  private void shareWay(Path parent, URI folder) throws IOException {
    share(cluster.home(user).toUri(), PASSAGE);
    share(parent.toUri(), FOLDER);
    share(folder, FOLDER);
  }

  private void share(URI uri, String acl) throws IOException {
    store.setAcl(uri, acl.formatted(reader));
  }
}
