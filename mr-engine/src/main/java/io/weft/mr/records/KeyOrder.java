package io.weft.mr.records;

import java.util.Map;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;

/**
 * The order of serialized keys. Under Hadoop's own comparators a key also reads as a row of
 * <em>digits</em>, unsigned 64-bit numbers that sort as the key does, so that sorting and merging
 * seldom need the key itself.
 */
public final class KeyOrder {
  /** A string's digit holds this many of its bytes, and then how many were left, up to eight. */
  private static final int BYTES_PER_DIGIT = 7;

  /** Each of these comparators is nested in the class of the keys that it is for. */
  private static final Map<Class<?>, Encoding> BUILT_IN_BY_COMPARATOR =
      Map.ofEntries(
          Map.entry(Text.Comparator.class, Encoding.TEXT),
          Map.entry(BytesWritable.Comparator.class, Encoding.BYTES),
          Map.entry(NullWritable.Comparator.class, Encoding.UNSIGNED),
          Map.entry(BooleanWritable.Comparator.class, Encoding.UNSIGNED),
          Map.entry(ByteWritable.Comparator.class, Encoding.SIGNED),
          Map.entry(ShortWritable.Comparator.class, Encoding.SIGNED),
          Map.entry(IntWritable.Comparator.class, Encoding.SIGNED),
          Map.entry(LongWritable.Comparator.class, Encoding.SIGNED),
          Map.entry(LongWritable.DecreasingComparator.class, Encoding.DECREASING),
          Map.entry(FloatWritable.Comparator.class, Encoding.FLOATING),
          Map.entry(DoubleWritable.Comparator.class, Encoding.FLOATING));

  private enum Encoding {
    TEXT,
    BYTES,
    UNSIGNED,
    SIGNED,
    DECREASING,
    FLOATING,
    /** Every key has the same, inconclusive digit. */
    UNKNOWN
  }

  private final RawComparator<?> comparator;
  private final Encoding encoding;

  /** Has digits only for exactly Hadoop's classes, since a subclass may change anything. */
  KeyOrder(RecordTypes.Type key, RawComparator<?> comparator) {
    Class<?> type = comparator.getClass();
    Encoding builtIn = BUILT_IN_BY_COMPARATOR.get(type);
    this.comparator = comparator;
    this.encoding =
        builtIn != null && type.getEnclosingClass() == key.javaClass() && key.isWritable()
            ? builtIn
            : Encoding.UNKNOWN;
  }

  /** Whether the comparator is Hadoop's own, and so sure to find a key equal to itself. */
  public static boolean isBuiltIn(RawComparator<?> comparator) {
    return BUILT_IN_BY_COMPARATOR.containsKey(comparator.getClass());
  }

  public KeySlots keySlots(ByteSlice... keys) {
    return new KeySlots(comparator, keys);
  }

  public boolean hasDigits() {
    return encoding != Encoding.UNKNOWN;
  }

  /** The key's digit at this place, from 0. No earlier digit may have been its last. */
  public long digit(ByteSlice key, int place) {
    if (encoding == Encoding.TEXT) {
      return stringDigit(key, WritableUtils.decodeVIntSize(key.bytes()[key.offset()]), place);
    }
    if (encoding == Encoding.BYTES) {
      return stringDigit(key, Integer.BYTES, place);
    }
    return hasDigits()
        ? numberDigit(BigEndianBytes.leading(key.bytes(), key.offset(), key.length()))
        : 0;
  }

  /** Whether keys that agree up to and including this digit are equal. */
  public boolean isLast(long digit) {
    if (encoding == Encoding.TEXT || encoding == Encoding.BYTES) {
      return (digit & 0xFF) <= BYTES_PER_DIGIT;
    }
    return hasDigits();
  }

  private static long stringDigit(ByteSlice key, int headerBytes, int place) {
    int skipped = headerBytes + place * BYTES_PER_DIGIT;
    int left = key.length() - skipped;
    return BigEndianBytes.leading(
            key.bytes(), key.offset() + skipped, Math.min(left, BYTES_PER_DIGIT))
        | Math.min(left, BYTES_PER_DIGIT + 1);
  }

  private long numberDigit(long bits) {
    return switch (encoding) {
      case SIGNED -> bits ^ Long.MIN_VALUE;
      case DECREASING -> bits ^ Long.MAX_VALUE;
      case FLOATING -> bits < 0 ? ~bits : bits ^ Long.MIN_VALUE;
      default -> bits;
    };
  }
}
