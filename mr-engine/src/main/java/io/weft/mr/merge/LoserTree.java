package io.weft.mr.merge;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.KeyOrder;
import io.weft.mr.records.KeySlots;
import io.weft.mr.records.SortedRecords;
import io.weft.mr.runs.RunReader;
import java.io.IOException;
import java.util.List;

/**
 * Merges runs by a tournament whose matches are mostly decided by the keys' first digits. Among
 * equal keys, an earlier run's come first.
 */
public final class LoserTree extends TournamentTree implements SortedRecords {
  private static final long GREATEST_DIGIT = -1L;

  private final KeyOrder order;
  private final RunReader[] runs;
  private final long[] digits;
  private final boolean[] ended;
  private final KeySlots keySlots;

  private boolean started;
  private int winner;

  /** Takes over the readers, of which there is at least one. */
  LoserTree(KeyOrder order, List<RunReader> runs) {
    super(runs.size());
    this.order = order;
    this.runs = runs.toArray(new RunReader[0]);
    this.digits = new long[runs.size()];
    this.ended = new boolean[runs.size()];
    this.keySlots = order.keySlots(runs.stream().map(RunReader::key).toArray(ByteSlice[]::new));
  }

  @Override
  public boolean next() throws IOException {
    if (!started) {
      started = true;
      for (int run = 0; run < runs.length; run++) {
        advance(run);
      }
      winner = begin(runs.length);
    } else if (!ended[winner] && advance(winner)) {
      winner = replay(winner);
    }
    return !ended[winner];
  }

  /** Returns whether the run's place in the order may have changed. */
  private boolean advance(int run) throws IOException {
    RunReader reader = runs[run];
    if (!reader.next()) {
      ended[run] = true;
      digits[run] = GREATEST_DIGIT;
      return true;
    }
    if (reader.repeatsKey()) {
      return false;
    }
    keySlots.changed(run);
    digits[run] = order.digit(reader.key(), 0);
    return true;
  }

  @Override
  protected boolean precedes(int run, int other) {
    if (digits[run] == digits[other]) {
      return precedesWithSameDigit(run, other);
    }
    return digits[run] + Long.MIN_VALUE < digits[other] + Long.MIN_VALUE;
  }

  private boolean precedesWithSameDigit(int run, int other) {
    if (ended[run] || ended[other]) {
      return !ended[run];
    }
    int sign = order.isLast(digits[run]) ? 0 : keySlots.compare(run, other);
    return sign == 0 ? run < other : sign < 0;
  }

  @Override
  public ByteSlice key() {
    return runs[winner].key();
  }

  @Override
  public ByteSlice value() {
    return runs[winner].value();
  }

  /** A run whose record repeats its key has just won, and wins again without a match. */
  @Override
  public boolean repeatsKey() {
    return runs[winner].repeatsKey();
  }

  @Override
  public int skipCopies() {
    return runs[winner].skipCopies();
  }

  @Override
  public void close() throws IOException {
    for (RunReader run : runs) {
      run.close();
    }
  }
}
