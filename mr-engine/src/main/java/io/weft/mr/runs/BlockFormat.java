package io.weft.mr.runs;

import io.weft.mr.records.BigEndianBytes;
import io.weft.mr.records.ByteSlice;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.CRC32C;

/**
 * The unit of checksumming and compression. A block is a header of three 32-bit numbers (stored
 * length, plain length, and the CRC32C of those two and the content), then the content.
 */
final class BlockFormat {
  /** Small enough to stay in the processor's cache from checksum to use. */
  static final int FULL_BYTES = 64 << 10;

  /** NIO copies through a native buffer as large as the transfer, and keeps it for the thread. */
  static final int MAX_TRANSFER_BYTES = 128 << 10;

  static final int STORED_LENGTH_AT = 0;
  static final int PLAIN_LENGTH_AT = 4;
  static final int CHECKSUM_AT = 8;
  static final int HEADER_BYTES = 12;

  private BlockFormat() {}

  /** Writes a block whose stored content is these parts, and returns the length of that content. */
  static int write(OutputStream out, int plainLength, ByteSlice... parts) throws IOException {
    int storedLength = length(parts);
    byte[] header = new byte[HEADER_BYTES];
    BigEndianBytes.putInt(header, STORED_LENGTH_AT, storedLength);
    BigEndianBytes.putInt(header, PLAIN_LENGTH_AT, plainLength);
    BigEndianBytes.putInt(header, CHECKSUM_AT, checksum(header, parts));
    out.write(header);
    for (ByteSlice part : parts) {
      out.write(part.bytes(), part.offset(), part.length());
    }
    return storedLength;
  }

  static int length(ByteSlice... parts) {
    int length = 0;
    for (ByteSlice part : parts) {
      length += part.length();
    }
    return length;
  }

  static int checksum(byte[] header, ByteSlice... parts) {
    CRC32C checksum = new CRC32C();
    checksum.update(header, 0, CHECKSUM_AT);
    for (ByteSlice part : parts) {
      checksum.update(part.bytes(), part.offset(), part.length());
    }
    return (int) checksum.getValue();
  }
}
