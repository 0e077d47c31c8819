package io.weft.mr.sort;

import io.weft.mr.records.BigEndianBytes;
import io.weft.mr.records.ByteSlice;

/**
 * The layout of buffered records. A cell is a header, a key and a value. A key's first cell is its
 * <em>head</em>. Its further values are in cells with no key, which form a ring: the head links to
 * the newest, that to the oldest, and each of the others to its successor.
 */
final class RecordLayout {
  static final int NONE = -1;
  static final int HEADER_BYTES = 20;

  private static final int PARTITION_AT = 0;
  private static final int KEY_LENGTH_AT = 4;
  private static final int VALUE_LENGTH_AT = 8;

  /** How many times in a row the key came with this value. */
  private static final int COUNT_AT = 12;

  private static final int LINK_AT = 16;

  private final PagedMemory pages;

  @SuppressWarnings("unused") // Storing it keeps the compiler from dropping the reads.
  private int touched;

  RecordLayout(PagedMemory pages) {
    this.pages = pages;
  }

  int addHead(RecentRecords arrivals, int record) {
    int keyOffset = arrivals.keyOffset(record);
    int keyLength = arrivals.keyLength(record);
    int valueLength = arrivals.valueLength(record);
    int cell =
        arrivals.isOversized(record)
            ? pages.adopt(arrivals.detach()) + keyOffset - HEADER_BYTES
            : copy(arrivals.bytes(), keyOffset, keyLength + valueLength);
    writeHeader(cell, arrivals.partition(record), keyLength, valueLength);
    return cell;
  }

  /** Counts the record if the head has its very bytes and partition, and no other value. */
  boolean countCopy(int head, RecentRecords arrivals, int record) {
    byte[] page = pages.page(head);
    int at = PagedMemory.offset(head);
    int keyLength = arrivals.keyLength(record);
    int valueLength = arrivals.valueLength(record);
    int count = BigEndianBytes.getInt(page, at + COUNT_AT);
    int differences =
        (BigEndianBytes.getInt(page, at + PARTITION_AT) ^ arrivals.partition(record))
            | (BigEndianBytes.getInt(page, at + KEY_LENGTH_AT) ^ keyLength)
            | (BigEndianBytes.getInt(page, at + VALUE_LENGTH_AT) ^ valueLength)
            | (BigEndianBytes.getInt(page, at + LINK_AT) ^ NONE);
    if (differences != 0
        || count == Integer.MAX_VALUE
        || !BigEndianBytes.equal(
            page,
            at + HEADER_BYTES,
            arrivals.bytes(),
            arrivals.keyOffset(record),
            keyLength + valueLength)) {
      return false;
    }
    BigEndianBytes.putInt(page, at + COUNT_AT, count + 1);
    return true;
  }

  /** Adds a value to a head's. Header and value together must fit a page. */
  void addValue(int head, byte[] bytes, int offset, int length) {
    int ring = link(head);
    int newest = ring == NONE ? head : ring;
    byte[] page = pages.page(newest);
    int at = PagedMemory.offset(newest);
    int count = BigEndianBytes.getInt(page, at + COUNT_AT);
    int valueOffset = at + HEADER_BYTES + BigEndianBytes.getInt(page, at + KEY_LENGTH_AT);
    if (BigEndianBytes.getInt(page, at + VALUE_LENGTH_AT) == length
        && count < Integer.MAX_VALUE
        && BigEndianBytes.equal(page, valueOffset, bytes, offset, length)) {
      BigEndianBytes.putInt(page, at + COUNT_AT, count + 1);
    } else {
      addToRing(head, ring, bytes, offset, length);
    }
  }

  private void addToRing(int head, int ring, byte[] bytes, int offset, int length) {
    int cell = copy(bytes, offset, length);
    writeHeader(cell, NONE, 0, length);
    if (ring == NONE) {
      setLink(cell, cell);
    } else {
      setLink(cell, link(ring));
      setLink(ring, cell);
    }
    setLink(head, cell);
  }

  /** The cell with the value that came after this cell's, or {@link #NONE}. */
  int successor(int head, int cell) {
    int ring = link(head);
    if (ring == NONE || cell == ring) {
      return NONE;
    }
    return link(cell == head ? ring : cell);
  }

  boolean hasKey(int head, RecentRecords arrivals, int record) {
    byte[] page = pages.page(head);
    int at = PagedMemory.offset(head);
    int length = arrivals.keyLength(record);
    return BigEndianBytes.getInt(page, at + KEY_LENGTH_AT) == length
        && BigEndianBytes.getInt(page, at + PARTITION_AT) == arrivals.partition(record)
        && BigEndianBytes.equal(
            page, at + HEADER_BYTES, arrivals.bytes(), arrivals.keyOffset(record), length);
  }

  int partition(int head) {
    return field(head, PARTITION_AT);
  }

  int count(int cell) {
    return field(cell, COUNT_AT);
  }

  ByteSlice key(int head, ByteSlice into) {
    into.set(pages.page(head), PagedMemory.offset(head) + HEADER_BYTES, field(head, KEY_LENGTH_AT));
    return into;
  }

  void value(int cell, ByteSlice into) {
    int offset = PagedMemory.offset(cell) + HEADER_BYTES + field(cell, KEY_LENGTH_AT);
    into.set(pages.page(cell), offset, field(cell, VALUE_LENGTH_AT));
  }

  /** Reads from the start, middle and end of a cell's first bytes, to have them cached later. */
  int touch(int cell, int length) {
    byte[] page = pages.page(cell);
    int first = PagedMemory.offset(cell);
    int last = Math.min(first + length, page.length) - 1;
    return page[first] + page[(first + last) >>> 1] + page[last];
  }

  /**
   * Sorted heads lie all over memory. Touching several in a row lets their cache misses overlap.
   */
  void touch(int[] heads, int from, int to, int length) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      sum += touch(heads[i], length);
    }
    touched = sum;
  }

  private int copy(byte[] bytes, int offset, int length) {
    int cell = pages.allocate(HEADER_BYTES + length);
    System.arraycopy(
        bytes, offset, pages.page(cell), PagedMemory.offset(cell) + HEADER_BYTES, length);
    return cell;
  }

  private void writeHeader(int cell, int partition, int keyLength, int valueLength) {
    byte[] page = pages.page(cell);
    int at = PagedMemory.offset(cell);
    BigEndianBytes.putInt(page, at + PARTITION_AT, partition);
    BigEndianBytes.putInt(page, at + KEY_LENGTH_AT, keyLength);
    BigEndianBytes.putInt(page, at + VALUE_LENGTH_AT, valueLength);
    BigEndianBytes.putInt(page, at + COUNT_AT, 1);
    BigEndianBytes.putInt(page, at + LINK_AT, NONE);
  }

  private int link(int cell) {
    return field(cell, LINK_AT);
  }

  private void setLink(int cell, int target) {
    BigEndianBytes.putInt(pages.page(cell), PagedMemory.offset(cell) + LINK_AT, target);
  }

  private int field(int cell, int fieldAt) {
    return BigEndianBytes.getInt(pages.page(cell), PagedMemory.offset(cell) + fieldAt);
  }
}
