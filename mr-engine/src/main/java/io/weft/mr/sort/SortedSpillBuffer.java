package io.weft.mr.sort;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.DataPathListener;
import io.weft.mr.records.KeyOrder;
import io.weft.mr.records.RecordCursor;
import io.weft.mr.records.SortedRecords;
import java.util.Arrays;

/**
 * A full batch, whose partitions are sorted as they are asked for. Heads are sorted by key, and
 * stably: by their digits as far as those go, and then by comparing.
 */
final class SortedSpillBuffer {
  /** Keys that still agree after this many digits are compared, which is faster on long ones. */
  private static final int MAX_DIGITS = 16;

  private final RecordLayout cells;
  private final KeyOrder order;
  private final RadixSort radixSort;
  private final ComparingSort comparingSort;
  private final ByteSlice key = new ByteSlice();
  private final int[][] heads;
  private final long[][] firstDigits;

  /**
   * Takes the first digits now, while the heads are still in the order in which memory has them.
   */
  SortedSpillBuffer(
      RecordLayout cells,
      KeyOrder order,
      int[] arrived,
      int[] headsByPartition,
      DataPathListener listener) {
    int partitions = headsByPartition.length;
    this.cells = cells;
    this.order = order;
    int capacity = Arrays.stream(headsByPartition).max().orElse(0);
    int[] spare = new int[capacity];
    this.radixSort = new RadixSort(new long[order.hasDigits() ? capacity : 0], spare);
    this.comparingSort = new ComparingSort(cells, order, spare, listener);
    this.heads = new int[partitions][];
    this.firstDigits = new long[partitions][];
    for (int partition = 0; partition < partitions; partition++) {
      heads[partition] = new int[headsByPartition[partition]];
      firstDigits[partition] = new long[headsByPartition[partition]];
    }
    distribute(arrived, Arrays.stream(headsByPartition).sum());
  }

  private void distribute(int[] arrived, int count) {
    int[] filled = new int[heads.length];
    for (int i = 0; i < count; i++) {
      int head = arrived[i];
      int partition = cells.partition(head);
      heads[partition][filled[partition]] = head;
      firstDigits[partition][filled[partition]++] = order.digit(cells.key(head, key), 0);
    }
  }

  boolean isEmpty(int partition) {
    return heads[partition].length == 0;
  }

  SortedRecords records(int partition) {
    int[] sorted = heads[partition];
    if (order.hasDigits()) {
      sortByDigit(sorted, firstDigits[partition], 0, sorted.length, 0);
    } else {
      comparingSort.sort(sorted, 0, sorted.length);
    }
    return new BufferCursor(sorted);
  }

  /** Sorts a range whose keys agree before this place, and whose digits at it are loaded. */
  private void sortByDigit(int[] heads, long[] digits, int from, int to, int place) {
    radixSort.sort(digits, heads, from, to);
    for (int start = from; start < to; ) {
      long digit = digits[start];
      int end = start + 1;
      while (end < to && digits[end] == digit) {
        end++;
      }
      if (end - start > 1 && !order.isLast(digit)) {
        breakTie(heads, digits, start, end, place + 1);
      }
      start = end;
    }
  }

  private void breakTie(int[] heads, long[] digits, int from, int to, int place) {
    if (place == MAX_DIGITS) {
      comparingSort.sort(heads, from, to);
      return;
    }
    for (int i = from; i < to; i++) {
      digits[i] = order.digit(cells.key(heads[i], key), place);
    }
    sortByDigit(heads, digits, from, to, place);
  }

  /** The records under some sorted heads. */
  private final class BufferCursor extends RecordCursor {
    private static final int TOUCH_AHEAD = 32;
    private static final int TOUCHED_BYTES = 128;

    private final int[] sorted;
    private int nextHeadIndex;
    private int head = RecordLayout.NONE;
    private int cell = RecordLayout.NONE;

    BufferCursor(int[] sorted) {
      this.sorted = sorted;
    }

    @Override
    protected boolean nextStored(ByteSlice key, ByteSlice value) {
      if (cell != RecordLayout.NONE) {
        cell = cells.successor(head, cell);
      }
      boolean repeatsKey = cell != RecordLayout.NONE;
      if (!repeatsKey) {
        if (nextHeadIndex == sorted.length) {
          return false;
        }
        if (nextHeadIndex % TOUCH_AHEAD == 0) {
          int end = Math.min(sorted.length, nextHeadIndex + TOUCH_AHEAD);
          cells.touch(sorted, nextHeadIndex, end, TOUCHED_BYTES);
        }
        head = sorted[nextHeadIndex++];
        cell = head;
        cells.key(head, key);
      }
      cells.value(cell, value);
      found(repeatsKey, cells.count(cell) - 1);
      return true;
    }

    @Override
    public void close() {}
  }
}
