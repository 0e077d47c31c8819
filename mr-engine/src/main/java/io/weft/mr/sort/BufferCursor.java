package io.weft.mr.sort;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.RecordCursor;

/** The records under some sorted heads. */
final class BufferCursor extends RecordCursor {
  private static final int TOUCH_AHEAD = 32;
  private static final int TOUCHED_BYTES = 128;

  private final RecordLayout cells;
  private final int[] heads;
  private int nextHeadIndex;
  private int head = RecordLayout.NONE;
  private int cell = RecordLayout.NONE;

  BufferCursor(RecordLayout cells, int[] heads) {
    this.cells = cells;
    this.heads = heads;
  }

  @Override
  protected boolean nextStored(ByteSlice key, ByteSlice value) {
    if (cell != RecordLayout.NONE) {
      cell = cells.successor(head, cell);
    }
    boolean repeatsKey = cell != RecordLayout.NONE;
    if (!repeatsKey) {
      if (nextHeadIndex == heads.length) {
        return false;
      }
      if (nextHeadIndex % TOUCH_AHEAD == 0) {
        int end = Math.min(heads.length, nextHeadIndex + TOUCH_AHEAD);
        cells.touch(heads, nextHeadIndex, end, TOUCHED_BYTES);
      }
      head = heads[nextHeadIndex++];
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
