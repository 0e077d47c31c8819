package io.weft.mr.runs;

import io.weft.mr.records.BigEndianBytes;
import io.weft.mr.records.ByteSlice;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads the blocks of one run, and shows none whose checksum is wrong. */
public final class BlockReader implements Closeable {
  /** Null if the run is in an array, whose blocks are shown without a copy. */
  private final @Nullable InputStream stream;

  private final Extent extent;
  private final String origin;
  private final byte[] header = new byte[BlockFormat.HEADER_BYTES];
  private final ByteSlice content = new ByteSlice();
  private byte[] buffer = new byte[0];
  private int positionInArray;
  private long bytesRead;

  /** Reads a run from where the stream stands, and nothing beyond it. */
  public BlockReader(InputStream stream, Extent extent, String origin) {
    this.stream = stream;
    this.extent = extent;
    this.origin = origin;
  }

  BlockReader(byte[] array, Extent extent) {
    this.stream = null;
    this.extent = extent;
    this.origin = "Map output in memory";
    this.buffer = array;
    this.positionInArray = (int) extent.offset();
  }

  /** Checks the remaining blocks and passes them on as they are. */
  public void copyTo(OutputStream out, Runnable afterEachBlock) throws IOException {
    while (next()) {
      out.write(header);
      out.write(content.bytes(), content.offset(), content.length());
      afterEachBlock.run();
    }
  }

  boolean next() throws IOException {
    long position = bytesRead;
    if (position == extent.length()) {
      return false;
    }
    long room = Math.min(extent.length() - position - header.length, extent.largestBlockBytes());
    if (room < 0) {
      throw damaged("is cut short");
    }
    take(header.length);
    System.arraycopy(content.bytes(), content.offset(), header, 0, header.length);
    int storedLength = BigEndianBytes.getInt(header, BlockFormat.STORED_LENGTH_AT);
    if (storedLength < 0 || storedLength > room) {
      throw damaged("has an impossible length");
    }
    take(storedLength);
    if (BlockFormat.checksum(header, content)
        != BigEndianBytes.getInt(header, BlockFormat.CHECKSUM_AT)) {
      throw damaged("fails its checksum");
    }
    bytesRead = position + header.length + storedLength;
    return true;
  }

  ByteSlice content() {
    return content;
  }

  int plainLength() {
    return BigEndianBytes.getInt(header, BlockFormat.PLAIN_LENGTH_AT);
  }

  /** Points the content at the next bytes. */
  private void take(int length) throws IOException {
    if (stream == null) {
      content.set(buffer, positionInArray, length);
      positionInArray += length;
      return;
    }
    for (int filled = 0; filled < length; ) {
      if (filled == buffer.length) {
        buffer = Arrays.copyOf(buffer, nextSize(length, filled));
      }
      int room = Math.min(length, buffer.length) - filled;
      int count = stream.read(buffer, filled, Math.min(room, BlockFormat.MAX_TRANSFER_BYTES));
      if (count < 0) {
        throw new EOFException("The map output ends early");
      }
      filled += count;
    }
    content.set(buffer, 0, length);
  }

  /** A length is only a claim until its bytes have come, so a large buffer grows with them. */
  private static int nextSize(int length, int filled) {
    // Full blocks differ a little in length, and should all fit the same buffer.
    int wanted =
        length > BlockFormat.FULL_BYTES / 2 ? Math.max(length, BlockFormat.FULL_BYTES) : length;
    return (int) Math.min(wanted, Math.max(BlockFormat.MAX_TRANSFER_BYTES, 8L * filled));
  }

  private DamagedDataException damaged(String symptom) {
    return new DamagedDataException(
        origin, "the block at byte " + bytesRead + " of a run " + symptom);
  }

  @Override
  public void close() throws IOException {
    if (stream != null) {
      stream.close();
    }
  }
}
