package io.weft.mr.fs;

import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;

/** Serves small reads from a buffer, without the locks that Hadoop's streams take for each. */
final class ReadAheadStream extends FSInputStream {
  private static final byte[] NOTHING = new byte[0];

  private final FSDataInputStream source;
  private byte[] buffer = NOTHING;
  private int next;
  private int filled;

  ReadAheadStream(FSDataInputStream source) {
    this.source = source;
  }

  @Override
  public int read() throws IOException {
    return next < filled || fill() ? buffer[next++] & 0xff : -1;
  }

  /** Comes up short only at the end of the file, which readers of local files rely on. */
  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    int done = take(bytes, offset, length);
    if (done == length) {
      return done;
    }
    if (length - done >= FastLocalFileSystem.BUFFER_BYTES / 2) {
      discard();
      done += source.readNBytes(bytes, offset + done, length - done);
    } else if (fill()) {
      done += take(bytes, offset + done, length - done);
    }
    return done == 0 ? -1 : done;
  }

  @Override
  public int read(long position, byte[] bytes, int offset, int length) throws IOException {
    return source.read(position, bytes, offset, length);
  }

  @Override
  public long getPos() throws IOException {
    return source.getPos() - (filled - next);
  }

  @Override
  public void seek(long position) throws IOException {
    long inBuffer = position - (source.getPos() - filled);
    if (inBuffer >= 0 && inBuffer <= filled) {
      next = (int) inBuffer;
    } else {
      source.seek(position);
      discard();
    }
  }

  @Override
  public long skip(long count) throws IOException {
    int buffered = (int) Math.min(Math.max(count, 0), filled - next);
    next += buffered;
    if (buffered >= count) {
      return buffered;
    }
    discard();
    return buffered + source.skip(count - buffered);
  }

  @Override
  public int available() throws IOException {
    return (int) Math.min(Integer.MAX_VALUE, (long) source.available() + filled - next);
  }

  @Override
  public boolean seekToNewSource(long position) {
    return false;
  }

  @Override
  public void close() throws IOException {
    discard();
    source.close();
  }

  private int take(byte[] bytes, int offset, int length) {
    int count = Math.min(length, filled - next);
    System.arraycopy(buffer, next, bytes, offset, count);
    next += count;
    return count;
  }

  private boolean fill() throws IOException {
    if (buffer.length == 0) {
      buffer = new byte[FastLocalFileSystem.BUFFER_BYTES];
    }
    discard();
    filled = source.readNBytes(buffer, 0, buffer.length);
    return filled > 0;
  }

  private void discard() {
    next = 0;
    filled = 0;
  }
}
