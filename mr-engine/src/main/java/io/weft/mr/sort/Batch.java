package io.weft.mr.sort;

import io.weft.mr.records.ByteSink;
import io.weft.mr.records.KeyOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The records that one spill will write. Those with the same key bytes are grouped as they arrive,
 * so that each key is stored and sorted once, and a value that repeats is only counted.
 */
final class Batch {
  /** A head's place in the arrays here and in the sort. */
  private static final int INDEX_BYTES_PER_HEAD = 32;

  /** Grouping is on trial until there are this many heads, and stays if keys do repeat. */
  private static final int TRIAL_HEADS = 1 << 14;

  private static final int TRIAL_MIN_REPEATS = TRIAL_HEADS / 8;

  private final Cells cells = new Cells();
  private final boolean expectsRepeats;
  private final int[] headsByPartition;
  private @Nullable KeyTable table = new KeyTable(cells);
  private int[] heads = new int[64];
  private int headCount;
  private long repeats;

  /**
   * Starts empty.
   *
   * @param expectsRepeats whether to keep grouping even if the first keys are all different
   */
  Batch(int partitions, boolean expectsRepeats) {
    this.headsByPartition = new int[partitions];
    this.expectsRepeats = expectsRepeats;
  }

  /** Adds the record that stands in the sink after {@link Cells#HEADER_BYTES}. */
  void add(int partition, ByteSink record, int keyLength) {
    if (record.length() > Pages.PAGE_BYTES) {
      // It must be a head, and later values must not slip past it into an earlier head.
      table = null;
    }
    KeyTable grouping = table;
    if (grouping == null) {
      addHead(partition, record, keyLength);
      return;
    }
    byte[] bytes = record.bytes();
    int hash = KeyTable.hash(partition, bytes, Cells.HEADER_BYTES, keyLength);
    int head = grouping.find(hash, partition, bytes, Cells.HEADER_BYTES, keyLength);
    if (head == Cells.NONE) {
      grouping.add(hash, addHead(partition, record, keyLength));
    } else {
      int valueOffset = Cells.HEADER_BYTES + keyLength;
      cells.addValue(head, bytes, valueOffset, record.length() - valueOffset);
      repeats++;
    }
  }

  private int addHead(int partition, ByteSink record, int keyLength) {
    if (headCount == heads.length) {
      heads = Arrays.copyOf(heads, 2 * headCount);
      if (headCount == TRIAL_HEADS && repeats < TRIAL_MIN_REPEATS && !expectsRepeats) {
        table = null;
      }
    }
    int head = cells.addHead(partition, record, keyLength);
    heads[headCount++] = head;
    headsByPartition[partition]++;
    return head;
  }

  boolean isEmpty() {
    return headCount == 0;
  }

  /** The memory that it takes now, and that sorting it will. */
  long usedBytes() {
    long tableBytes = table == null ? 0 : table.usedBytes();
    return cells.usedBytes() + tableBytes + (long) headCount * INDEX_BYTES_PER_HEAD;
  }

  /** Ends the adding. */
  SortedBatch sort(KeyOrder order) {
    table = null;
    int[] next = new int[headsByPartition.length];
    for (int partition = 1; partition < next.length; partition++) {
      next[partition] = next[partition - 1] + headsByPartition[partition - 1];
    }
    int[] byPartition = heads;
    if (next.length == 1) {
      next[0] = headCount;
    } else {
      byPartition = new int[headCount];
      for (int i = 0; i < headCount; i++) {
        byPartition[next[cells.partition(heads[i])]++] = heads[i];
      }
    }
    int largest = Arrays.stream(headsByPartition).max().orElse(0);
    return new SortedBatch(cells, byPartition, next, new HeadSorter(cells, order, largest));
  }

  void release() {
    cells.release();
  }
}
