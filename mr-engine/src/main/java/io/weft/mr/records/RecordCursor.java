package io.weft.mr.records;

import java.io.IOException;

/** Sorted records in a form that stores several copies of one as that record and a count. */
public abstract class RecordCursor implements SortedRecords {
  private final ByteSlice key = new ByteSlice();
  private final ByteSlice value = new ByteSlice();
  private boolean repeatsKey;
  private int copiesLeft;

  /** Points the slices at the next stored record and calls {@link #found}, or returns false. */
  protected abstract boolean nextStored(ByteSlice key, ByteSlice value) throws IOException;

  protected final void found(boolean repeatsKey, int furtherCopies) {
    this.repeatsKey = repeatsKey;
    this.copiesLeft = furtherCopies;
  }

  @Override
  public final boolean next() throws IOException {
    if (copiesLeft > 0) {
      found(true, copiesLeft - 1);
      return true;
    }
    return nextStored(key, value);
  }

  @Override
  public final ByteSlice key() {
    return key;
  }

  @Override
  public final ByteSlice value() {
    return value;
  }

  @Override
  public final boolean repeatsKey() {
    return repeatsKey;
  }

  @Override
  public final int skipCopies() {
    int copies = copiesLeft;
    copiesLeft = 0;
    return copies;
  }
}
