package io.weft.mr.sort;

import io.weft.mr.records.BigEndianBytes;

/** Finds the head that has a key's very bytes, in a partition. Open addressing, linear probing. */
final class KeyTable {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final int INITIAL_SLOTS = 64;

  /** A header, a short key and a count. */
  private static final int TOUCHED_BYTES = 40;

  private final RecordLayout cells;

  // Of the arrivals that were last prepared.
  private final int[] hashes = new int[RecentRecords.MAX_RECORDS];
  private final int[] likelyHeads = new int[RecentRecords.MAX_RECORDS];

  /** A hash, which is never zero, above a head's address. Zero is a free slot. */
  private long[] slots = new long[INITIAL_SLOTS];

  private int size;

  @SuppressWarnings("unused") // Storing it keeps the compiler from dropping the reads.
  private int touched;

  KeyTable(RecordLayout cells) {
    this.cells = cells;
  }

  /**
   * Hashes the keys, and brings what their look-ups will read into the cache. Each step is a loop
   * of its own, so that the cache misses of many records overlap.
   */
  void prepare(RecentRecords arrivals) {
    int count = arrivals.count();
    byte[] bytes = arrivals.bytes();
    for (int i = 0; i < count; i++) {
      hashes[i] = hash(arrivals.partition(i), bytes, arrivals.keyOffset(i), arrivals.keyLength(i));
    }
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += (int) slots[hashes[i] & (slots.length - 1)];
    }
    for (int i = 0; i < count; i++) {
      likelyHeads[i] = firstHeadWith(hashes[i]);
    }
    for (int i = 0; i < count && size > 0; i++) {
      sum += cells.touch(likelyHeads[i], TOUCHED_BYTES);
    }
    touched = sum;
  }

  /**
   * Counts a prepared record in one step if its key has so far come with this value alone. It may
   * miss such a record, which {@link #find} will not.
   */
  boolean countCopy(RecentRecords arrivals, int record) {
    return size > 0 && cells.countCopy(likelyHeads[record], arrivals, record);
  }

  /** Returns address 0 if no head has the hash. That is some head, as soon as any exists. */
  private int firstHeadWith(int hash) {
    int mask = slots.length - 1;
    int index = hash & mask;
    while (hashOf(slots[index]) != hash && slots[index] != 0) {
      index = (index + 1) & mask;
    }
    return (int) slots[index];
  }

  /** The head of a prepared record's key, or {@link RecordLayout#NONE}. */
  int find(RecentRecords arrivals, int record) {
    int hash = hashes[record];
    int mask = slots.length - 1;
    for (int index = hash & mask; slots[index] != 0; index = (index + 1) & mask) {
      int head = (int) slots[index];
      if (hashOf(slots[index]) == hash && cells.hasKey(head, arrivals, record)) {
        return head;
      }
    }
    return RecordLayout.NONE;
  }

  /** Notes the head that was made for a prepared record. */
  void add(int record, int head) {
    if (++size > slots.length / 3 * 2) {
      grow();
    }
    place((long) hashes[record] << Integer.SIZE | Integer.toUnsignedLong(head));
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

  /** Older heads keep the places nearest their own, since the commonest keys tend to come first. */
  private void place(long slot) {
    int mask = slots.length - 1;
    int index = hashOf(slot) & mask;
    long moving = slot;
    for (; slots[index] != 0; index = (index + 1) & mask) {
      long resident = slots[index];
      if ((int) moving < (int) resident) {
        slots[index] = moving;
        moving = resident;
      }
    }
    slots[index] = moving;
  }

  private static int hashOf(long slot) {
    return (int) (slot >>> Integer.SIZE);
  }

  /** Reads up to two words beyond the key, as {@link RecentRecords#bytes} allows. */
  private static int hash(int partition, byte[] bytes, int offset, int length) {
    long hash = ((long) partition << Integer.SIZE | length) * GOLDEN_RATIO;
    int at = offset;
    int left = length;
    for (; left > BigEndianBytes.SHORT_BYTES; at += Long.BYTES, left -= Long.BYTES) {
      hash = mix(hash ^ BigEndianBytes.getLong(bytes, at));
    }
    long first = BigEndianBytes.getLong(bytes, at) & BigEndianBytes.mask(left);
    long second =
        BigEndianBytes.getLong(bytes, at + Long.BYTES) & BigEndianBytes.mask(left - Long.BYTES);
    return (int) (mix(mix(hash ^ first) ^ second) >>> Integer.SIZE) | Integer.MIN_VALUE;
  }

  private static long mix(long word) {
    long folded = (word ^ word >>> Integer.SIZE) * GOLDEN_RATIO;
    return (folded ^ folded >>> 29) * GOLDEN_RATIO;
  }
}
