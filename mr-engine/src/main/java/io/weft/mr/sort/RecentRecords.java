package io.weft.mr.sort;

import io.weft.mr.records.BigEndianBytes;
import io.weft.mr.records.ByteSink;
import io.weft.mr.records.RecordSerializer;
import io.weft.mr.records.RecordTypes;
import java.io.IOException;

/**
 * The mapper's latest few records, serialized. They enter a batch together, so that the cache
 * misses of looking up their keys can overlap.
 */
final class RecentRecords {
  static final int MAX_RECORDS = 64;

  private static final int FULL_BYTES = 8 << 10;

  private final ByteSink sink = new ByteSink(2 * FULL_BYTES);
  private final RecordSerializer serializer;
  private final int[] partitions = new int[MAX_RECORDS];
  private final int[] keyLengths = new int[MAX_RECORDS];

  /** Where each record begins, and the next will. The first leaves room for a cell's header. */
  private final int[] starts = new int[MAX_RECORDS + 1];

  private int count;

  RecentRecords(RecordTypes types) throws IOException {
    this.serializer = new RecordSerializer(types, sink);
    this.starts[0] = RecordLayout.HEADER_BYTES;
  }

  /** Returns whether it is now full. A record that fails to serialize leaves no trace. */
  boolean add(Object key, Object value, int partition) throws IOException {
    sink.rewind(starts[count]);
    keyLengths[count] = serializer.write(key, value);
    sink.reserve(BigEndianBytes.SHORT_BYTES);
    partitions[count] = partition;
    starts[++count] = sink.length();
    return count == MAX_RECORDS || sink.length() >= FULL_BYTES;
  }

  int count() {
    return count;
  }

  int totalBytes() {
    return starts[count] - starts[0];
  }

  /** Goes on for at least {@link BigEndianBytes#SHORT_BYTES} beyond the last record. */
  byte[] bytes() {
    return sink.bytes();
  }

  int partition(int record) {
    return partitions[record];
  }

  int keyOffset(int record) {
    return starts[record];
  }

  int keyLength(int record) {
    return keyLengths[record];
  }

  int valueOffset(int record) {
    return starts[record] + keyLengths[record];
  }

  int valueLength(int record) {
    return starts[record + 1] - valueOffset(record);
  }

  /** Whether it is too large for a page, in which case it is the last. */
  boolean isOversized(int record) {
    return RecordLayout.HEADER_BYTES + starts[record + 1] - starts[record] > PagedMemory.PAGE_BYTES;
  }

  /** Gives up the array, to spare an oversized record a copy. */
  byte[] detach() {
    return sink.detach();
  }

  void clear() {
    count = 0;
  }
}
