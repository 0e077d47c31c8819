package io.weft.mr.runs;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A new local file, written without a buffer. It is never synced: a lost one is made again. */
public final class ScratchFile extends OutputStream {
  private final Path path;
  private final FileChannel channel;
  private long length;

  ScratchFile(Path path) throws ScratchException {
    this.path = path;
    try {
      Files.createDirectories(path.getParent());
      this.channel =
          FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw new ScratchException("Cannot create " + path, e);
    }
  }

  public Path path() {
    return path;
  }

  public long length() {
    return length;
  }

  @Override
  public void write(int value) throws ScratchException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws ScratchException {
    try {
      for (int written = 0; written < count; ) {
        int piece = Math.min(count - written, BlockFormat.MAX_TRANSFER_BYTES);
        written += channel.write(ByteBuffer.wrap(bytes, offset + written, piece));
      }
      length += count;
    } catch (IOException e) {
      throw new ScratchException("Cannot write " + path, e);
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
