package io.weft.mr.sort;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.SortedRecords;

/** The records under some sorted heads. */
final class CellCursor implements SortedRecords {
  /** Heads lie all over memory. Touching several in a row lets their cache misses overlap. */
  private static final int TOUCH_AHEAD = 32;

  private static final int TOUCHED_BYTES = 128;

  private final Cells cells;
  private final int[] heads;
  private final ByteSlice key = new ByteSlice();
  private final ByteSlice value = new ByteSlice();
  private int nextHeadIndex;
  private int head = Cells.NONE;
  private int cell = Cells.NONE;
  private int repeatsLeft;
  private boolean repeatsKey;

  @SuppressWarnings("unused") // Storing it keeps the compiler from dropping the reads.
  private int touched;

  CellCursor(Cells cells, int[] heads) {
    this.cells = cells;
    this.heads = heads;
  }

  @Override
  public boolean next() {
    if (repeatsLeft > 0) {
      repeatsLeft--;
      repeatsKey = true;
      return true;
    }
    return nextCell();
  }

  private boolean nextCell() {
    if (cell != Cells.NONE) {
      cell = cells.successor(head, cell);
    }
    repeatsKey = cell != Cells.NONE;
    if (!repeatsKey) {
      if (nextHeadIndex == heads.length) {
        return false;
      }
      if (nextHeadIndex % TOUCH_AHEAD == 0) {
        touchAhead();
      }
      head = heads[nextHeadIndex++];
      cell = head;
      cells.key(head, key);
    }
    cells.value(cell, value);
    repeatsLeft = cells.count(cell) - 1;
    return true;
  }

  private void touchAhead() {
    int end = Math.min(heads.length, nextHeadIndex + TOUCH_AHEAD);
    int sum = 0;
    for (int i = nextHeadIndex; i < end; i++) {
      sum += cells.touch(heads[i], TOUCHED_BYTES);
    }
    touched = sum;
  }

  @Override
  public ByteSlice key() {
    return key;
  }

  @Override
  public ByteSlice value() {
    return value;
  }

  @Override
  public boolean repeatsKey() {
    return repeatsKey;
  }

  @Override
  public void close() {}
}
