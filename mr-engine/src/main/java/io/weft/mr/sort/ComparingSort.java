package io.weft.mr.sort;

import io.weft.mr.merge.TournamentTree;
import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.DataPathListener;
import io.weft.mr.records.KeyOrder;
import io.weft.mr.records.KeySlots;
import java.util.Arrays;

/**
 * A stable merge sort of heads that asks the comparator. It merges many parts at once, which takes
 * no more comparisons than two at a time, but fetches and deserializes each key far less often.
 * Unlike the JDK's sorts, it accepts a comparator that breaks its contract, as many jobs' do.
 */
final class ComparingSort extends TournamentTree {
  private static final int MAX_PARTS = 128;
  private static final int HEADS_PER_PROGRESS = 1 << 10;
  private static final int TOUCH_AHEAD = 16;

  /** A header and a short key. */
  private static final int TOUCHED_BYTES = 48;

  private final RecordLayout cells;
  private final DataPathListener listener;
  private final int[] spare;

  // For each part of the merge under way: where it is in the spare array, and its first key.
  private final int[] nexts = new int[MAX_PARTS];
  private final int[] ends = new int[MAX_PARTS];
  private final ByteSlice[] keys = new ByteSlice[MAX_PARTS];
  private final KeySlots keySlots;

  /** The spare array is as long as any that will be sorted. */
  ComparingSort(RecordLayout cells, KeyOrder order, int[] spare, DataPathListener listener) {
    super(MAX_PARTS);
    this.cells = cells;
    this.listener = listener;
    this.spare = spare;
    Arrays.setAll(keys, part -> new ByteSlice());
    this.keySlots = order.keySlots(keys);
  }

  void sort(int[] heads, int from, int to) {
    int partLength = 1;
    for (; (long) partLength * MAX_PARTS < to - from; partLength *= MAX_PARTS) {
      for (int start = from; start < to; start += partLength * MAX_PARTS) {
        merge(heads, start, Math.min(to, start + partLength * MAX_PARTS), partLength);
      }
    }
    merge(heads, from, to, partLength);
  }

  private void merge(int[] heads, int from, int to, int partLength) {
    if (areInOrder(heads, from, to, partLength)) {
      return;
    }
    System.arraycopy(heads, from, spare, from, to - from);
    int parts = 0;
    for (int start = from; start < to; start += partLength) {
      nexts[parts] = start;
      ends[parts] = Math.min(to, start + partLength);
      show(parts++, spare[start]);
    }
    int winner = begin(parts);
    for (int merged = from; merged < to; merged++) {
      winner = take(winner, heads, merged);
    }
  }

  /** Returns the part whose head comes after this one's. */
  private int take(int part, int[] heads, int merged) {
    heads[merged] = spare[nexts[part]++];
    int next = nexts[part];
    if (!hasEnded(part)) {
      if (next % TOUCH_AHEAD == 0) {
        cells.touch(spare, next, Math.min(ends[part], next + TOUCH_AHEAD), TOUCHED_BYTES);
      }
      show(part, spare[next]);
    }
    if (merged % HEADS_PER_PROGRESS == 0) {
      listener.progress();
    }
    return replay(part);
  }

  /** Input often comes sorted, and otherwise this seldom takes more than a comparison or two. */
  private boolean areInOrder(int[] heads, int from, int to, int partLength) {
    listener.progress();
    for (int start = from + partLength; start < to; start += partLength) {
      show(0, heads[start - 1]);
      show(1, heads[start]);
      if (keySlots.compare(1, 0) < 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  protected boolean precedes(int part, int other) {
    if (hasEnded(part) || hasEnded(other)) {
      return !hasEnded(part);
    }
    boolean laterIsLess = keySlots.compare(Math.max(part, other), Math.min(part, other)) < 0;
    return laterIsLess == (part > other);
  }

  private boolean hasEnded(int part) {
    return nexts[part] == ends[part];
  }

  private void show(int part, int head) {
    cells.key(head, keys[part]);
    keySlots.changed(part);
  }
}
