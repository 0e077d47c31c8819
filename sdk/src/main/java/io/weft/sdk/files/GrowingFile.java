package io.weft.sdk.files;

import io.weft.common.cluster.ObjectStores;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.Syncable;

/** A file that others can read as far as it has been synced, even if it is never closed. */
public final class GrowingFile {
  private GrowingFile() {}

  /** On an object store each {@code hflush} or {@code hsync} uploads the whole file again. */
  public static FSDataOutputStream create(FileSystem files, Path file) throws IOException {
    return ObjectStores.holds(files, file)
        ? new FSDataOutputStream(new Uploads(files, file), null)
        : files.create(file, false);
  }

  /** Keeps the content on the local disk, and replaces the object with it. */
  private static final class Uploads extends OutputStream implements Syncable {
    private final FileSystem files;
    private final Path file;
    private final java.nio.file.Path copy = Files.createTempFile("weft-upload-", null);
    private final OutputStream out = Files.newOutputStream(copy);
    private boolean hasGrown;

    Uploads(FileSystem files, Path file) throws IOException {
      this.files = files;
      this.file = file;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      hasGrown = true;
    }

    @Override
    public void hflush() throws IOException {
      hsync();
    }

    @Override
    public void hsync() throws IOException {
      if (!hasGrown) {
        return;
      }
      FSDataOutputStream upload = files.create(file, true);
      try {
        Files.copy(copy, upload);
      } catch (IOException | RuntimeException e) {
        // Closing would put a part of the content in the place of what has been synced.
        upload.abort();
        throw e;
      }
      upload.close();
      hasGrown = false;
    }

    @Override
    public void close() throws IOException {
      try (out) {
        hsync();
      } finally {
        Files.deleteIfExists(copy);
      }
    }
  }
}
