package io.weft.sdk.files;

import io.weft.common.cluster.ObjectStores;
import io.weft.common.loop.Clock;
import io.weft.sdk.connection.Backoff;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.Syncable;
import org.apache.hadoop.io.IOUtils;

/** A file that others can read as far as it has been synced, even if it is never closed. */
public final class GrowingFile {
  private GrowingFile() {}

  /**
   * On an object store each {@code hflush} or {@code hsync} uploads the whole file again. There and
   * on HDFS, they wait through a short outage.
   */
  public static FSDataOutputStream create(FileSystem files, Path file) throws IOException {
    if (ObjectStores.holds(files, file)) {
      return new FSDataOutputStream(new Uploads(files, file), null);
    }
    FSDataOutputStream out = WriteRetries.STANDARD.call(() -> files.create(file, false));
    return files instanceof LeaseRecoverable
        ? new FSDataOutputStream(new Appends(files, file, out, WriteRetries.STANDARD), null)
        : out;
  }

  /** A stream of HDFS is of no use after a failure, so a new one carries on at the file's end. */
  static final class Appends extends ByteArrayOutputStream implements Syncable {
    /**
     * If a block's recovery fails, a NameNode lets 30 heartbeats, or 90 s, pass before the next.
     */
    private static final Duration RECOVERY_PATIENCE = Duration.ofMinutes(2);

    private interface Flush {
      void of(FSDataOutputStream out) throws IOException;
    }

    private final FileSystem files;
    private final WriteRetries retries;
    private final Path file;
    private FSDataOutputStream out;
    private long flushedBytes;
    private boolean isBroken;

    Appends(FileSystem files, Path file, FSDataOutputStream out, WriteRetries retries) {
      this.files = files;
      this.retries = retries;
      this.file = file;
      this.out = out;
    }

    @Override
    public void hflush() throws IOException {
      deliver(FSDataOutputStream::hflush);
    }

    @Override
    public void hsync() throws IOException {
      deliver(FSDataOutputStream::hsync);
    }

    @Override
    public void close() throws IOException {
      deliver(FSDataOutputStream::close);
    }

    private void deliver(Flush flush) throws IOException {
      flushedBytes = retries.call(() -> attempt(flush));
      reset();
    }

    private long attempt(Flush flush) throws IOException {
      if (isBroken) {
        reopen();
      }
      isBroken = true;
      long arrived = out.getPos() - flushedBytes;
      if (arrived < 0) {
        throw new IOException("The end of " + file + " has been lost");
      }
      out.write(buf, (int) arrived, count - (int) arrived);
      flush.of(out);
      isBroken = false;
      return flushedBytes + count;
    }

    private void reopen() throws IOException {
      IOUtils.closeStream(out);
      Backoff backoff = new Backoff(Clock.SYSTEM);
      while (!((LeaseRecoverable) files).recoverLease(file)) {
        if (backoff.hasFailedFor(RECOVERY_PATIENCE) || Thread.currentThread().isInterrupted()) {
          throw new IOException(file + " is still being recovered");
        }
        LockSupport.parkNanos(backoff.failed().toNanos());
      }
      out = files.append(file);
    }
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
      if (hasGrown) {
        WriteRetries.STANDARD.call(this::upload);
        hasGrown = false;
      }
    }

    private Path upload() throws IOException {
      FSDataOutputStream upload = files.create(file, true);
      try {
        Files.copy(copy, upload);
      } catch (IOException | RuntimeException e) {
        // Closing would put a part of the content in the place of what has been synced.
        upload.abort();
        throw e;
      }
      upload.close();
      return file;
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
