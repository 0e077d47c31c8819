package io.weft.shell.journal;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.proto.MasterBootstrap;
import io.weft.sdk.journal.JournalFile;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Map;
import java.util.Optional;

/** The application's staging folder, as far as journals need it. Every method blocks. */
interface JournalFolder {
  /**
   * Loading Hadoop's file systems takes longer than a short job, so a local folder goes without.
   */
  static JournalFolder of(MasterBootstrap master, Map<String, String> settings) throws IOException {
    ClusterDirectory cluster = ClusterDirectory.of(master.getClusterDir());
    String user = master.getUser();
    URI home = cluster.home(user).toUri();
    ApplicationId application = AttemptId.from(master.getAttempt()).application();
    URI folder = URI.create(cluster.staging(user).toUri() + "/" + application);
    return "file".equals(folder.getScheme())
        ? LocalJournalFolder.create(home, folder, user)
        : HadoopJournalFolder.create(home, folder, user, settings);
  }

  JournalFile create(String name) throws IOException;

  /** Empty if there is no such file. */
  Optional<InputStream> open(String name) throws IOException;

  /** Anyone may make a user's folder, and would then decide what the journals say. */
  static void requireOwn(URI home, String owner, String user) throws IOException {
    if (!owner.equals(user) && !owner.equals(System.getProperty("user.name"))) {
      throw new IOException(home + " belongs to " + owner + ". Ask an administrator to remove it");
    }
  }
}
