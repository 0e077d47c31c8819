package io.weft.shell.journal;

import io.weft.common.config.HadoopConfigurations;
import io.weft.common.config.Settings;
import io.weft.sdk.journal.HadoopJournalFile;
import io.weft.sdk.journal.JournalFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** On HDFS, or any other file system that Hadoop has a client for. */
record HadoopJournalFolder(FileSystem files, Path folder) implements JournalFolder {
  private static final FsPermission PRIVATE = FsPermission.createImmutable((short) 0700);

  static JournalFolder create(URI home, URI folder, String user, Map<String, String> settings)
      throws IOException {
    FileSystem files;
    try {
      files = FileSystem.get(folder, HadoopConfigurations.from(Settings.of(settings)), user);
    } catch (InterruptedException e) {
      throw new InterruptedIOException("interrupted while connecting to " + folder);
    }
    Path top = new Path(home);
    files.mkdirs(top, PRIVATE);
    JournalFolder.requireOwn(home, files.getFileStatus(top).getOwner(), user);
    return new HadoopJournalFolder(files, new Path(folder));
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
