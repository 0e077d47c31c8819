package io.weft.mr.fs;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Objects;
import java.util.zip.CRC32;

/**
 * Writes a file and its {@code .crc} file in Hadoop's format, a buffer at a time. As with Hadoop's
 * own, only closing makes all of it visible.
 */
final class ChecksummedStream extends OutputStream {
  private static final byte[] SUMS_MAGIC = {'c', 'r', 'c', 0};

  private final OutputStream data;
  private final DataOutputStream sums;
  private final int chunkBytes;
  private final byte[] buffer;
  private final ByteBuffer bufferSums;
  private final CRC32 crc = new CRC32();
  private int filled;
  private boolean closed;

  ChecksummedStream(OutputStream data, DataOutputStream sums, int chunkBytes) throws IOException {
    int chunks = Math.max(1, FastLocalFileSystem.BUFFER_BYTES / chunkBytes);
    this.data = data;
    this.sums = sums;
    this.chunkBytes = chunkBytes;
    this.buffer = new byte[chunks * chunkBytes];
    this.bufferSums = ByteBuffer.allocate(chunks * Integer.BYTES);
    sums.write(SUMS_MAGIC);
    sums.writeInt(chunkBytes);
  }

  @Override
  public void write(int value) throws IOException {
    makeRoom();
    buffer[filled++] = (byte) value;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    for (int done = 0; done < length; ) {
      makeRoom();
      int count = Math.min(length - done, buffer.length - filled);
      System.arraycopy(bytes, offset + done, buffer, filled, count);
      filled += count;
      done += count;
    }
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      try (data;
          sums) {
        drain();
      }
    }
  }

  private void makeRoom() throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    if (filled == buffer.length) {
      drain();
    }
  }

  private void drain() throws IOException {
    bufferSums.clear();
    for (int start = 0; start < filled; start += chunkBytes) {
      crc.reset();
      crc.update(buffer, start, Math.min(chunkBytes, filled - start));
      bufferSums.putInt((int) crc.getValue());
    }
    data.write(buffer, 0, filled);
    sums.write(bufferSums.array(), 0, bufferSums.position());
    filled = 0;
  }
}
