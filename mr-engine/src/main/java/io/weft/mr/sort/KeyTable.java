package io.weft.mr.sort;

import io.weft.mr.records.Words;

/** Finds the head that has a key's very bytes, in a partition. Open addressing, linear probing. */
final class KeyTable {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final int INITIAL_SLOTS = 64;

  private final Cells cells;

  /** A hash, which is never zero, above a head's address. Zero is a free slot. */
  private long[] slots = new long[INITIAL_SLOTS];

  private int size;

  KeyTable(Cells cells) {
    this.cells = cells;
  }

  static int hash(int partition, byte[] bytes, int offset, int length) {
    long hash = ((long) partition << Integer.SIZE | length) * GOLDEN_RATIO;
    int done = 0;
    for (; length - done > Long.BYTES; done += Long.BYTES) {
      hash = mix(hash ^ Words.getLong(bytes, offset + done));
    }
    hash = mix(hash ^ Words.leading(bytes, offset + done, length - done));
    return (int) (hash >>> Integer.SIZE) | Integer.MIN_VALUE;
  }

  private static long mix(long word) {
    long folded = (word ^ word >>> Integer.SIZE) * GOLDEN_RATIO;
    return (folded ^ folded >>> 29) * GOLDEN_RATIO;
  }

  /** The key's head, or {@link Cells#NONE}. */
  int find(int hash, int partition, byte[] bytes, int offset, int length) {
    int mask = slots.length - 1;
    for (int index = hash & mask; slots[index] != 0; index = (index + 1) & mask) {
      int head = (int) slots[index];
      if (hashOf(slots[index]) == hash && cells.hasKey(head, partition, bytes, offset, length)) {
        return head;
      }
    }
    return Cells.NONE;
  }

  void add(int hash, int head) {
    if (++size > slots.length / 3 * 2) {
      grow();
    }
    place((long) hash << Integer.SIZE | Integer.toUnsignedLong(head));
  }

  long usedBytes() {
    return (long) slots.length * Long.BYTES;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (long slot : old) {
      if (slot != 0) {
        place(slot);
      }
    }
  }

  private void place(long slot) {
    int mask = slots.length - 1;
    int index = hashOf(slot) & mask;
    while (slots[index] != 0) {
      index = (index + 1) & mask;
    }
    slots[index] = slot;
  }

  private static int hashOf(long slot) {
    return (int) (slot >>> Integer.SIZE);
  }
}
