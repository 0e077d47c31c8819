package io.weft.shell.journal;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.security.PrivateFiles;
import io.weft.proto.MasterBootstrap;
import io.weft.sdk.container.TokenFile;
import io.weft.sdk.files.WriteRetries;
import io.weft.sdk.journal.HadoopJournalFile;
import io.weft.sdk.journal.JournalFile;
import io.weft.sdk.journal.LocalJournalFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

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
        ? Local.create(home, folder, user)
        : Remote.create(home, folder, user, settings);
  }

  JournalFile create(String name) throws IOException;

  /** Empty if there is no such file. */
  Optional<InputStream> open(String name) throws IOException;

  /** Anyone may make a user's folder, and would then decide what the journals say. */
  private static void requireOwn(URI home, String owner, String user) throws IOException {
    if (!owner.equals(user) && !owner.equals(System.getProperty("user.name"))) {
      throw new IOException(home + " belongs to " + owner + ". Ask an administrator to remove it");
    }
  }

  /** On this machine's disk, or a shared mount. */
  record Local(java.nio.file.Path folder) implements JournalFolder {
    static JournalFolder create(URI home, URI folder, String user) throws IOException {
      java.nio.file.Path top = java.nio.file.Path.of(home.getPath());
      // On a mount that is away, nothing is made in its place.
      if (!Files.isDirectory(top.resolveSibling("."))) {
        throw new NoSuchFileException(top.toString());
      }
      requireOwn(home, Files.getOwner(PrivateFiles.createFolders(top)).getName(), user);
      return new Local(
          WriteRetries.STANDARD.call(
              () -> PrivateFiles.createFolders(java.nio.file.Path.of(folder.getPath()))));
    }

    @Override
    public JournalFile create(String name) throws IOException {
      return LocalJournalFile.create(folder.resolve(name));
    }

    @Override
    public Optional<InputStream> open(String name) throws IOException {
      try {
        return Optional.of(Files.newInputStream(folder.resolve(name)));
      } catch (NoSuchFileException absent) {
        return Optional.empty();
      }
    }
  }

  /** On HDFS, or any other file system that Hadoop has a client for. */
  record Remote(FileSystem files, Path folder) implements JournalFolder {
    private static final FsPermission PRIVATE = FsPermission.createImmutable((short) 0700);

    static JournalFolder create(URI home, URI folder, String user, Map<String, String> settings)
        throws IOException {
      FileSystem files;
      try {
        Configuration site = SettingsFiles.toHadoop(Settings.of(settings));
        PrivilegedExceptionAction<FileSystem> connect = () -> FileSystem.get(folder, site);
        files = TokenFile.currentUser(user, site).doAs(connect);
      } catch (InterruptedException e) {
        throw new InterruptedIOException("interrupted while connecting to " + folder);
      }
      Path top = new Path(home);
      files.mkdirs(top, PRIVATE);
      requireOwn(home, files.getFileStatus(top).getOwner(), user);
      return new Remote(files, new Path(folder));
    }

    @Override
    public JournalFile create(String name) throws IOException {
      return HadoopJournalFile.create(files, new Path(folder, name));
    }

    @Override
    public Optional<InputStream> open(String name) throws IOException {
      try {
        return Optional.of(files.open(new Path(folder, name)));
      } catch (FileNotFoundException absent) {
        return Optional.empty();
      }
    }
  }
}
