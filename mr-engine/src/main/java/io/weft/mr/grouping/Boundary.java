package io.weft.mr.grouping;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.jspecify.annotations.Nullable;

/** Decides where a group of keys ends. Hadoop's two APIs ask a comparator in different ways. */
interface Boundary {
  /** Is shown each key in turn. The first starts a group. */
  boolean startsGroup(ByteSlice key) throws IOException;

  /** The new API's way: the bytes of each key against those of the one before. */
  final class BetweenNeighbors implements Boundary {
    private final RawComparator<Object> comparator;
    private byte[] previous = new byte[64];
    private int previousLength = -1;

    BetweenNeighbors(RawComparator<Object> comparator) {
      this.comparator = comparator;
    }

    @Override
    public boolean startsGroup(ByteSlice key) {
      int length = key.length();
      boolean starts =
          previousLength < 0
              || comparator.compare(previous, 0, previousLength, key.bytes(), key.offset(), length)
                  != 0;
      if (length > previous.length) {
        previous = new byte[length + length / 4];
      }
      System.arraycopy(key.bytes(), key.offset(), previous, 0, length);
      previousLength = length;
      return starts;
    }
  }

  /** The old API's way: each key, as an object, against the first of the group. */
  final class FromFirstKey implements Boundary {
    private final RawComparator<Object> comparator;
    private Decoder holdingFirst;
    private Decoder spare;
    private @Nullable Object first;

    FromFirstKey(RawComparator<Object> comparator, RecordTypes types) throws IOException {
      this.comparator = comparator;
      this.holdingFirst = new Decoder(types.key());
      this.spare = new Decoder(types.key());
    }

    @Override
    public boolean startsGroup(ByteSlice key) throws IOException {
      Object decoded = spare.decode(key);
      if (first != null && comparator.compare(first, decoded) == 0) {
        return false;
      }
      Decoder freed = holdingFirst;
      holdingFirst = spare;
      spare = freed;
      first = decoded;
      return true;
    }
  }
}
