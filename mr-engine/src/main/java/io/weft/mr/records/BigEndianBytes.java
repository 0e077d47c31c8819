package io.weft.mr.records;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Reads and writes several bytes of an array at once, most significant first. */
public final class BigEndianBytes {
  /** Up to this many bytes are handled as two words, if their array goes on that far. */
  public static final int SHORT_BYTES = 2 * Long.BYTES;

  private static final long[] MASKS =
      IntStream.rangeClosed(-Long.BYTES, SHORT_BYTES)
          .mapToLong(
              count -> count >= Long.BYTES ? -1 : ~(-1L >>> (Byte.SIZE * Math.max(0, count))))
          .toArray();

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private BigEndianBytes() {}

  public static int getInt(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  public static void putInt(byte[] bytes, int offset, int value) {
    INTS.set(bytes, offset, value);
  }

  public static long getLong(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  /** Takes no branch that depends on the length of a short key, which cannot be predicted. */
  public static boolean equal(byte[] left, int leftAt, byte[] right, int rightAt, int length) {
    if (length > SHORT_BYTES
        || Math.min(left.length - leftAt, right.length - rightAt) < SHORT_BYTES) {
      return Arrays.equals(left, leftAt, leftAt + length, right, rightAt, rightAt + length);
    }
    long first = getLong(left, leftAt) ^ getLong(right, rightAt);
    long second = getLong(left, leftAt + Long.BYTES) ^ getLong(right, rightAt + Long.BYTES);
    return ((first & mask(length)) | (second & mask(length - Long.BYTES))) == 0;
  }

  /** Ones in a word's first bytes. The count may be from -8, which gives none, to 16. */
  public static long mask(int count) {
    return MASKS[count + Long.BYTES];
  }

  /** From none to eight bytes, at the high end of a word whose other bytes are zero. */
  public static long leading(byte[] bytes, int offset, int count) {
    if (offset <= bytes.length - Long.BYTES) {
      return getLong(bytes, offset) & mask(count);
    }
    long word = 0;
    for (int i = 0; i < count; i++) {
      word |= (bytes[offset + i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i + 1));
    }
    return word;
  }
}
