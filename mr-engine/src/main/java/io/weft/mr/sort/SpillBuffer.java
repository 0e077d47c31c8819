package io.weft.mr.sort;

import io.weft.mr.records.DataPathListener;
import io.weft.mr.records.KeyOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The records that one spill will write. Those with the same key bytes are grouped as they arrive,
 * so that each key is stored and sorted once, and a value that repeats is only counted.
 */
final class SpillBuffer {
  /** A head's place in the arrays here and in the sort. */
  private static final int INDEX_BYTES_PER_HEAD = 32;

  /** Grouping is on trial until there are this many heads, and stays if keys do repeat. */
  private static final int TRIAL_HEADS = 1 << 14;

  private static final int TRIAL_MIN_REPEATS = TRIAL_HEADS / 8;

  private final PagedMemory pages = new PagedMemory();
  private final RecordLayout cells = new RecordLayout(pages);
  private final boolean expectsRepeats;
  private final int[] headsByPartition;
  private @Nullable KeyTable table = new KeyTable(cells);
  private int[] heads = new int[RecentRecords.MAX_RECORDS];
  private int headCount;
  private long recordCount;

  /**
   * Starts empty.
   *
   * @param expectsRepeats whether to keep grouping even if the first keys are all different
   */
  SpillBuffer(int partitions, boolean expectsRepeats) {
    this.headsByPartition = new int[partitions];
    this.expectsRepeats = expectsRepeats;
  }

  /** Takes the records, of which there is at least one. */
  void add(RecentRecords arrivals) {
    if (headCount + arrivals.count() > heads.length) {
      heads = Arrays.copyOf(heads, 2 * heads.length);
    }
    // An oversized record must be a head, and later values must not slip past it to an earlier one.
    if (arrivals.isOversized(arrivals.count() - 1) || hasFailedTrial()) {
      table = null;
    }
    recordCount += arrivals.count();
    if (table != null) {
      addGrouped(arrivals, table);
      return;
    }
    for (int record = 0; record < arrivals.count(); record++) {
      addHead(arrivals, record);
    }
  }

  private boolean hasFailedTrial() {
    long repeats = recordCount - headCount;
    return headCount >= TRIAL_HEADS && repeats < TRIAL_MIN_REPEATS && !expectsRepeats;
  }

  private void addGrouped(RecentRecords arrivals, KeyTable keys) {
    keys.prepare(arrivals);
    for (int record = 0; record < arrivals.count(); record++) {
      if (!keys.countCopy(arrivals, record)) {
        addUnderKey(arrivals, record, keys);
      }
    }
  }

  private void addUnderKey(RecentRecords arrivals, int record, KeyTable keys) {
    int head = keys.find(arrivals, record);
    if (head == RecordLayout.NONE) {
      keys.add(record, addHead(arrivals, record));
    } else {
      cells.addValue(
          head, arrivals.bytes(), arrivals.valueOffset(record), arrivals.valueLength(record));
    }
  }

  private int addHead(RecentRecords arrivals, int record) {
    int head = cells.addHead(arrivals, record);
    heads[headCount++] = head;
    headsByPartition[arrivals.partition(record)]++;
    return head;
  }

  boolean isEmpty() {
    return headCount == 0;
  }

  /** The memory that it takes now, and that sorting it will. */
  long usedBytes() {
    long tableBytes = table == null ? 0 : table.usedBytes();
    return pages.usedBytes() + tableBytes + (long) headCount * INDEX_BYTES_PER_HEAD;
  }

  /** Ends the adding. */
  SortedSpillBuffer sort(KeyOrder order, DataPathListener listener) {
    table = null;
    return new SortedSpillBuffer(cells, order, heads, headsByPartition, listener);
  }

  void release() {
    pages.release();
  }
}
