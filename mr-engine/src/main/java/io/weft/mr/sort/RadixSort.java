package io.weft.mr.sort;

/** A stable sort of unsigned numbers, each with an item, from their highest differing bit down. */
final class RadixSort {
  private static final int MAX_INSERTION_ITEMS = 24;

  /** More buckets than this would be written to in more places than the cache follows. */
  private static final int MAX_BUCKET_BITS = 11;

  private final long[] spareNumbers;
  private final int[] spareItems;

  /** The spare arrays are as long as any that will be sorted. */
  RadixSort(long[] spareNumbers, int[] spareItems) {
    this.spareNumbers = spareNumbers;
    this.spareItems = spareItems;
  }

  void sort(long[] numbers, int[] items, int from, int to) {
    int count = to - from;
    if (count <= MAX_INSERTION_ITEMS) {
      insertionSort(numbers, items, from, to);
      return;
    }
    int differingBits = differingBits(numbers, from, to);
    if (differingBits == 0) {
      return;
    }
    int bucketBits = Math.min(MAX_BUCKET_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(count));
    int shift = Math.max(0, differingBits - bucketBits);
    int[] bucketEnds = distribute(numbers, items, from, to, shift, 1 << bucketBits);
    int start = from;
    for (int end : bucketEnds) {
      if (end - start > 1) {
        sort(numbers, items, start, end);
      }
      start = end;
    }
  }

  /** How many of the low bits are not shared by all. */
  private static int differingBits(long[] numbers, int from, int to) {
    long differences = 0;
    for (int i = from; i < to; i++) {
      differences |= numbers[i] ^ numbers[from];
    }
    return Long.SIZE - Long.numberOfLeadingZeros(differences);
  }

  /** Orders the range by the bits above the shift, and returns where each bucket ends. */
  private int[] distribute(long[] numbers, int[] items, int from, int to, int shift, int buckets) {
    int mask = buckets - 1;
    int[] next = new int[buckets];
    for (int i = from; i < to; i++) {
      next[(int) (numbers[i] >>> shift) & mask]++;
    }
    int start = from;
    for (int bucket = 0; bucket < buckets; bucket++) {
      int size = next[bucket];
      next[bucket] = start;
      start += size;
    }
    for (int i = from; i < to; i++) {
      int target = next[(int) (numbers[i] >>> shift) & mask]++;
      spareNumbers[target] = numbers[i];
      spareItems[target] = items[i];
    }
    System.arraycopy(spareNumbers, from, numbers, from, to - from);
    System.arraycopy(spareItems, from, items, from, to - from);
    return next;
  }

  private static void insertionSort(long[] numbers, int[] items, int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long number = numbers[i];
      int item = items[i];
      int gap = i;
      for (; gap > from && Long.compareUnsigned(number, numbers[gap - 1]) < 0; gap--) {
        numbers[gap] = numbers[gap - 1];
        items[gap] = items[gap - 1];
      }
      numbers[gap] = number;
      items[gap] = item;
    }
  }
}
