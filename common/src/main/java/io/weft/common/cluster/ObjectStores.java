package io.weft.common.cluster;

import static org.apache.hadoop.fs.Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * File systems such as S3A. There a file appears whole when it is closed and not before, a rename
 * is a copy that excludes nobody, and a folder's time is always the present.
 */
public final class ObjectStores {
  private ObjectStores() {}

  public static boolean holds(FileSystem files, Path path) throws IOException {
    // Only a file that nobody has seen yet can be abandoned.
    return files.hasPathCapability(path, CommonPathCapabilities.ABORTABLE_STREAM);
  }

  /** Returns false if the file is there already. The store decides, so one of many callers wins. */
  public static boolean createIfAbsent(FileSystem files, Path file, byte[] content)
      throws IOException {
    FSDataOutputStreamBuilder<?, ?> request = files.createFile(file);
    request.must(FS_OPTION_CREATE_CONDITIONAL_OVERWRITE, true);
    OutputStream out = request.build();
    try (out) {
      out.write(content);
    } catch (IOException refused) {
      // Each connector has an exception of its own for this.
      if (files.exists(file)) {
        return false;
      }
      throw refused;
    }
    return true;
  }
}
