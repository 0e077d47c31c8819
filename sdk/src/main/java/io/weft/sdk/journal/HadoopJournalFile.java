package io.weft.sdk.journal;

import io.weft.common.cluster.ObjectStores;
import io.weft.sdk.files.GrowingFile;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** On any file system that Hadoop has a client for. */
public record HadoopJournalFile(FSDataOutputStream out, boolean appendsAreCostly)
    implements JournalFile {
  public static JournalFile create(FileSystem files, Path file) throws IOException {
    if (files instanceof RawLocalFileSystem local) {
      local.mkdirs(file.getParent());
      return LocalJournalFile.create(local.pathToFile(file).toPath());
    }
    return new HadoopJournalFile(GrowingFile.create(files, file), ObjectStores.holds(files, file));
  }

  @Override
  public void append(byte[] bytes) throws IOException {
    out.write(bytes);
    out.hflush();
  }

  @Override
  public void sync() throws IOException {
    out.hsync();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
