package io.weft.mr.sort;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.KeyOrder;
import io.weft.mr.records.Meter;

/**
 * Sorts heads by key, and stably: by their digits as far as those go, and then by comparing. Unlike
 * the JDK's sorts, it accepts a comparator that breaks its contract, as many jobs' do.
 */
final class HeadSorter {
  /** Keys that still agree after this many digits are compared, which is faster on long ones. */
  private static final int MAX_DIGITS = 16;

  private static final int MAX_INSERTION_HEADS = 4;
  private static final int HEADS_PER_PROGRESS = 1 << 10;

  private final Cells cells;
  private final KeyOrder order;
  private final Meter meter;
  private final int[] spare;
  private final RadixSort radixSort;
  private final ByteSlice left = new ByteSlice();
  private final ByteSlice right = new ByteSlice();

  HeadSorter(Cells cells, KeyOrder order, int capacity, Meter meter) {
    this.meter = meter;
    this.cells = cells;
    this.order = order;
    this.spare = new int[capacity];
    this.radixSort = new RadixSort(new long[order.hasDigits() ? capacity : 0], spare);
  }

  /** Overwrites the digits, which are each head's first. */
  void sort(int[] heads, long[] digits) {
    if (order.hasDigits()) {
      sortByDigit(heads, digits, 0, heads.length, 0);
    } else {
      sortByComparing(heads, 0, heads.length);
    }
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
      sortByComparing(heads, from, to);
      return;
    }
    for (int i = from; i < to; i++) {
      digits[i] = order.digit(cells.key(heads[i], left), place);
    }
    sortByDigit(heads, digits, from, to, place);
  }

  /** A merge sort, since it asks the comparator least often. */
  private void sortByComparing(int[] heads, int from, int to) {
    if (to - from <= MAX_INSERTION_HEADS) {
      insertionSort(heads, from, to);
      return;
    }
    int middle = (from + to) >>> 1;
    sortByComparing(heads, from, middle);
    sortByComparing(heads, middle, to);
    if (precedes(heads[middle], heads[middle - 1])) {
      merge(heads, from, middle, to);
    }
    if (to - from >= HEADS_PER_PROGRESS) {
      meter.progress();
    }
  }

  private void merge(int[] heads, int from, int middle, int to) {
    System.arraycopy(heads, from, spare, from, middle - from);
    int first = from;
    int second = middle;
    int merged = from;
    while (first < middle && second < to) {
      heads[merged++] = precedes(heads[second], spare[first]) ? heads[second++] : spare[first++];
    }
    System.arraycopy(spare, first, heads, merged, middle - first);
  }

  private void insertionSort(int[] heads, int from, int to) {
    for (int i = from + 1; i < to; i++) {
      int head = heads[i];
      int gap = i;
      for (; gap > from && precedes(head, heads[gap - 1]); gap--) {
        heads[gap] = heads[gap - 1];
      }
      heads[gap] = head;
    }
  }

  private boolean precedes(int head, int other) {
    return order.compare(cells.key(head, left), cells.key(other, right)) < 0;
  }
}
