package io.weft.mr.records;

import io.weft.common.errors.WeftException;
import java.io.OutputStream;
import java.util.Arrays;

/** A growing array to write to. Unlike the JDK's, it takes no lock and shows its bytes. */
public final class ByteSink extends OutputStream {
  /** The limit of one serialized record, which must fit an array. */
  private static final int MAX_BYTES = 2000 << 20;

  /** Room for the small field that usually follows a huge one, so that it causes no doubling. */
  private static final int SLACK_BYTES = 4096;

  private final int initialCapacity;
  private byte[] bytes;
  private int length;

  public ByteSink(int initialCapacity) {
    this.initialCapacity = initialCapacity;
    this.bytes = new byte[initialCapacity];
  }

  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return length;
  }

  /** Makes the next write go to this place, which must lie within the array. */
  public void rewind(int length) {
    this.length = length;
  }

  /** Gives up the array, and starts again with a small one. */
  public byte[] detach() {
    byte[] detached = bytes;
    bytes = new byte[initialCapacity];
    length = 0;
    return detached;
  }

  @Override
  public void write(int value) {
    reserve(1);
    bytes[length++] = (byte) value;
  }

  @Override
  public void write(byte[] source, int offset, int count) {
    reserve(count);
    System.arraycopy(source, offset, bytes, length, count);
    length += count;
  }

  void writeInt(int value) {
    reserve(Integer.BYTES);
    BigEndianBytes.putInt(bytes, length, value);
    length += Integer.BYTES;
  }

  void writeLong(long value) {
    writeInt((int) (value >>> Integer.SIZE));
    writeInt((int) value);
  }

  /** Makes the array hold this many more bytes. */
  public void reserve(int count) {
    if (count > bytes.length - length) {
      grow(count);
    }
  }

  private void grow(int extraBytes) {
    long needed = (long) length + extraBytes;
    if (needed > MAX_BYTES) {
      throw WeftException.invalidRequest(
          "A record of map output is larger than the limit of 2000 MiB. Write it in pieces.");
    }
    long wanted = Math.max(needed + SLACK_BYTES, bytes.length * 3L / 2);
    bytes = Arrays.copyOf(bytes, (int) Math.min(wanted, MAX_BYTES));
  }
}
