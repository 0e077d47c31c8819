package io.weft.mr.grouping;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.KeySlots;
import io.weft.mr.records.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.jspecify.annotations.Nullable;

/** Decides where a group of keys ends. Hadoop's two APIs ask a comparator in different ways. */
interface GroupBoundary {
  /** Is shown each key in turn. The first starts a group. */
  boolean startsGroup(ByteSlice key) throws IOException;

  /** The new API's way: the bytes of each key against those of the one before. */
  final class BetweenNeighbors implements GroupBoundary {
    /** Copies of this key and the one before, which take turns. */
    private final ByteSlice[] keys = {new ByteSlice(), new ByteSlice()};

    private final KeySlots keySlots;
    private int current;
    private boolean begun;

    BetweenNeighbors(RawComparator<Object> comparator) {
      this.keySlots = new KeySlots(comparator, keys);
    }

    @Override
    public boolean startsGroup(ByteSlice key) {
      int previous = current;
      current = 1 - previous;
      copy(key, keys[current]);
      keySlots.changed(current);
      boolean starts = !begun || keySlots.compare(previous, current) != 0;
      begun = true;
      return starts;
    }

    private static void copy(ByteSlice key, ByteSlice into) {
      int length = key.length();
      byte[] room = length > into.bytes().length ? new byte[length + length / 4] : into.bytes();
      System.arraycopy(key.bytes(), key.offset(), room, 0, length);
      into.set(room, 0, length);
    }
  }

  /** The old API's way: each key, as an object, against the first of the group. */
  final class FromFirstKey implements GroupBoundary {
    private final RawComparator<Object> comparator;
    private RecordDecoder holdingFirst;
    private RecordDecoder spare;
    private @Nullable Object first;

    FromFirstKey(RawComparator<Object> comparator, RecordTypes types) throws IOException {
      this.comparator = comparator;
      this.holdingFirst = new RecordDecoder(types.key());
      this.spare = new RecordDecoder(types.key());
    }

    @Override
    public boolean startsGroup(ByteSlice key) throws IOException {
      Object decoded = spare.decode(key);
      if (first != null && comparator.compare(first, decoded) == 0) {
        return false;
      }
      RecordDecoder freed = holdingFirst;
      holdingFirst = spare;
      spare = freed;
      first = decoded;
      return true;
    }
  }
}
