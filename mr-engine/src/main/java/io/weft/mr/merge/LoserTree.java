package io.weft.mr.merge;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.KeyOrder;
import io.weft.mr.records.SortedRecords;
import io.weft.mr.runs.RunReader;
import java.io.IOException;
import java.util.List;

/**
 * Merges runs by a tournament. Each inner node remembers who lost there, so the winner's next
 * record plays one match per level, mostly decided by the keys' first digits. Among equal keys, an
 * earlier run's come first.
 */
public final class LoserTree implements SortedRecords {
  private static final long GREATEST_DIGIT = -1L;

  private final KeyOrder order;
  private final RunReader[] runs;
  private final long totalBytes;
  private final long[] digits;
  private final boolean[] ended;

  /** Node n has children 2n and 2n + 1. Run r is the leaf {@code runs.length + r}. */
  private final int[] losers;

  private boolean started;
  private int winner;

  /** Takes over the readers, of which there is at least one. */
  LoserTree(KeyOrder order, List<RunReader> runs, long totalBytes) {
    this.order = order;
    this.runs = runs.toArray(new RunReader[0]);
    this.totalBytes = totalBytes;
    this.digits = new long[runs.size()];
    this.ended = new boolean[runs.size()];
    this.losers = new int[runs.size()];
  }

  @Override
  public boolean next() throws IOException {
    if (!started) {
      started = true;
      winner = playFirstRound(1);
    } else if (!ended[winner] && advance(winner)) {
      replay();
    }
    return !ended[winner];
  }

  private int playFirstRound(int node) throws IOException {
    if (node >= runs.length) {
      advance(node - runs.length);
      return node - runs.length;
    }
    int left = playFirstRound(2 * node);
    int right = playFirstRound(2 * node + 1);
    boolean leftWins = precedes(left, right);
    losers[node] = leftWins ? right : left;
    return leftWins ? left : right;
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
    digits[run] = order.digit(reader.key(), 0);
    return true;
  }

  private void replay() {
    int best = winner;
    for (int node = (runs.length + best) >> 1; node > 0; node >>= 1) {
      int rival = losers[node];
      // Who wins cannot be predicted, so the two are swapped by arithmetic and not by a branch.
      int swap = (best ^ rival) & (precedes(rival, best) ? -1 : 0);
      losers[node] = rival ^ swap;
      best ^= swap;
    }
    winner = best;
  }

  private boolean precedes(int run, int other) {
    if (digits[run] == digits[other]) {
      return precedesWithSameDigit(run, other);
    }
    return digits[run] + Long.MIN_VALUE < digits[other] + Long.MIN_VALUE;
  }

  private boolean precedesWithSameDigit(int run, int other) {
    if (ended[run] || ended[other]) {
      return !ended[run];
    }
    int sign = order.isLast(digits[run]) ? 0 : order.compare(runs[run].key(), runs[other].key());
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

  /** Safe to call from any thread. */
  public float readFraction() {
    long bytesRead = 0;
    for (RunReader run : runs) {
      bytesRead += run.bytesRead();
    }
    return totalBytes == 0 ? 1 : (float) bytesRead / (float) totalBytes;
  }

  @Override
  public void close() throws IOException {
    for (RunReader run : runs) {
      run.close();
    }
  }
}
